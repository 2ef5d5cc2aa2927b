pragma solidity ^0.8.0;
contract S { uint x; function get() external view returns (uint) { return x; } }
contract G { address owner;
  function peek(S s) external { bytes4 sel = S.get.selector; bool ok;
    assembly { mstore(0, sel) ok := staticcall(1500, s, 0, 4, 0, 0) }
    if (ok) owner = msg.sender; } }
