pragma solidity ^0.8.20;
library Ping { function peer() external pure returns (address) { return address(Pong); } }
library Pong { function peer() external pure returns (address) { return address(Ping); } }
contract Table { function pong() external pure returns (bool) { return Ping.peer() == address(Pong); } }
