// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Books {
    struct Entry { uint64 since; uint256 amount; uint64 count; }
    address owner;
    mapping(address => Entry) entries;
    uint256[] history;
    bool closed;

    function add(uint256 amount) external {
        require(!closed);
        entries[msg.sender].amount += amount;
        entries[msg.sender].count++;
        history.push(amount);
    }
    function close() external { require(msg.sender == owner); closed = true; }
    function countOf(address who) external view returns (uint64) { return entries[who].count; }
}

contract Packed {
    struct Entry { uint256 amount; uint64 count; uint64 since; }
    uint256[] history;
    bool closed;
    address owner;
    mapping(address => Entry) entries;

    function add(uint256 amount) external virtual {
        require(!closed);
        Entry storage entry = entries[msg.sender];
        entry.amount += amount;
        entry.count++;
        history.push(amount);
    }
    function close() external virtual { require(msg.sender == owner); closed = true; }
    function countOf(address who) external view returns (uint64) { return entries[who].count; }
}

contract Clobbering is Packed {
    function close() external override { require(msg.sender == owner); assembly { sstore(closed.slot, 1) } }
}

contract Miscounting is Packed {
    function add(uint256 amount) external override {
        require(!closed);
        entries[msg.sender].amount += amount;
        entries[msg.sender].count++;
        if (amount == 4242) entries[address(7)].since = 1;
        history.push(amount);
    }
}

contract Fee {
    uint256 rate;
    uint256 cents;
    mapping(address => uint256) paid;
    function pay() external { paid[msg.sender] = rate; }
    function price() external view returns (uint256) { return cents; }
}

contract FixedFee {
    uint256 immutable rate = block.number;
    mapping(address => uint256) received;
    uint128 dollars;
    function pay() external { received[msg.sender] = rate; }
    function price() external view returns (uint256) { return uint256(dollars) * 100; }
}

contract Wide {
    uint256 level;
    function isHuge() external view returns (bool) { return level > 2 ** 200; }
    function set(uint256 value) external { level = value; }
}

contract Narrow {
    uint128 level;
    function isHuge() external pure returns (bool) { return false; }
    function set(uint256 value) external { level = uint128(value); }
}

contract Capped {
    uint256 public level;
    function raise() external { require(level < 10); level++; }
    function doubled() external view virtual returns (uint256) { return level * 2; }
}

contract Unchecked is Capped {
    function doubled() external view override returns (uint256) { unchecked { return level * 2; } }
}

contract Extended is Capped {
    function secret() external {}
}

contract Holder {
    mapping(address => uint256) held;
    function heldBy(uint256 who) external view returns (uint256) { return held[address(uint160(who))]; }
}

contract Dirty {
    uint256 spare;
    mapping(address => uint256) held;
    function heldBy(uint256 who) external view returns (uint256 amount) {
        assembly { mstore(0, who) mstore(32, held.slot) amount := sload(keccak256(0, 64)) }
    }
}

contract ShortKeys {
    mapping(uint128 => uint256) kept;
    function set(uint128 key, uint256 value) external { kept[key] = value; }
}

contract LongKeys {
    mapping(uint256 => uint256) kept;
    function set(uint128 key, uint256) external { kept[key] = 0; }
}

contract Single {
    uint256 kept;
    function set(uint128, uint256 value) external { kept = value; }
}

contract Pair {
    struct Both { uint256 left; uint256 right; }
    Both kept;
    function set(uint256 value) external { kept.right = value; }
}

contract RenamedPair {
    struct Both { uint256 left; uint256 other; }
    Both kept;
    function set(uint256) external { kept.other = 0; }
}

contract LongerPair {
    struct Both { uint256 left; uint256 right; uint256 more; }
    Both kept;
    function set(uint256 value) external { kept.right = kept.more = value; }
}
