// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Locker {
    mapping(address => uint256) public held;
    mapping(address => uint256) public until;
    address public owner = msg.sender;
    uint256 public fee;

    function lock(uint32 duration) external payable {
        held[msg.sender] += msg.value;
        until[msg.sender] = block.timestamp + duration;
    }

    function release() external returns (uint256 amount, bool wasEmpty) {
        require(block.timestamp >= until[msg.sender], "locked");
        amount = held[msg.sender];
        wasEmpty = amount == 0;
        held[msg.sender] = 0;
    }

    function setFee(uint256 to) external {
        require(msg.sender == owner && to <= 100);
        fee = to;
    }

    function setFee(address to) external {
        require(msg.sender == owner);
        owner = to;
    }

    function isFree(address who) external view returns (bool) {
        if (held[who] == 0) return true;
        return block.timestamp >= until[who];
    }

    function perFee(uint256 amount) external view returns (uint256) {
        return amount / fee;
    }
}

contract Permits {
    mapping(address => uint256) public paid;
    mapping(bytes32 => bool) public isUsed;

    function claim(address signer, uint128 amount, uint8 v, bytes32 r, bytes32 s) external {
        require(signer != address(0) && ecrecover(keccak256(abi.encode(msg.sender, amount)), v, r, s) == signer);
        paid[signer] += amount;
    }

    function claimOnce(address signer, uint128 amount, uint8 v, bytes32 r, bytes32 s) external {
        bytes32 digest = keccak256(abi.encode(msg.sender, amount));
        require(signer != address(0) && !isUsed[digest] && ecrecover(digest, v, r, s) == signer);
        isUsed[digest] = true;
        paid[signer] += amount;
    }
}

contract Prober {
    function probe() external returns (bool isKnown) {
        (isKnown,) = address(this).call(hex"deadbeef");
    }
}
