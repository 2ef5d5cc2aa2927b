pragma solidity ^0.8.0;
interface I20 { event Transfer(address indexed a, address indexed b, uint v); }
interface I721 { event Transfer(address indexed a, address indexed b, uint indexed v); }
contract C {
  function ft(uint v) external { emit I20.Transfer(address(0), msg.sender, v); }
  function nft(uint v) external { emit I721.Transfer(address(0), msg.sender, v); }
}
