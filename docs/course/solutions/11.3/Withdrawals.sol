pragma solidity ^0.8.0;

contract Withdrawals {
    uint256 assets;
    uint256 shares;

    function withdraw(uint96 amount) external returns (uint256 burned) {
        burned = (amount * shares + assets - 1) / assets;
        shares -= burned;
        assets -= amount;
    }
}
