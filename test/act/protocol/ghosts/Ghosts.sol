// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Tally {
    struct Entry { uint128 amount; uint128 note; }

    mapping(address => Entry) public entries;
    uint256 public level;

    function add(uint128 amount) external {
        entries[msg.sender].amount += amount;
    }

    function take(uint128 amount) external {
        entries[msg.sender].amount -= amount;
    }

    function annotate(uint128 note) external {
        entries[msg.sender].note = note;
    }

    function raiseAndFail() external {
        require(msg.sender == address(this));
        level = 1000;
        revert();
    }

    function set(uint8 to) external {
        try this.raiseAndFail() {} catch {}
        level = to;
    }
}

interface IToken {
    function transferFrom(address from, address to, uint256 amount) external returns (bool);
}

contract Till {
    IToken immutable token;
    uint256 public sold;
    uint256 public root;

    constructor(IToken accepted) {
        token = accepted;
    }

    function buy(uint256 amount) external {
        sold += amount;
        require(token.transferFrom(msg.sender, address(this), amount));
    }

    function setRoot(uint256 x) external {
        root = squareRoot(x);
    }

    function squareRoot(uint256 x) internal pure returns (uint256 z) {
        z = x;
        for (uint256 y = x / 2 + 1; y < z; y = (x / y + y) / 2) z = y;
    }
}

contract Capped {
    uint256 public level;

    function set(uint256 x) external {
        level = capped(x);
    }

    function capped(uint256 x) internal pure returns (uint256) {
        return x > 10 ? 10 : x;
    }
}

contract Register {
    mapping(address => uint256) credit;
    uint256 round;
    uint256 matched;

    function close(uint256 amount) external {
        credit[msg.sender] = amount;
        round++;
    }

    function compare(address a, address b) external {
        if (a == b) matched = 1;
        else matched = 2;
    }
}

contract Deed {
    uint256 number = 1;
}

contract Founder {
    Deed deed = new Deed();
}

contract Coin {
    function pull(uint256) external {}
}

contract Kiosk {
    Coin immutable coin;
    uint256 sold;
    bool hasRung;

    constructor(Coin accepted) {
        coin = accepted;
    }

    function buy(uint256 amount) external {
        coin.pull(amount);
        sold += amount;
    }

    function ring() external {
        require(sold > 0);
        hasRung = true;
    }
}
