// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Replays {
    function gasLeft() external view returns (uint256) { return gasleft(); }

    function gasAfter(uint256 offset) external view returns (uint256) {
        assembly { mstore(offset, 1) }
        return gasleft();
    }

    function touch(uint256 offset) external pure { assembly { mstore(offset, 1) } }
}
