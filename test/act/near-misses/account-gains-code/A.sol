pragma solidity ^0.8.20;
interface Factory { function deploy() external; }
contract Wallets { function open(Factory f, address w) external { f.deploy(); require(w.code.length > 0); } }
