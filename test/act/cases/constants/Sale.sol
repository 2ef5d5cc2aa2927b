// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

uint256 constant BITS = 12;

library Fees {
    enum Tier { Low, High }
    uint256 internal constant RATE = 30;
}

contract Base {
    enum Phase { Idle, Open, Shut }
    uint256 private constant CAP = 1;
}

contract Sale is Base {
    uint256 public constant CAP = 1_000 ether;
    uint256 public constant HALF = CAP / 2 + Fees.RATE;
    int16 public constant FLOOR = -300;
    int256 public constant DEEP = -(FLOOR * 3) % 7 - type(int64).max;
    uint128 public constant MOST = type(uint128).max >> 3;
    uint256 public constant MASK = (uint256(1) << BITS) - 1;
    bytes32 public constant ROLE = keccak256("MINTER");
    bytes32 public constant SLOT = bytes32(uint256(keccak256(bytes(TITLE))) - 1);
    bytes4 public constant TAG = "ab";
    bytes2 public constant SHORT = bytes2(ROLE);
    bytes32 public constant LONG = TAG;
    address public constant SINK = 0x000000000000000000000000000000000000dEaD;
    bool public constant IS_LIVE = true;
    string public constant TITLE = unicode"café";
    Phase public constant LAST = Phase.Shut;

    Phase phase;
    uint256 sold;

    function shut() external { require(phase == Phase.Open); phase = Phase.Shut; }
    function sell(uint256 amount) external { require(amount <= CAP - sold); sold += amount; }
    function mark(uint256 word) external { bytes32 slot = SLOT; assembly { sstore(slot, word) } }
    function tier() external pure returns (Fees.Tier) { return Fees.Tier.High; }
    function all() external pure returns (uint256, uint256, int16, int256, uint128, uint256) { return (CAP, HALF, FLOOR, DEEP, MOST, MASK); }
    function words() external pure returns (bytes32, bytes4, bytes2, bytes32, address, bool, Phase) { return (ROLE, TAG, SHORT, LONG, SINK, IS_LIVE, LAST); }
}
