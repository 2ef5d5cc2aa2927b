// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;
contract C {
  uint a; uint paidContract; uint g = 2300;
  function pay(address to) external { a = 1; (bool ok,) = to.call{gas: g}(""); require(ok); a -= 1; if (to.code.length > 0) paidContract = 1; }
}
