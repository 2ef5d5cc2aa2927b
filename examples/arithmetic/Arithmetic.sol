// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Arithmetic {
    function mul(uint256 x, uint256 y) external pure returns (uint256) {
        return x * y;
    }

    function mulSigned(int256 x, int256 y) external pure returns (int256) {
        return x * y;
    }

    function mulDivDown(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return x * y / d;
    }

    function mulDivUp(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        uint256 product = x * y;
        return product / d + (product % d == 0 ? 0 : 1);
    }

    // The overflow test by hand, as libraries write it to save gas.
    function mulDivUpByHand(uint256 x, uint256 y, uint256 d) external pure returns (uint256 z) {
        assembly {
            let product := mul(x, y)
            let wrapped := and(gt(y, 0), gt(x, div(not(0), y)))
            if or(wrapped, iszero(d)) { revert(0, 0) }
            z := div(product, d)
            if mod(product, d) { z := add(z, 1) }
        }
    }
}
