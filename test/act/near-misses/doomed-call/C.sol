pragma solidity ^0.8.28;
// simulate always reverts and hands its result back in the revert data, as Uniswap quoters do.
contract Pool3 { uint public busy;
  function simulate(address h) external { require(h != address(0)); busy = 1;
    assembly { if iszero(call(gas(), h, 0, 0, 0, 0, 0)) { revert(0, 0) } mstore(0, sload(0)) revert(0, 32) } } }
contract Quoter3 { uint public last; Pool3 public pool;
  constructor(Pool3 p) { pool = p; }
  function quote(address h) external { require(h > address(0xffff) && h.code.length > 0 && h != address(this) && h != address(pool));
    try pool.simulate(h) {} catch (bytes memory r) { if (r.length == 32) last = abi.decode(r, (uint)); } } }
