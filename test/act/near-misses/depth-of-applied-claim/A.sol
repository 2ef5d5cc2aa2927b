pragma solidity ^0.8.0;
contract Payer { function pay(address payable to) external payable { to.send(msg.value); } }
contract Shop { function refund(Payer p, address payable to) external payable { p.pay{value: msg.value}(to); } }
