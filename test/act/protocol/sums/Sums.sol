// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Books {
    struct Flow { uint64 rateIn; uint64 rateOut; uint128 base; }

    uint256 public total;
    mapping(uint256 => uint256) public perFund;
    mapping(uint256 => mapping(address => uint256)) public held;
    mapping(address => bool) public isMember;
    mapping(address => uint256) public stake;
    uint256 public members;
    uint256 public memberStake;
    mapping(address => uint256) public debt;
    mapping(int64 => uint256) public byTick;
    uint256 public ticks;

    function put(uint256 fund, uint256 amount) external {
        total += amount;
        unchecked {
            perFund[fund] += amount;
            held[fund][msg.sender] += amount;
        }
    }

    function move(uint256 fund, address to, uint256 amount) external {
        held[fund][msg.sender] -= amount;
        unchecked { held[fund][to] += amount; }
    }

    function join() external {
        require(!isMember[msg.sender]);
        isMember[msg.sender] = true;
        members += 1;
        memberStake += stake[msg.sender];
    }

    function add(uint256 amount) external {
        stake[msg.sender] += amount;
        if (isMember[msg.sender]) memberStake += amount;
    }

    function borrow(uint256 amount) external {
        debt[msg.sender] += amount;
        require(debt[msg.sender] <= stake[msg.sender]);
    }

    function mark(int64 tick, uint256 amount) external {
        ticks += amount;
        byTick[tick] += amount;
    }
}

// Moving the horizon changes every term of the sum at once.
contract Streams {
    struct Account { uint64 rateIn; uint64 rateOut; uint128 base; }

    mapping(address => Account) public accounts;
    uint32 public horizon;
    uint256 public funds;

    function fund(uint128 amount) external {
        accounts[msg.sender].base += amount;
        funds += amount;
    }

    function stream(address to, uint64 rate) external {
        accounts[msg.sender].rateOut += rate;
        accounts[to].rateIn += rate;
    }

    function extend(uint32 to) external {
        horizon = to;
    }
}

contract Pile {
    uint256[] public items;
    uint256 public total;

    function push(uint256 item) external {
        items.push(item);
        total += item;
    }

    function pop() external {
        total -= items[items.length - 1];
        items.pop();
    }

    function set(uint256 i, uint256 item) external {
        total = total - items[i] + item;
        items[i] = item;
    }
}

// Each fund has its own horizon, and its packed accounts lie under three keys.
contract Funds {
    struct Account { uint64 rateIn; uint64 rateOut; uint32 since; }

    mapping(address => mapping(uint256 => uint32)) public horizon;
    mapping(address => mapping(uint256 => mapping(address => Account))) public accounts;

    function stream(uint256 id, address from, address to, uint64 rate) external {
        accounts[msg.sender][id][from].rateOut += rate;
        accounts[msg.sender][id][to].rateIn += rate;
    }

    function extend(uint256 id, uint32 to) external {
        horizon[msg.sender][id] = to;
    }
}

contract Ledger {
    mapping(uint256 => mapping(address => uint256)) credit;
    mapping(uint256 => mapping(address => uint256)) debit;
}
