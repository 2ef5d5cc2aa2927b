// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;
contract C { uint x;
  function inc() external { x += 1; }
  function kill() external { require(x == 0); selfdestruct(payable(msg.sender)); }
}
