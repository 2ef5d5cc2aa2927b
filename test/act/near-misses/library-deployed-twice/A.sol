pragma solidity ^0.8.20;
library Notes { function note() external { assembly { log0(0, 0) } } function one() external pure returns (uint) { return 1; } }
contract Left {
    uint public total;
    function notes() external pure returns (address) { return address(Notes); }
    function one() external pure returns (uint) { return Notes.one(); }
}
contract Right {
    function shares(Left left) external pure returns (bool) { return left.notes() == address(Notes); }
    function two(Left left) external pure returns (uint) { return left.one() + Notes.one(); }
    function direct(address copy) external { require(copy != address(Notes)); (bool ok,) = copy.call(abi.encodeWithSignature("note()")); require(ok); }
}
contract Maker { Left public left = new Left(); }
