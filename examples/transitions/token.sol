// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Token {
    address minter = msg.sender;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;

    constructor(uint256 supply) {
        totalSupply = balanceOf[msg.sender] = supply;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
        return true;
    }

    function mint(address to, uint256 amount) external {
        require(msg.sender == minter);
        totalSupply += amount;
        balanceOf[to] += amount;
    }
}
