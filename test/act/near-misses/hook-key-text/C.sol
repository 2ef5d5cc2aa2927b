pragma solidity ^0.8.0;
contract C { mapping(bytes4 => uint) m; function set(uint v) external { m["USDC"] = v; } }
