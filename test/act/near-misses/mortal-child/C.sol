pragma solidity 0.8.19;
interface H { function hook(address) external; }
contract Kid { function die() external { selfdestruct(payable(msg.sender)); } }
contract Mum { function make() external returns (address k) { k = address(new Kid()); H(msg.sender).hook(k); } }
