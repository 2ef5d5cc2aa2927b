// SPDX-License-Identifier: MIT
pragma solidity ^0.4.24;

library SafeMath {
    function add(uint256 a, uint256 b) internal pure returns (uint256 total) {
        total = a + b;
        assert(total >= a);
    }

    function sub(uint256 a, uint256 b) internal pure returns (uint256) {
        assert(b <= a);
        return a - b;
    }

    function mul(uint256 a, uint256 b) internal pure returns (uint256 product) {
        product = a * b;
        assert(a == 0 || product / a == b);
    }
}

// The fault behind the BeautyChain hack of April 2018: all arithmetic is checked but one product.
contract BuggyToken {
    using SafeMath for uint256;

    mapping(address => uint256) balances;

    function batchTransfer(address first, address second, uint256 value) public returns (bool) {
        uint256 total = 2 * value;
        require(value > 0 && balances[msg.sender] >= total);

        balances[msg.sender] = balances[msg.sender].sub(total);
        balances[first] = balances[first].add(value);
        balances[second] = balances[second].add(value);
        return true;
    }
}

contract FixedToken {
    using SafeMath for uint256;

    mapping(address => uint256) balances;

    function batchTransfer(address first, address second, uint256 value) public returns (bool) {
        uint256 total = value.mul(2);
        require(value > 0 && balances[msg.sender] >= total);

        balances[msg.sender] = balances[msg.sender].sub(total);
        balances[first] = balances[first].add(value);
        balances[second] = balances[second].add(value);
        return true;
    }
}
