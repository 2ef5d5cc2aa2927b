pragma solidity ^0.8.0;
contract C {
  uint RATE;
  function wrong() external view returns (uint) { return block.basefee; }
  function right() external pure returns (uint) { return 30; }
  function rate() external view returns (uint) { return RATE; }
}
