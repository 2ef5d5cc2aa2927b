pragma solidity ^0.8.28;
interface H { function hook() external; function transferFrom(address,address,uint) external returns (bool); }
contract Tok { mapping(address=>uint) public b; constructor() { b[msg.sender] = 100; } function transferFrom(address f,address t,uint a) external returns (bool) { b[f]-=a; b[t]+=a; return true; } }
contract Va { uint public total; H immutable token; H immutable h; constructor(H t, H g) { token = t; h = g; }
  function deposit(uint a) external { h.hook(); require(token.transferFrom(msg.sender,address(this),a)); total += a; } }
