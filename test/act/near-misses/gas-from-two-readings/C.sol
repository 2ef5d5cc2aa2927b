pragma solidity ^0.8.28;
contract Used { uint public x; bool busy; uint pad;
  function f(address t) external { uint g0 = gasleft(); pad += 1; busy = true; uint used = g0 - gasleft(); (bool ok,) = t.call{gas: used * 2}(""); require(ok); busy = false; }
  function set() external { require(busy); x = 1; } }
