// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;
contract Token { function ping(address h) external { (bool ok,) = h.call(""); require(ok); } }
contract C {
  uint a; uint hooked;
  function f(Token t, address h) external { a = 1; t.ping(h); a -= 1; if (h.code.length > 0) hooked = 1; }
}
