pragma solidity ^0.8.0;
contract C { bytes4 tag; function set() external { tag = "USDC"; } }
