// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;
contract C { uint x;
  function set(uint v) external { x = v; }
  function kill() external { selfdestruct(payable(msg.sender)); }
}
