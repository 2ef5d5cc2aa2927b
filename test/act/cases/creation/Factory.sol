// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Child {
    address public parent;
    uint256 public seed;
    constructor(uint256 start) { parent = msg.sender; seed = start; }
}

contract Factory {
    address immutable owner;
    uint256 fee;
    mapping(address => uint256) credit;
    address last;

    constructor(uint256 start) payable {
        require(start > 0);
        owner = msg.sender;
        fee = start;
        credit[msg.sender] = msg.value;
    }

    function setFee(uint256 x) external { require(msg.sender == owner); fee = x; }
    function make(uint256 start) external { last = address(new Child(start)); }
}

contract Named {
    string name;
    constructor(string memory text) { name = text; }
    function rename(string calldata text) external { name = text; }
}
