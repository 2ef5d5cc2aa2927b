pragma solidity ^0.8.0;

contract Average {
    function average(uint256 a, uint256 b) external pure returns (uint256) {
        return a / 2 + b / 2 + (a % 2 + b % 2) / 2;
    }
}
