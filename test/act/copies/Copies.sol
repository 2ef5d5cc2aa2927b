// SPDX-License-Identifier: MIT
pragma solidity >=0.5.0;

contract Copies {
    string public name;
    uint256[] items;

    function all() external view returns (uint256[] memory) {
        return items;
    }

    function echo(uint256[] memory xs) public pure returns (uint256[] memory) {
        return xs;
    }

    function text(bytes memory data) public pure returns (bytes memory) {
        return data;
    }

    /// Each round reads what the one before wrote, so this is no copy.
    function smear(uint256[] memory xs) public pure returns (uint256 last) {
        assembly {
            let end := add(xs, mul(32, mload(xs)))
            for { let at := add(xs, 32) } lt(at, end) { at := add(at, 32) } { mstore(add(at, 32), mload(at)) }
            last := mload(end)
        }
    }
}

/// The loop has a closed form, but `reentrySafe` has to see its reads.
contract Watched {
    uint256 mark;

    function readsLate(uint32 count) external {
        mark = 1;
        (bool sent,) = msg.sender.call("");
        require(sent);
        assembly { for { let i := 0 } lt(i, count) { i := add(i, 1) } { mstore(add(0x400, shl(5, i)), sload(i)) } }
    }
}
