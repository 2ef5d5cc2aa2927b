pragma solidity ^0.8.28;
interface H { function hook() external; }
contract S { uint x; function inc() external { require(msg.sender == address(this)); x = 1; } function outer() external { this.inc(); x = 0; } }
contract S2 { uint x; H h; function inc() external { require(msg.sender == address(this)); h.hook(); x = 1; } function outer(H g) external { h = g; this.inc(); x = 0; } }
