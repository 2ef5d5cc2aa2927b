// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Wallet {
    uint256 fee;
    uint256 limit;
    uint256 nonce;

    function configure(uint256 newFee, uint256 newLimit) external {
        require(msg.sender == address(this) && newFee <= 100);
        (fee, limit) = (newFee, newLimit);
    }

    function execute(address to, bytes calldata data) external {
        nonce++;
        (bool ok,) = to.call(data);
        require(ok);
    }
}

// Under delegatecall the sender stays, so nobody reaches `unlock`.
contract Relay {
    bool open;

    function unlock() external {
        require(msg.sender == address(this));
        open = true;
    }

    function relay(bytes calldata data) external {
        (bool ok,) = address(this).delegatecall(data);
        require(ok);
    }
}

contract Till {
    uint256 booked;

    function deposit() external payable {
        booked += msg.value;
    }

    function relay(bytes calldata data) external {
        (bool ok,) = address(this).delegatecall(data);
        require(ok);
    }
}

// One payment is booked twice.
contract PayableTill {
    uint256 booked;

    function deposit() external payable {
        booked += msg.value;
    }

    function relay(bytes calldata data) external payable {
        booked += msg.value;
        (bool ok,) = address(this).delegatecall(data);
        require(ok);
    }
}

contract Mending {
    uint256 debt;
    uint256 seen;

    function look() external {
        seen = debt;
    }

    function borrow(bytes calldata data) external {
        require(debt == 0);
        debt = 1;
        (bool ok,) = address(this).call(data);
        require(ok);
        debt = 0;
    }
}

contract Puller {
    uint256 count;

    function pull(address source) external {
        require(msg.sender == address(this));
        uint256 before = count;
        (bool ok,) = source.call("");
        if (ok) count = before + 1;
    }

    function run(bytes calldata data) external {
        (bool ok,) = address(this).call(data);
        require(ok);
    }
}
