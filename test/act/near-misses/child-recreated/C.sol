pragma solidity ^0.8.28;
interface H { function hook() external; }
contract Child { constructor() { if (Maker(msg.sender).die()) selfdestruct(payable(msg.sender)); } }
contract Maker { bool public die; address public child;
  function make(bool d) external { die = d; child = address(new Child{salt: 0}()); }
  function poke(H h) external { h.hook(); } }
