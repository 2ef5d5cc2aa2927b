pragma solidity ^0.8.28;
contract Proxy { bytes32 constant S = 0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc;
  bool live; constructor(address i) { live = true; assembly { sstore(S, i) } }
  fallback() external payable { assembly { calldatacopy(0,0,calldatasize()) let r := delegatecall(gas(), sload(S), 0, calldatasize(), 0, 0) returndatacopy(0,0,returndatasize()) if iszero(r) { revert(0, returndatasize()) } return(0, returndatasize()) } } }
contract Impl { bytes32 constant S = 0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc; function upgrade(address i) external { assembly { sstore(S, i) } } }
contract Bank { mapping(address=>uint) public bal; function withdraw() external { bal[msg.sender] = 0; } }
