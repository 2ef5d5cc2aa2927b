// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Checkpoints} from "@openzeppelin/contracts/utils/structs/Checkpoints.sol";

// One list of checkpoints, as ERC20Votes keeps for each delegate, with its binary search in the open.
contract History {
    using Checkpoints for Checkpoints.Trace208;

    Checkpoints.Trace208 trace;

    function push(uint48 key, uint208 value) external {
        trace.push(key, value);
    }

    function valueAt(uint48 key) external view returns (uint208) {
        return trace.upperLookup(key);
    }
}
