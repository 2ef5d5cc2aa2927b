// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Tally {
    bool public closed;
    mapping(uint256 => uint256) public votes;
    address public chair = msg.sender;

    function vote(uint256[] calldata options) external {
        require(!closed);
        for (uint256 i = 0; i < options.length; i++) votes[options[i]] += 1;
    }

    function close() external {
        require(msg.sender == chair && !closed);
        closed = true;
    }
}

/// Keeps `chair` and `closed` in one slot, and reads the length once.
contract FastTally {
    address public chair = msg.sender;
    bool public closed;
    mapping(uint256 => uint256) public votes;

    function vote(uint256[] calldata options) external {
        require(!closed);
        uint256 count = options.length;
        for (uint256 i; i != count; ) {
            ++votes[options[i]];
            unchecked { ++i; }
        }
    }

    function close() external virtual {
        require(msg.sender == chair && !closed);
        closed = true;
    }
}

/// Saves a read too many.
contract HastyTally is FastTally {
    function close() external override {
        require(msg.sender == chair);
        closed = true;
    }
}
