// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Counter {
    uint256 public count;

    function add(uint256 step) external returns (uint256) {
        count += step;
        return count;
    }

    function take(uint256 step) external {
        count -= step;
    }

    function addUpTo(uint256 n) external pure returns (uint256 total) {
        for (uint256 i = 0; i < n; i++) total += 3;
    }

    function largest(uint256[] calldata xs) external pure returns (uint256 best) {
        for (uint256 i = 0; i < xs.length; i++) {
            if (xs[i] > best) best = xs[i];
        }
    }
}
