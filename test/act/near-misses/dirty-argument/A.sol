pragma solidity ^0.8.20;
contract Dirty { function low(uint8 a) internal pure returns (uint r) { assembly { r := a } } function f(uint x) external pure returns (uint) { return low(uint8(x)); } }
