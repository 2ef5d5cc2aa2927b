// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

contract Points {
    uint256 issued;
    mapping(address => uint256) held;

    function claim(uint256 amount) external {
        issued += amount;
        held[msg.sender] += amount;
    }
}
