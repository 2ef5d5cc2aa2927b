pragma solidity ^0.8.0;
contract C {
    bytes1 grade;
    function set(bytes1 g) external { grade = g; }
    function isDigit(bytes1 c) external pure returns (bool) { return c >= "0" && c <= "9"; }
}
