pragma solidity ^0.8.0;
contract R { fallback() external payable { assembly { if iszero(eq(callvalue(), 77)) { revert(0, 0) } sstore(0, 1) revert(0, 0) } } }
