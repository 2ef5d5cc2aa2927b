// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;
contract Token { function ping() external {} }
contract C { uint tmp; uint bad;
  function f(Token t, uint k) external { tmp = 1; t.ping(); tmp = 0; if (k == 123456789) bad = 1; }
}
