pragma solidity ^0.8.0;
interface I { function pay(bytes4 c) external; }
contract C { I i; function go() external { i.pay("USDC"); } }
