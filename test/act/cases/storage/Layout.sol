// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Layout {
    struct Seat { address holder; uint40 until; int16 credit; bool paid; bytes4 tag; uint256 price; }

    uint8 small;
    int8 level;
    bool open;
    address owner;
    mapping(uint256 => mapping(address => Seat)) seats;
    mapping(int256 => uint256) bySign;
    mapping(string => uint256) byName;
    mapping(bytes4 => bool) byTag;
    mapping(address => uint256) held;
    uint256[] items;
    uint16[] narrow;
    uint128[3] fixedItems;
    Seat[] rows;
    string label;
    uint256 immutable cap = 7;

    function setLevel(int8 x) external { level = x; }
    function setLevelAndOpen(int8 x) external { level = x; open = true; }
    function lower() external returns (int8) { return --level; }
    function isOpen() external view returns (bool) { return open; }
    function extend(uint256 room, uint40 by) external { seats[room][msg.sender].until += by; }
    function tag(uint256 room, bytes4 x) external { seats[room][msg.sender].tag = x; byTag[x] = true; }
    function clear(uint256 room) external { delete seats[room][msg.sender]; }
    function mark(int256 key) external { bySign[key] = 1; }
    function name(string calldata key, uint256 x) external { byName[key] = x; }
    function push(uint256 x) external { items.push(x); }
    function pop() external { items.pop(); }
    function setItem(uint256 i, uint256 x) external { items[i] = x; }
    function setNarrow(uint256 i, uint16 x) external { narrow[i] = x; }
    function setFixed(uint256 i, uint128 x) external { fixedItems[i] = x; }
    function setPrice(uint256 i, uint256 x) external { rows[i].price = x; }
    function setLabel() external { label = "kact"; }
    function capped(uint256 x) external pure returns (uint256) { return x > cap ? cap : x; }
    function poke(uint256 slot, uint256 x) external { assembly { sstore(slot, x) } }
    function restore() external { uint8 before = small; small = 9; small = before; }
    function fiveThenRead(address who) external returns (uint256) { held[address(5)] = 1; return held[who]; }
    function guess(uint256 x) external pure {
        require(keccak256(abi.encode(x)) == 0xbeced09521047d05b8960b7e7bcc1d1292cf3e4b2a6b63f48335cbde5f7545d2);
    }
    function move(address from, address to, uint256 x) external {
        uint256 theirs = held[to];
        held[from] -= x;
        held[to] = theirs + x;
    }
    function ratio(uint256 a, uint256 b) external pure returns (uint256 r) { assembly { r := div(a, b) } }
    function signedRatio(int256 a, int256 b) external pure returns (int256, int256) { return (a / b, a % b); }
}
