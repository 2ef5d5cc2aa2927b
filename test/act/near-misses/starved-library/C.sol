pragma solidity ^0.8.28;
library L { function heavy() public pure returns (uint) { assembly { mstore(1500000, 1) } return 1; } }
contract Long { uint[] xs; uint public y;
  function f(uint n) external { try L.heavy() returns (uint) {} catch { assembly { sstore(0, n) } } }
  function set(uint i, uint v) external { xs[i] = v; } }
contract Bank { mapping(address=>uint) public bal; function withdraw() external { bal[msg.sender] = 0; } }
contract Bot { function f(Bank b) external { try L.heavy() returns (uint) {} catch { b.withdraw(); } } }
contract Tr { uint transient t; function f() external { try L.heavy() returns (uint) {} catch { t = 1; } } function get() external view returns (uint) { return t; } }
