// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

abstract contract Host {
    function greet() external {
        (bool succeeded,) = msg.sender.call("");
        require(succeeded);
    }
}

contract Fragile is Host {
    function shatter() external {
        selfdestruct(payable(msg.sender));
    }
}

contract Sturdy is Host {
    function shatter(uint8 force) external {
        if (uint256(force) > 255) selfdestruct(payable(msg.sender));
    }
}
