pragma solidity ^0.8.28;
contract Mortal { uint public x = 7; function kill() external { selfdestruct(payable(msg.sender)); } }
contract Proxy { bytes32 constant S = 0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc;
  bool live; constructor(address i) { live = true; assembly { sstore(S, i) } }
  fallback() external payable { assembly { calldatacopy(0,0,calldatasize()) let r := delegatecall(gas(), sload(S), 0, calldatasize(), 0, 0) returndatacopy(0,0,returndatasize()) if iszero(r) { revert(0, returndatasize()) } return(0, returndatasize()) } } }
contract Impl { bool live; function version() external pure returns (uint) { return 1; } function kill() external { require(!live); selfdestruct(payable(msg.sender)); } }
