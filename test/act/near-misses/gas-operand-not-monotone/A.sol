pragma solidity ^0.8.0;
contract F { uint[8][8] fx; uint[8] fy;
 function one() external pure returns(uint){return 1;}
 function inner() internal view { this.one(); }
 function mid() internal view { inner(); }
 function outer(uint x) external view returns(uint r){ if(x!=77) return 0; mid(); assembly { r:=returndatasize() } }
 function wr(bool c) internal pure { if(c){ assembly{ mstore(0,5) } } else { assembly{ mstore(0,6)} } }
 function usewr(uint x, bool c) external pure returns(uint r){ if(x!=77) return 1; assembly{mstore(0,1)} wr(c); assembly{r:=mload(0)} }
 function setf(uint x) external { if(x==77) fy[0]=9; }
 function probe(uint x) external view returns(uint){ if(x!=77) return 1; uint g=gasleft(); uint y=fy[0]; y; unchecked{ return g-gasleft() > 2000 ? 1:0;} }
 function par(uint x) external view { if(x!=77) return; (bool ok,)=address(this).staticcall{gas: (gasleft() & 1) << 60}(abi.encodeCall(this.one,())); require(ok);}
 function ov(uint n, uint x) external pure returns(uint r){ if(x!=77) return 0; assembly { mstore(0x100,7) for {let i:=0} lt(i,n) {i:=add(i,1)} { mstore(add(0x120,mul(i,32)), mload(add(0x100,mul(i,32)))) } r:=mload(0x900) } }
}
