pragma solidity ^0.8.28;
interface F { function deploy() external; }
contract Tok { uint public s; }
contract Lazy { Tok public token; bool public fresh;
  constructor(Tok t, F factory) { bool none = address(t).code.length == 0; if (none) factory.deploy(); require(address(t).code.length > 0); token = t; fresh = none; } }
