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

// The batch transfer of the BeautyChain hack in its full form, with an array of receivers and a loop.
contract BuggyToken {
    using SafeMath for uint256;

    mapping(address => uint256) balances;

    event Transfer(address indexed from, address indexed to, uint256 value);

    function batchTransfer(address[] receivers, uint256 value) public returns (bool) {
        uint256 count = receivers.length;
        uint256 total = count * value;
        require(count > 0 && count <= 20);
        require(value > 0 && balances[msg.sender] >= total);

        balances[msg.sender] = balances[msg.sender].sub(total);
        for (uint256 i = 0; i < count; i++) {
            balances[receivers[i]] = balances[receivers[i]].add(value);
            emit Transfer(msg.sender, receivers[i], value);
        }
        return true;
    }
}

contract FixedToken {
    using SafeMath for uint256;

    mapping(address => uint256) balances;

    event Transfer(address indexed from, address indexed to, uint256 value);

    function batchTransfer(address[] receivers, uint256 value) public returns (bool) {
        uint256 count = receivers.length;
        uint256 total = count.mul(value);
        require(count > 0 && count <= 20);
        require(value > 0 && balances[msg.sender] >= total);

        balances[msg.sender] = balances[msg.sender].sub(total);
        for (uint256 i = 0; i < count; i++) {
            balances[receivers[i]] = balances[receivers[i]].add(value);
            emit Transfer(msg.sender, receivers[i], value);
        }
        return true;
    }
}
