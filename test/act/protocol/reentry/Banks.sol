// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

abstract contract Bank {
    mapping(address => uint256) public held;

    function deposit() external payable virtual {
        held[msg.sender] += msg.value;
    }

    function pay(uint256 amount) internal {
        (bool ok,) = msg.sender.call{value: amount}("");
        require(ok);
    }
}

contract LateBank is Bank {
    function withdraw() external {
        pay(held[msg.sender]);
        held[msg.sender] = 0;
    }
}

contract EarlyBank is Bank {
    function withdraw() external {
        uint256 amount = held[msg.sender];
        held[msg.sender] = 0;
        pay(amount);
    }
}

// Pays first too, but nothing gets in meanwhile.
contract GuardedBank is Bank {
    bool busy;

    function deposit() external payable override {
        require(!busy);
        held[msg.sender] += msg.value;
    }

    function withdraw() external {
        require(!busy);
        busy = true;
        pay(held[msg.sender]);
        held[msg.sender] = 0;
        busy = false;
    }
}

contract Lender {
    uint256 public cash;
    uint256 public owed;

    function add(uint256 amount) external {
        cash += amount;
        owed += amount;
    }

    function lend(uint256 amount) external {
        cash -= amount;
        (bool ok,) = msg.sender.call("");
        require(ok);
        cash += amount;
    }
}

// `settle` is harmless between calls, and loses money during a loan.
contract CarelessLender is Lender {
    function settle() external {
        if (cash < owed) cash = 0;
    }
}

// `sync` is harmless between calls too; what is proved of `cash` and `owed` there must not be assumed when it re-enters.
contract WatchedLender is Lender {
    bool public sawDeficit;

    function sync() external {
        if (cash < owed) sawDeficit = true;
    }
}
