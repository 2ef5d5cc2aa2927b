pragma solidity ^0.8.20;
contract Fee { uint public n; function charge() external { assembly { mstore(1000000, 1) } n = 1; } } // about 2M gas
contract Shop { Fee public fee; bool public free; function buy() external { try fee.charge() {} catch { free = true; } } }
