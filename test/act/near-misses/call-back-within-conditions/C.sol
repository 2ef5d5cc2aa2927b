pragma solidity ^0.8.28;
interface H { function hook() external; }
contract Re { uint public x; uint y; bool open; function run(H h) external { open = true; h.hook(); open = false; } function set(uint v) external { require(open); x = v + y; } }
