// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Members {
    address[] private list;
    mapping(address => uint256) private positionOf;

    function add(address member) external {
        if (positionOf[member] != 0) return;
        list.push(member);
        positionOf[member] = list.length;
    }

    function remove(address member) external {
        uint256 position = positionOf[member];
        if (position == 0) return;
        address last = list[list.length - 1];
        (list[position - 1], positionOf[last]) = (last, position);
        list.pop();
        delete positionOf[member];
    }

    function has(address member) external view returns (bool) {
        return positionOf[member] != 0;
    }

    function count() external view returns (uint256) {
        return list.length;
    }
}
