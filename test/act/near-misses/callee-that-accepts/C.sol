pragma solidity 0.8.19;
interface H { function pay(uint) external payable; function g(uint) external; }
contract Payee { function pay(uint before) external payable { require(address(this).balance > before); } }
contract Payer { address immutable vault; address public last; constructor(address v) { vault = v; }
  function f(H t) external payable { t.pay{value: 1}(vault.balance); last = address(t); } }
contract Gas { uint public x; function f(H t) external { t.g(gasleft()); }
  function g(uint before) external { require(msg.sender == address(this)); require(gasleft() < before); x = 1; } }
