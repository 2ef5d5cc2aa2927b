// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Votes {
    mapping(address => uint128) public balanceOf;
    mapping(address => address) public delegateOf;
    mapping(address => uint256) public votesOf;

    function transfer(address to, uint128 amount) external {
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
        move(delegateOf[msg.sender], delegateOf[to], amount);
    }

    function delegate(address to) external {
        move(delegateOf[msg.sender], to, balanceOf[msg.sender]);
        delegateOf[msg.sender] = to;
    }

    function move(address from, address to, uint256 amount) private {
        if (from == to) return;
        if (from != address(0)) votesOf[from] -= amount;
        if (to != address(0)) votesOf[to] += amount;
    }
}
