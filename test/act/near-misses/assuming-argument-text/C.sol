pragma solidity ^0.8.0;
contract C { uint public n; function set(bytes4 t) external { if (t == "USDC") n = 1; } }
