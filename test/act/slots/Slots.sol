pragma solidity ^0.8.28;

function put(uint256 slot, uint256 value) { assembly { sstore(slot, value) } }
function get(uint256 slot) view returns (uint256 value) { assembly { value := sload(slot) } }

contract Literals {
    // The slots of `m[5]` and `m[0x5eed5eed5eed]`. Nothing in the code tells the second key.
    uint256 constant FIVE = 0x2b232c97452f0950c94e2539fdc7e69d21166113cf7a9bcb99b220a3fe5d720a;
    uint256 constant HIDDEN = 0x35d39cfb6c42fc8e15acdd8798b84c3e198d31b05fd5fc797a532a7975c29c27;
    uint256 constant ADMIN = 0xb53127684a568b3173ae13b9f8a6016e243e63b6e8ee1178d6a717850b5d6103;
    uint256 constant OWNER = uint256(keccak256("owner"));
    uint256 constant WORDY = uint256(keccak256("a text of sixty-four bytes, which is what a mapping hashes, too."));

    mapping(uint256 => uint256) m;
    mapping(string => uint256) byName;

    function five(uint256 k) external returns (uint256) { m[k] = 1; put(FIVE, 2); return m[k]; }
    function hidden(uint256 k) external returns (uint256) { m[k] = 1; put(HIDDEN, 2); return m[k]; }
    function putHidden() external { put(HIDDEN, 2); }
    function regular(uint256 k) external returns (uint256) { m[k] = 1; put(0x05345cdf77eb68f44c, 2); put(~uint256(2 ** 90), 2); return m[k]; }
    function admin(string calldata name) external returns (uint256) { put(ADMIN, 1); put(uint256(keccak256(bytes(name))), 2); return get(ADMIN); }
    function belowAdmin(string calldata name) external returns (uint256) { put(ADMIN, 1); put(uint256(keccak256(bytes(name))) - 1, 2); return get(ADMIN); }
    function owner(string calldata name) external returns (uint256) { put(OWNER, 1); byName[name] = 2; return get(OWNER); }
    function wordy(uint256 a, uint256 b) external returns (uint256) { put(WORDY, 1); put(uint256(keccak256(abi.encode(a, b))), 2); return get(WORDY); }

    // `aimed(1, 5)` writes the slot of `m[5]`.
    function aimed(uint256 id, uint256 k) external returns (uint256) {
        m[k] = 1;
        unchecked { put(uint256(keccak256(abi.encode(id))) + id * (FIVE - uint256(keccak256(abi.encode(1)))), 2); }
        return m[k];
    }

    function transientOwner(string calldata name) external returns (uint256 value) {
        (uint256 fixedSlot, bytes32 slot) = (OWNER, keccak256(bytes(name)));
        assembly { tstore(fixedSlot, 1) tstore(slot, 2) value := tload(fixedSlot) }
    }
}

contract Spaced {
    /// @custom:storage-location erc7201:example.main
    struct Space {
        mapping(uint256 => uint256) flat;
        mapping(uint256 => mapping(uint256 => uint256)) nested;
        uint256 total;
    }

    function space() internal pure returns (Space storage found) {
        assembly { found.slot := 0x183a6125c38840424c4a85fa12bab2ab606c4b6d0e7cc73c0c06ba5300eab500 }
    }

    function apart(uint256 a, uint256 b) external returns (uint256) {
        (space().flat[a], space().total, space().nested[a][b]) = (1, 2, 3);
        space().nested[b][a] = 4;
        return space().flat[a] + space().total;
    }

    function folded(uint256 a) external returns (uint256) {
        space().flat[a] = 1;
        space().flat[777] = 2;
        space().nested[a][a] = 3;
        return space().flat[a];
    }
}

contract Watched {
    uint256 constant HIDDEN = 0x35d39cfb6c42fc8e15acdd8798b84c3e198d31b05fd5fc797a532a7975c29c27;

    mapping(uint256 => uint256) m;
    mapping(uint256 => uint256) fees;
    mapping(uint256 => mapping(uint256 => uint256)) nested;
    mapping(string => uint256) byName;
    uint256[] xs;
    uint256 total;
    uint8[3] few;

    function pad() external { put(6, get(6) | 2 ** 64); }
    function fold() external { fees[1000] = 2; nested[2000][3000] = 3; total = 1; }
    function putHidden() external { put(HIDDEN, 2); }
    function pastTheEnd(uint256 i) external { unchecked { put(uint256(keccak256(abi.encode(4))) + i, 2); } }
    function beforeTheStart() external { put(uint256(keccak256(abi.encode(4))) - 1, 2); }
    function elsewhere(string calldata name) external { byName[name] = 1; put(uint256(keccak256("owner")), 1); put(2 ** 100, 1); xs.push(1); }
}
