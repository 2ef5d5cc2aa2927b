pragma solidity ^0.8.0;
contract R {
 function link(address a, address c) external { bytes32 k = keccak256(abi.encodePacked(a, c)); assembly { sstore(k, 1) } }
 function st() external { assembly { sstore(104, 1) } }
}
