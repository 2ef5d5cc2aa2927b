// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

contract Member {}

contract Roster {
    mapping(uint256 => address) public members;

    function replace(uint256 seat, address member) external returns (address) {
        members[seat] = member;
        return this.members(seat);
    }
}
