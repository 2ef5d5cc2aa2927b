// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Sells tickets on a rising curve: the first costs 1 wei, the second 2, and so on.
contract Curve {
    /// What the first `count` tickets cost together.
    function cost(uint64 count) external pure returns (uint256) {
        uint256 n = count;
        return (n * (n + 1)) / 2;
    }
}
