pragma solidity ^0.8.20;
contract Leaf { uint public n; function work() external { assembly { mstore(1000000, 1) } n = 1; } } // about 2M gas
contract Mid { Leaf public leaf;
  function run() external { (bool ok,) = address(leaf).call(abi.encodeCall(Leaf.work, ())); require(ok, "leaf failed"); } }
contract Top { Mid public mid; bool public refunded;
  function refund() external { try mid.run() { revert("no refund"); } catch Error(string memory) { refunded = true; } } }
