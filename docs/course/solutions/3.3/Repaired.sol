pragma solidity ^0.8.0;

contract Repaired {
    mapping(address => uint256) balances;

    function batchTransfer(address first, address second, uint256 value) external {
        uint256 total;
        unchecked {
            total = 2 * value;
            require(total / 2 == value);
        }
        require(value > 0 && balances[msg.sender] >= total);
        balances[msg.sender] -= total;
        balances[first] += value;
        balances[second] += value;
    }
}
