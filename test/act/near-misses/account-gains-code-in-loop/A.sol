pragma solidity ^0.8.0;
contract L { function run(address t, address e, uint n) external {
  for (uint i; i < n; i++) { assembly { pop(call(gas(), t, 0, 0, 0, 0, 0)) } }
  require(e.code.length > 0); } }
