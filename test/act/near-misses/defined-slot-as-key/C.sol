pragma solidity ^0.8.0;
contract C {
  function wrong() external view returns (uint r) { assembly { r := sload(1) } }
  function right() external view returns (uint r) { assembly { r := sload(6) } }
}
