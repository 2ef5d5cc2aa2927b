// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Shelf {
    struct Box { uint128 weight; uint128 price; }
    /// @custom:storage-location erc7201:shelf.back
    struct Back { uint256 spare; }

    uint256 public count;
    mapping(address => Box) boxes;
    uint256[] labels;
    uint256 public gate;

    function setCount(uint256 n) external { count = n; }
    function setGate(uint256 n) external { gate = n; }
    function setPrice(address who, uint128 price) external { boxes[who].price = price; }
    function setWeight(address who, uint128 weight) external { boxes[who].weight = weight; }
    function relabel(uint256 i, uint256 label) external { labels[i] = label; }
    function stretch(uint256 length) external { assembly { sstore(labels.slot, length) } }
    function relay(bytes calldata data) external { (bool ok, ) = address(this).call(data); require(ok); }
    function recount() external { this.setCount(9); }

    function setSpare(uint256 spare) external {
        bytes32 root = keccak256(abi.encode(uint256(keccak256("shelf.back")) - 1)) & ~bytes32(uint256(0xff));
        assembly { sstore(root, spare) }
    }
}

contract Flag { function read() external pure returns (bool) { return true; } }
contract Dial { function read() external pure returns (uint256) { return 4; } }
