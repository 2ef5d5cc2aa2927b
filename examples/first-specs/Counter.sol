// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

contract Counter {
    uint256 count;

    function add(uint256 step) external returns (uint256) {
        count += step;
        return count;
    }
}
