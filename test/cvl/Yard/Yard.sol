// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

interface Other { function open() external; function ping() external; }

contract Yard {
    uint256 gate;
    uint256 steps;
    mapping(address => uint256) visits;
    mapping(address => uint256) fines;
    Peer peer;
    uint256[] posts;
    mapping(uint256 => uint256) rows;

    function open() external { gate = 1; }

    function wander(uint256 n) external {
        for (; n > 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) visits[address(uint160(n))] = steps++;
    }

    function visit() external { visits[msg.sender] = 1; }
    function fine(bool is_) external { (is_ ? fines : visits)[msg.sender] = 1; }
    function poke(uint256 slot) external { assembly { sstore(slot, 1) } }
    function ifAllowed() external { if (isAllowed()) gate = 1; }
    function isAllowed() internal pure returns (bool) { return false; }
    function afterRefusal() external { refuse(); gate = 1; }
    function refuse() internal pure { assembly { if 1 { revert(0, 0) } } }
    function onFailure(Other other) external { try other.ping() {} catch { gate = 1; } }
    function throughPeer() external { peer.bounce(); }
    function forward() external { (bool ok, ) = address(peer).call(msg.data); require(ok); }
    function throughAnyone(Other other) external { other.open(); }

    function unaligned(address other) external {
        assembly { mstore(0, 0xfcfff16f00) pop(call(gas(), other, 0, 27, 4, 0, 0)) }
    }

    function tally(mapping(address => uint256) storage) internal pure returns (uint256) { return 1; }
    function tally(mapping(uint256 => uint256) storage) internal pure returns (uint256) { return 2; }
    function tallies() external view returns (uint256, uint256) { return (tally(visits), tally(rows)); }

    function byName(address other) external {
        string memory signature = "open()";
        (bool ok, ) = other.call(abi.encodePacked(bytes4(keccak256(bytes(signature)))));
        require(ok);
    }
}

contract Peer {
    Yard yard;
    function bounce() external { yard.open(); }
    function forward() external { yard.open(); }
}
