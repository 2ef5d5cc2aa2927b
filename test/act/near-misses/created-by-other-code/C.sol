pragma solidity ^0.8.28;
contract Token { uint public fee; }
contract Seeded { uint fee; constructor() { fee = 5; bytes memory c = type(Token).runtimeCode; assembly { return(add(c,32), mload(c)) } } }
contract User { uint public saved; Token public token; constructor() { token = Token(address(new Seeded())); } function sync() external { saved = token.fee(); } }
