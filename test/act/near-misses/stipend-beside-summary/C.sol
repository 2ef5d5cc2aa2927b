// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;
interface IT { function ping() external; }
contract C {
  uint a; uint paidContract;
  function pay(address payable to) external { a = 1; to.transfer(0); a -= 1; if (to.code.length > 0) paidContract = 1; }
  function poke(IT t) external { t.ping(); }
}
