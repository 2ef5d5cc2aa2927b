pragma solidity ^0.8.20;
interface Coin {}
library Unused { function half(uint x) internal pure returns (uint) { return x; } }
library Halves { function half(uint x) internal pure returns (uint) { return x / 2; } }
contract Lax { function accepts(address) internal pure returns (bool) { return true; } }
contract Strict is Lax {
    function accepts(Coin coin) internal pure returns (bool) { return address(coin) != address(0); }
    function run(address a, uint x) external pure returns (bool, bool, uint) { return (accepts(a), accepts(Coin(a)), Halves.half(x)); }
}
