// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Tally {
    uint256 public count;
    event Added(uint256 n);
    function add(uint256 n) external { count += n; emit Added(n); }
    function addThenFail() external { count++; revert("no"); }
    receive() external payable { count++; }
}

library Doubling {
    function twice(uint256 x) external pure returns (uint256) { return 2 * x; }
}

contract Caller {
    mapping(address => uint256) credit;
    uint256 mark;
    event Done(address indexed who, string indexed topic, bytes data);
    error TooMuch(uint256 asked, uint256 most);

    function both(Tally a, Tally b) external { a.add(1); b.add(1); }
    function tryFail(Tally a) external { try a.addThenFail() {} catch {} }
    function pay(address payable to, uint256 x) external { to.transfer(x); }
    function send(address payable to, uint256 x) external returns (bool) { return to.send(x); }
    function ping(address to) external returns (bool ok) { (ok,) = to.call(""); }
    function peek(address to) external view { (bool ok,) = to.staticcall(""); ok; }
    function ask(Tally to) external view returns (uint256) { return to.count(); }
    function lend(address to) external { (bool ok,) = to.delegatecall(""); ok; }
    function setMark(uint256 x) external { mark = x; }
    function withdraw() external {
        uint256 owed = credit[msg.sender];
        (bool ok,) = msg.sender.call{value: owed}("");
        require(ok);
        credit[msg.sender] = 0;
    }
    function twice(uint256 x) external pure returns (uint256) { return Doubling.twice(x); }
    function done(string calldata topic, bytes calldata data) external { emit Done(msg.sender, topic, data); }
    function limit(uint256 x) external pure {
        if (x > 100) revert TooMuch(x, 100);
        require(x != 7, "unlucky");
        assert(x != 8);
    }
    function signer(bytes32 digest, uint8 v, bytes32 r, bytes32 s) external pure returns (address) { return ecrecover(digest, v, r, s); }
    function digest(uint256 x) external pure returns (bytes32) { return sha256(abi.encode(x)); }
    function far(uint256 offset) external pure returns (uint256 x) { assembly { x := mload(offset) } }
    function locked() external view returns (uint256 x) { assembly { x := tload(0) } }
    function remember(uint256 x) external returns (uint256 y) { assembly { tstore(0, x) y := tload(0) } }
    function leave(address payable to) external { assembly { selfdestruct(to) } }
}
