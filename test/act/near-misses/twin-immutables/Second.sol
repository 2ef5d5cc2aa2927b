// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Base {
    uint256 private immutable size;

    constructor(uint256 given) {
        size = given;
    }

    function second() public view returns (uint256) {
        return size;
    }
}
