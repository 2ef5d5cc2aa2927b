pragma solidity ^0.8.20;
contract Burn { constructor() payable {} function burn() external { selfdestruct(payable(address(this))); } }
