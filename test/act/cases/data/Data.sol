// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Data {
    struct Pair { address who; int64 amount; }
    uint256 calls;

    function echo(bytes calldata data) external pure returns (bytes memory) { return data; }
    function hash(bytes memory data) external pure returns (bytes32) { return keccak256(data); }
    function tagged(address who, string calldata text) external pure returns (bytes32) { return keccak256(abi.encodePacked(who, text)); }
    function first(bytes calldata data) external pure returns (bytes1) { return data[0]; }
    function at(uint256[] calldata xs, uint256 i) external pure returns (uint256) { return xs[i]; }
    function same(uint256[] calldata xs) external pure returns (uint256[] calldata) { return xs; }
    function amount(Pair[] calldata pairs, uint256 i) external pure returns (int64) { return pairs[i].amount; }
    function flip(Pair calldata pair) external pure returns (Pair memory) { return Pair(pair.who, -pair.amount); }
    function two(uint256 a) external pure returns (uint256[] memory xs) { xs = new uint256[](2); xs[1] = a; }
    function count(bytes[] calldata items) external pure returns (uint256) { return items.length; }
    function lengths(string calldata a, string calldata b) external pure returns (uint256) { return bytes(a).length + bytes(b).length; }
    function total(uint8[] calldata xs) external pure returns (uint256 sum) { for (uint256 i; i < xs.length; i++) sum += xs[i]; }
    function late(uint256 n) external pure returns (uint256 r) { for (uint256 i; i < n; i++) if (i == 50) r = 1; }
    function greeting() external pure returns (string memory) { return unicode"héllo"; }
    receive() external payable {}
    fallback() external { calls++; }
}
