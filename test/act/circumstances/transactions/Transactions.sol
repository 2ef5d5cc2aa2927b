// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

contract Locked {
    bool transient entered;

    function visit() external {
        require(!entered);
        entered = true;
        (bool succeeded,) = msg.sender.call("");
        entered = succeeded && false;
    }

    function isEntered() external view returns (bool) {
        return entered;
    }
}

contract Forgetful {
    uint256 transient credit;
    uint256 public spent;

    function grant() external {
        credit = 5;
    }

    function spend() external returns (uint256) {
        return spent = credit;
    }
}

contract Scales {
    uint256 transient weighed;
    bool public tampered;

    function weigh() external {
        require(weighed == 0 && address(this).balance < 1e30);
        weighed = address(this).balance + 1;
        (bool succeeded,) = msg.sender.call("");
        require(succeeded);
        if (weighed != 0 && weighed != address(this).balance + 1) tampered = true;
        weighed = 0;
    }
}

contract Native {
    uint256 public immutable home = block.chainid;
}

contract Mayfly {
    uint256 public age = 1;

    function end() external {
        selfdestruct(payable(msg.sender));
    }
}
