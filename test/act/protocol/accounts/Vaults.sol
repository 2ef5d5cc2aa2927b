// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Coin {
    mapping(address => uint256) public balanceOf;
    uint256 public supply;

    function mint(address to, uint256 amount) external {
        supply += amount;
        unchecked { balanceOf[to] += amount; }
    }

    function transfer(address to, uint256 amount) external {
        balanceOf[msg.sender] -= amount;
        unchecked { balanceOf[to] += amount; }
    }
}

contract SeizableCoin is Coin {
    function seize(address from) external {
        supply -= balanceOf[from];
        balanceOf[from] = 0;
    }
}

contract Vault {
    Coin public immutable coin;
    uint256 public booked;

    constructor(Coin accepted) {
        coin = accepted;
    }

    function book() external {
        booked = assets();
    }

    function pay(address to, uint256 amount) external {
        booked -= amount;
        coin.transfer(to, amount);
    }

    function assets() public view returns (uint256) {
        return coin.balanceOf(address(this));
    }
}

contract Issuer {
    Coin public immutable coin = new Coin();
}

contract Factory {
    Coin public latest;

    function make() external {
        latest = new Coin();
    }
}
