pragma solidity ^0.8.0;
contract C { mapping(bytes4 => uint) m; function set(bytes4 k, uint v) external { m[k] = v; } }
