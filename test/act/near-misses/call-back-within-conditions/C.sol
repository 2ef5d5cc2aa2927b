pragma solidity ^0.8.28;
interface H { function hook() external; }
contract Re { uint public x; uint y; bool open; function run(H h) external { open = true; h.hook(); open = false; } function set(uint v) external { require(open); x = v + y; } }
contract Cubic { uint public x; uint a = 2; uint b = 8; bool open;
  function run(H h) external { open = true; h.hook(); open = false; }
  function grow() external { a *= 2; b *= 8; }
  function set(uint v) external { require(open); x = b == a * a * a ? v : v + 10; } }
