// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Points {
    uint256 public constant CAP = 1000;

    uint256 public issued;
    mapping(address => uint256) public held;

    function claim(uint256 amount) external {
        require(issued + amount < CAP);
        issued += amount;
        held[msg.sender] += amount;
    }

    function burn(uint256 amount) external {
        require(amount > 0);
        held[msg.sender] -= amount;
        issued -= amount;
    }

    function give(address to, uint256 amount) external {
        held[msg.sender] -= amount;
        held[to] += amount;
    }

    function price(uint256 count, uint256 each) external pure returns (uint256) {
        unchecked {
            return count * each;
        }
    }
}

contract CachedPoints is Points {
    /// Saves a read, and so works from a stale one.
    function send(address to, uint256 amount) external {
        (uint256 mine, uint256 theirs) = (held[msg.sender], held[to]);
        held[msg.sender] = mine - amount;
        held[to] = theirs + amount;
    }
}
