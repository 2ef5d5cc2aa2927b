pragma solidity 0.8.19;
interface H { function hook() external; }
contract Kid { function run(Mum m, H h) external { m.step(); h.hook(); } }
contract Mum { uint public phase; Kid kid;
  function make() external { require(phase == 0); kid = new Kid(); }
  function go(H h) external { require(phase == 0); phase = 1; kid.run(this, h); phase = 0; }
  function step() external { require(phase == 1); phase = 2; }
  function tryGo(H h) external returns (bool) { try this.go(h) { return true; } catch { return false; } } }
