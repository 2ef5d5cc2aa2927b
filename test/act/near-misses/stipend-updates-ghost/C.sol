pragma solidity ^0.8.28;
interface H { function ping() external; }
contract Stip { uint sending;
  function pay(address payable to) external payable { sending = 1; to.transfer(msg.value); sending = 0; }
  function poke(H g) external { require(sending == 1); g.ping(); } }
