pragma solidity ^0.8.0;
contract D { uint8 immutable im;
 constructor(uint w) { uint8 y; assembly { y := w } im = y; }
 function raw() external view returns (uint r) { uint8 z = im; assembly { r := z } } }
