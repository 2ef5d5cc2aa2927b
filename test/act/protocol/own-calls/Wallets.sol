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

// Only within a call to itself does it write on both sides of unknown code.
contract Careless {
    uint256 count;

    function pay() external {
        require(msg.sender == address(this));
        count++;
        (bool ok,) = tx.origin.call("");
        require(ok);
        count++;
    }

    function relay(uint32 selector) external {
        (bool ok,) = address(this).call(abi.encode(bytes4(selector)));
        require(ok);
    }
}

contract Tool {
    address public maker = msg.sender;
    uint256 size;

    constructor(uint256 first) {
        size = first;
    }
}

// Only within a call to itself does it make a large tool.
contract Workshop {
    function make() external {
        new Tool(msg.sender == address(this) ? 9 : 1);
    }

    function relay(uint32 selector) external {
        (bool ok,) = address(this).call(abi.encode(bytes4(selector)));
        require(ok);
    }
}

contract Batch {
    uint256 fee;

    function setFee(uint256 next) external {
        require(next <= 100);
        fee = next;
    }

    function multicall(bytes[] calldata calls) external {
        for (uint256 i; i < calls.length; i++) {
            (bool ok,) = address(this).delegatecall(calls[i]);
            require(ok);
        }
    }
}

// Two calls may have different items at the same offsets.
contract Lengths {
    uint256 last;

    function note(bytes[] calldata items) external {
        last = items[0].length;
    }
}

// What it keeps in memory changes, while memory is first taken to hold anything.
contract Tally {
    uint256 odd;

    function count(bytes[] calldata items) external {
        uint256[1] memory cell;
        uint256 before = cell[0];
        cell[0] = items.length;
        if (cell[0] != before) odd = 1;
    }
}

// Its loop only moves data, and what it counts on the way is stored afterwards.
contract Copier {
    uint256 copied;
    uint256 size;

    function copy(bytes[] calldata items) external {
        uint256[] memory lengths = new uint256[](items.length);
        uint256 i;
        for (; i < items.length; i++) lengths[i] = items[i].length;
        copied = i;
    }

    function grow(bytes[] calldata) external {
        assembly {
            let before := msize()
            mstore(before, 1)
            sstore(size.slot, sub(msize(), before))
        }
    }
}
