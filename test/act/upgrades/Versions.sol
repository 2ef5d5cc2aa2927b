// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Forwarder {
    bytes32 constant SLOT = bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1);

    constructor(address logic) {
        bytes32 slot = SLOT;
        assembly { sstore(slot, logic) }
    }
    fallback() external payable {
        bytes32 slot = SLOT;
        assembly {
            calldatacopy(0, 0, calldatasize())
            let ok := delegatecall(gas(), sload(slot), 0, calldatasize(), 0, 0)
            returndatacopy(0, 0, returndatasize())
            if iszero(ok) { revert(0, returndatasize()) }
            return(0, returndatasize())
        }
    }
}

contract Store {
    struct Item { uint128 price; uint128 count; }
    uint256 sold;
    uint256 limit;
    mapping(uint256 => Item) items;
    uint256[10] gap;

    function sell(uint256 id) external returns (uint256) {
        require(sold < limit);
        sold++;
        return items[id].price;
    }
}

// Renames a variable, lengthens a struct, and takes a slot from the gap.
contract Grown {
    struct Item { uint128 price; uint128 count; uint256 seen; }
    uint256 sales;
    uint256 limit;
    mapping(uint256 => Item) items;
    uint256 lastId;
    uint256[9] gap;

    function sell(uint256 id) external returns (uint256) {
        require(limit > sales);
        unchecked { ++sales; }
        lastId = id;
        items[id].seen = block.number;
        return items[id].price;
    }
}

contract Reordered {
    struct Item { uint128 price; uint128 count; }
    uint256 limit;
    uint256 sold;
    mapping(uint256 => Item) items;

    function sell(uint256 id) external returns (uint256) {
        require(sold < limit);
        sold++;
        return items[id].price;
    }
}

contract Reshaped {
    struct Item { uint128 count; uint128 price; }
    uint256 sold;
    uint256 limit;
    mapping(uint256 => Item) items;

    function sell(uint256 id) external returns (uint256) {
        require(sold < limit);
        sold++;
        return items[id].price;
    }
}

contract Pausable {
    struct Item { uint128 price; uint128 count; }
    uint256 sold;
    uint256 limit;
    mapping(uint256 => Item) items;
    uint256 paused;

    function sell(uint256 id) external returns (uint256) {
        require(paused == 0 && sold < limit);
        sold++;
        return items[id].price;
    }
}
