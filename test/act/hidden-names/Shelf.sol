// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

contract Shelf {
    mapping(uint256 => uint256) public stock;
    uint256[3] public bins;

    function peek(uint256 k) external view returns (uint256) {
        return stock[k];
    }

    function second(uint256, uint256 x) external pure returns (uint256) {
        return x;
    }

    function fill(uint256 k) external {
        uint256 amount = stock[k];
        for (uint256 i = 0; i < 3; i++) bins[i] = amount;
    }
}
