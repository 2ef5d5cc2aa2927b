// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Ledger {
    uint256[30] rows;

    function fill() external {
        for (uint256 i; i < 30; i++) rows[i] = 1;
    }
}

contract Clerk {
    Ledger immutable ledger = new Ledger();
    uint256 public missed;
    uint256 public filed;

    function file() external {
        ledger.fill();
        filed = 1;
    }

    function tryToFile() external {
        missed = 1;
        try ledger.fill() {
            missed = 0;
        } catch {}
    }
}

contract Forgiving {
    uint256[30] rows;

    function fill() external {
        for (uint256 i; i < 30; i++) rows[i] = 1;
    }

    function needsFailure() external {
        (bool succeeded,) = address(this).call(abi.encodeCall(this.fill, ()));
        require(!succeeded);
    }

    function outcome() external returns (bool succeeded) {
        (succeeded,) = address(this).call(abi.encodeCall(this.fill, ()));
    }

    function alwaysFails() external {
        this.fill();
        revert();
    }
}

contract Tipper {
    uint256 public refused;

    function tip() external {
        if (!payable(address(0xdead0000)).send(0)) refused = 1;
    }
}

contract Hurried {
    uint256 public hurried;

    function look() external {
        if (gasleft() < 100_000) hurried = 1;
    }

    function fitsItsBlock() external view returns (bool) {
        return gasleft() <= block.gaslimit;
    }
}

contract Thrifty {
    uint256 a;
    uint256 b;
    uint256 public woken;

    function read() external view returns (uint256) {
        return a ^ b;
    }

    function readCheaply() external {
        (bool succeeded,) = address(this).staticcall{gas: 2000}(abi.encodeCall(this.read, ()));
        if (succeeded) woken = 1;
    }

    function readForNothing() external {
        (bool succeeded,) = address(this).staticcall{gas: 150}(abi.encodeCall(this.read, ()));
        require(!succeeded);
    }
}
