// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Base {
    uint256 private immutable fee;

    constructor(uint256 first) { fee = first; }

    function baseFee() internal view returns (uint256) { return fee; }
}

contract Names is Base {
    struct Pair { uint256 a; uint256 b; }
    struct Tagged { bytes4 tag; uint8 count; }

    uint256 private immutable fee;
    bytes4 tag;
    bytes32 title;
    Tagged item;
    mapping(bytes4 => uint256) byTag;
    mapping(uint256 => uint256) cells;

    constructor(uint256 first, uint256 second) Base(first) { fee = second; }

    function feesAgree() external view returns (bool) { return fee == baseFee(); }
    function ownFee() external view returns (uint256) { return fee; }
    function same(Pair calldata pair) external pure returns (bool) { return pair.a == pair.b; }
    function setTag() external { tag = "abcd"; }
    function setItem() external { item = Tagged("ab", 1); }
    function getTag() external pure returns (bytes4) { return "abcd"; }
    function getItem() external pure returns (Tagged memory) { return Tagged("ab", 1); }
    function isTag() external view returns (bool) { return tag == "abcd"; }
    function pick(bool isFixed) external view returns (bytes4) { return isFixed ? bytes4("abcd") : tag; }
    function setTitle(uint32 number) external { title = bytes32(uint256(number)); }
    function tagged() external view returns (uint256) { return byTag["ab"]; }
    function next(uint128 number) external pure returns (uint256) { return uint256(number) + 1; }
    function dirtyByte() external pure returns (uint8) { assembly { mstore(0, 0x101) return(0, 32) } }
    function dirtyFlag() external pure returns (bool) { assembly { mstore(0, 2) return(0, 32) } }
    function shortWord() external pure returns (uint256) { assembly { return(0, 31) } }
    function nothing(uint256, uint256) external {}
    function never(uint256, uint256) external pure { revert(); }

    fallback() external { require(msg.data.length <= 4); }
}
