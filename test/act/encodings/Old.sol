pragma solidity 0.4.24;

contract Old {
    function masked(address a, int8 b, bool c) external pure returns (address, int256, bool) { return (a, b, c); }
    function element(address[] list, uint256 i) external pure returns (address) { return list[i]; }
    function raw(uint8) external pure returns (uint256 word) { assembly { word := calldataload(4) } }
    function whole(uint256) external pure returns (bool) { return msg.data.length >= 36; }
    function guarded(uint256 a) external pure returns (uint256) { require(msg.data.length >= 36); return a; }

    // A length need not be backed by data, so the product can wrap.
    function cost(uint256[] list) external pure returns (uint256) { return list.length * 4; }
}
