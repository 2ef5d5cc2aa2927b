// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Slots {
    struct Pair { uint256 a; uint256 b; }

    uint256[][3] lists;
    uint256[5] numbers;
    uint256 total;
    mapping(int8 => uint256) bySigned;
    mapping(bytes4 => uint256) byTag;
    mapping(address => uint256) marks;
    mapping(uint256 => uint256) cells;
    Pair[] pairs;
    uint256[] firsts;
    uint256[] lasts;

    constructor(uint256 supply) { total = supply % 1000; }

    function isSmall(uint256 position) external view returns (bool) { return numbers[position - 1] < 2 ** 100; }
    function isSmallSlot(uint256 slot) external view returns (bool result) { assembly { result := lt(sload(slot), shl(100, 1)) } }
    function append(uint256 i) external { lists[i].push(1); }
    function markSigned(int8 key) external { bySigned[key] = 1; }
    function markTag(bytes4 key) external { byTag[key] = 1; }
    function markAll(address[] calldata accounts) external { for (uint256 i; i < accounts.length; i++) marks[accounts[i]] = 1; }
    function markThird(uint256 key) external { cells[key / 3] = 1; }
    function setFirst(uint256 i) external { firsts[i] = 1; }
    function setBoth(uint256 i) external { firsts[i] = 1; lasts[i] = 1; }
    function markPair(uint256 i) external { pairs[i].b = 1; }
}
