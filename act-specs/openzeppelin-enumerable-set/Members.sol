// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {EnumerableSet} from "@openzeppelin/contracts/utils/structs/EnumerableSet.sol";

contract Members {
    using EnumerableSet for EnumerableSet.Bytes32Set;

    EnumerableSet.Bytes32Set set;

    function add(bytes32 value) external returns (bool) {
        return set.add(value);
    }

    function remove(bytes32 value) external returns (bool) {
        return set.remove(value);
    }

    function clear() external {
        set.clear();
    }

    function contains(bytes32 value) external view returns (bool) {
        return set.contains(value);
    }

    function values() external view returns (bytes32[] memory) {
        return set.values();
    }
}
