// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Auction {
    address public seller;
    address public leader;
    uint96 public topBid;
    uint40 public closesAt;
    bool public isSettled;
    mapping(address => uint256) public refunds;

    function bid(uint96 amount) external {
        require(block.timestamp < closesAt && !isSettled);
        require(amount > topBid + topBid / 20);
        refunds[leader] += topBid;
        (leader, topBid) = (msg.sender, amount);
        if (closesAt - block.timestamp < 10 minutes) closesAt = uint40(block.timestamp + 10 minutes);
    }

    function settle() external {
        require(block.timestamp >= closesAt && !isSettled);
        isSettled = true;
        refunds[seller] += topBid;
    }

    function claim(uint256 amount) external {
        refunds[msg.sender] -= amount;
    }
}
