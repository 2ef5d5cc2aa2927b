// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Loops {
    function total(uint256[] calldata amounts) external pure returns (uint256 result) {
        for (uint256 i = 0; i < amounts.length; i++) {
            result += amounts[i];
        }
    }

    /// Exponentiation by squaring. It reverts only if the power itself is too large.
    function power(uint256 base, uint256 exponent) external pure returns (uint256 result) {
        result = 1;
        while (exponent > 0) {
            if (exponent % 2 == 1) result *= base;
            exponent /= 2;
            if (exponent > 0) base *= base;
        }
    }
}
