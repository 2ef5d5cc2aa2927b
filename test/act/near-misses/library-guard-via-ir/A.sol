pragma solidity ^0.8.20;
library Notes { function note() external { assembly { log0(0, 0) } } }
contract Caller { function direct(address copy) external { (bool ok,) = copy.call(abi.encodeWithSignature("note()")); require(ok); } }
