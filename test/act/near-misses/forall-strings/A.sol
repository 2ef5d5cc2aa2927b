pragma solidity ^0.8.0;
contract N { mapping(uint=>string) names; function set(uint k) external { names[k] = "a name that is longer than thirty-one bytes"; } }
