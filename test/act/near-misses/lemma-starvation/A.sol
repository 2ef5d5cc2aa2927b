pragma solidity ^0.8.0;
contract P { fallback() external payable { assembly { if iszero(staticcall(gas(), 4, 0, 0, 0, 0)) { revert(0, 0) } } } }
contract Q { fallback() external payable { assembly { pop(staticcall(gas(), 4, 0, 0, 0, 0)) } } }
