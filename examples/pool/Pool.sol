// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// Holds ether for shares. Whatever else arrives raises the worth of every share.
contract Pool {
    uint256 public totalShares;
    mapping(address => uint256) public shares;

    function deposit() external payable returns (uint256 minted) {
        minted = msg.value * (totalShares + 1) / (address(this).balance - msg.value + 1);
        totalShares += minted;
        shares[msg.sender] += minted;
    }

    function transfer(address to, uint256 amount) external {
        shares[msg.sender] -= amount;
        // No holding exceeds the total, so this cannot wrap.
        unchecked { shares[to] += amount; }
    }

    function redeem(uint256 amount) external returns (uint256 paid) {
        paid = worth(amount);
        shares[msg.sender] -= amount;
        totalShares -= amount;
        payable(msg.sender).transfer(paid);
    }

    function worth(uint256 amount) public view returns (uint256) {
        return amount * (address(this).balance + 1) / (totalShares + 1);
    }
}
