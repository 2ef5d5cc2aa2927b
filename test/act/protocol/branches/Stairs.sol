// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Stairs {
    function climb(uint64 start, uint64 step) external pure returns (uint256 height) {
        height = start;
        if (height >= step) height -= step; else height += 3;
        if (height >= step) height -= step; else height += 3;
        if (height >= step) height -= step; else height += 3;
        if (height >= step) height -= step; else height += 3;
        if (height >= step) height -= step; else height += 3;
        if (height >= step) height -= step; else height += 3;
        if (height >= step) height -= step; else height += 3;
        if (height >= step) height -= step; else height += 3;
        if (height >= step) height -= step; else height += 3;
        if (height >= step) height -= step; else height += 3;
        if (height >= step) height -= step; else height += 3;
        if (height >= step) height -= step; else height += 3;
    }
}
