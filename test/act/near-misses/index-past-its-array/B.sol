pragma solidity ^0.8.0;
contract N { address owner; uint[] items;
  function put(uint i, uint v) external { assembly { mstore(0, items.slot) sstore(add(keccak256(0, 32), i), v) } } }
