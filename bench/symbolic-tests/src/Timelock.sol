// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Timelock {
    uint256 public constant LEAST_DELAY = 2 days;

    mapping(address => uint8) public rolesOf;
    mapping(bytes32 => uint256) public readyAt;

    modifier only(uint8 role) {
        require(rolesOf[msg.sender] & role != 0);
        _;
    }

    function grant(address account, uint8 roles) external only(1) {
        rolesOf[account] |= roles;
    }

    function schedule(address target, uint256 value, bytes32 salt, uint256 delay) external only(2) {
        bytes32 id = keccak256(abi.encode(target, value, salt));
        require(readyAt[id] == 0 && delay >= LEAST_DELAY);
        readyAt[id] = block.timestamp + delay;
    }

    function cancel(bytes32 id) external only(4) {
        require(readyAt[id] > 1);
        delete readyAt[id];
    }

    function execute(address target, uint256 value, bytes32 salt) external {
        bytes32 id = keccak256(abi.encode(target, value, salt));
        require(readyAt[id] > 1 && readyAt[id] <= block.timestamp);
        readyAt[id] = 1;
    }
}
