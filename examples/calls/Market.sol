// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Ledger {
    mapping(address => uint256) public owed;

    function charge(address buyer, uint256 cost) external {
        owed[buyer] += cost;
    }
}

contract Market {
    Ledger public ledger;

    function price(uint128 amount) internal pure returns (uint256 cost) {
        cost = 1;
        for (uint256 i = 0; i < amount; i++) cost += 3;
    }

    function buy(uint128 amount) external {
        ledger.charge(msg.sender, price(amount));
    }
}
