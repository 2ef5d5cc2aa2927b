pragma solidity ^0.8.28;
contract Token { uint public fee; }
contract Z { Token public t; constructor(Token a) { t = a; } }
