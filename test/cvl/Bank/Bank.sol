// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Bank {
    enum Tier { Plain, Gold }
    struct Card { uint128 points; uint120 visits; Tier tier; }

    mapping(address => Card) cards;
    uint256 public issued;
    uint256[] public history;

    function earn(uint128 points) external {
        cards[msg.sender].points += points;
        issued += points;
    }

    function visit() external {
        cards[msg.sender].visits += 1;
    }

    function keepPoints() external {
        cards[msg.sender].points = cards[msg.sender].points;
    }

    function keepPointsInTuple() external {
        Card storage card = cards[msg.sender];
        (card.points, card.visits) = (card.points, 1);
    }

    function record(uint256 entry) external {
        history.push(entry);
    }

    function cardOf(address who) external view returns (Card memory) {
        return cards[who];
    }

    function split(uint256 amount) external pure returns (uint256, uint256) {
        return (amount / 2, amount - amount / 2);
    }

    function triple(uint256 times) external pure returns (uint256 value) {
        value = 1;
        for (uint256 i = 0; i < times; i++) value *= 3;
    }

    function sizeOf(uint256) external pure returns (uint256) {
        return msg.data.length;
    }

    function sizeWith(bytes calldata note) external pure returns (uint256 size, uint256 length) {
        return (msg.data.length, note.length);
    }

    function fund() external payable {}
}
