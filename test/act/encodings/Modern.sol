// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Modern {
    struct Order { uint8 kind; bytes note; address[] route; }

    uint256 stored;
    address owner;
    address forwarder;

    event Noted(bytes note);

    function narrow(int8 a, bool b, bytes4 c) external pure returns (int256, bool, bytes4) { return (a, b, c); }
    function hashed(bytes memory data) external pure returns (bytes32) { return keccak256(data); }
    function logged(bytes calldata data) external { emit Noted(data); }
    function element(address[] memory list, uint256 i) external pure returns (address) { return list[i]; }
    function nested(Order memory order) external pure returns (bytes32) { return keccak256(order.note); }
    function second(bytes[] calldata list) external pure returns (bytes32) { return keccak256(list[1]); }

    function fixedPlace(uint256[] calldata list) external returns (uint256) {
        uint256 first;
        assembly { first := calldataload(68) }
        require(list.length == 1 && first < 10);
        return stored = list[0];
    }

    function exactSize(uint256) external pure { require(msg.data.length == 36); }
    function digest(uint256) external pure returns (bytes32) { return keccak256(msg.data); }

    function claim() external {
        bool isRelayed = msg.sender == forwarder && msg.data.length >= 24;
        owner = isRelayed ? address(bytes20(msg.data[msg.data.length - 20:])) : msg.sender;
    }

    function padding(bytes calldata data) external pure returns (uint256 word) {
        require(data.length == 1);
        assembly { word := calldataload(data.offset) }
    }

    function rawElement(uint8[] calldata list) external pure returns (uint256 word) {
        require(list.length == 1);
        assembly { word := calldataload(list.offset) }
    }

    function offset(bytes calldata data) external pure returns (uint256 place) { assembly { place := data.offset } }
    function beyond(uint256) external pure returns (uint256 word) { assembly { word := calldataload(36) } }

    function sparing(uint256[] calldata list) external pure returns (uint256[] memory copy) {
        copy = new uint256[](list.length);
        assembly {
            for { let i := 0 } lt(i, list.length) { i := add(i, 1) } {
                let item := calldataload(add(list.offset, mul(i, 32)))
                if and(eq(i, 40), eq(item, 7)) { revert(0, 0) }
                mstore(add(copy, mul(add(i, 1), 32)), item)
            }
        }
    }
}

contract Plain {
    uint8 level;
    bytes32 title;
    constructor(uint8 first, string memory name) { level = first; title = keccak256(bytes(name)); }
}

contract Measuring {
    uint256 extra;
    constructor(uint256) { assembly { codecopy(0, sub(codesize(), 32), 32) sstore(0, mload(0)) } }
}
