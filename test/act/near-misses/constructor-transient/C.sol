pragma solidity ^0.8.28;
contract Tr { uint transient flag; constructor() { flag = 1; } function noop() external {} function get() external view returns (uint) { return flag; } }
