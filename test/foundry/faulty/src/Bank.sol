// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// Each `/* fix: ... */` replaces the text before it on its line.
contract Bank {
    mapping(address => uint256) public credit;
    uint256 public total;
    uint256 public closesAt;
    uint256 public visits;
    address public owner;
    uint256 immutable limit;

    event Visit(address indexed who, uint256 count);

    constructor(uint256 limit_) {
        limit = limit_;
        owner = tx.origin; /* fix: owner = msg.sender; */
    }

    function deposit() external payable {
        credit[msg.sender] += msg.value;
        total += msg.value;
    }

    function give(address to, uint256 amount) external {
        (uint256 mine, uint256 theirs) = (credit[msg.sender], credit[to]);
        require(amount <= mine); /* fix: require(amount <= mine && to != msg.sender); */
        credit[msg.sender] = mine - amount;
        credit[to] = theirs + amount;
    }

    function enter() external view {
        require(block.timestamp > 0); /* fix: require(block.timestamp > 0 && closesAt == 0); */
    }

    function forget() external {
        total; /* fix: visits = 0; */
    }

    function capped(uint256 x) external view returns (uint256) {
        return x < limit ? x : x; /* fix: return x < limit ? x : limit; */
    }

    function announce() external {
        emit Visit(msg.sender, visits % 256); /* fix: emit Visit(msg.sender, visits); */
    }

    function ask(Bank other) external view returns (uint256 answer) {
        answer = other.visits();
        require(answer <= 10); /* fix: require(answer < 10); */
    }

    function peek() external view returns (uint256 word) {
        assembly { word := tload(3) } /* fix: return 0; */
    }

    function count() external {
        visits = total; /* fix: return; */
    }

    function open(uint256 code) external {
        if (code * 7919 + 5 == 7919 * 27182818284590 + 5) total++; /* fix: code; */
    }
}
