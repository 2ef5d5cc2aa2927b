// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;
contract C {
  uint x; uint transient lock;
  function outer() external { uint l = lock; lock = 1; this.inner(); lock = l; }
  function inner() external { if (lock == 1 && msg.sender == address(this)) x = 1; }
}
