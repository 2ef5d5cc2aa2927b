// SPDX-License-Identifier: MIT
pragma solidity 0.8.19;

import {Morpho} from "@morpho-org/morpho-blue/src/Morpho.sol";
import {IERC20} from "@morpho-org/morpho-blue/src/interfaces/IERC20.sol";
import {SafeTransferLib} from "@morpho-org/morpho-blue/src/libraries/SafeTransferLib.sol";

// Lets specs call the transfer library on its own.
contract Transfers {
    function send(IERC20 token, address to, uint256 amount) external {
        SafeTransferLib.safeTransfer(token, to, amount);
    }

    function pull(IERC20 token, address from, address to, uint256 amount) external {
        SafeTransferLib.safeTransferFrom(token, from, to, amount);
    }
}

abstract contract Ledger {
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    function move(address from, address to, uint256 amount) internal returns (bool) {
        bool isOwn = from == msg.sender;
        if (balanceOf[from] < amount || (!isOwn && allowance[from][msg.sender] < amount)) return false;
        if (!isOwn) allowance[from][msg.sender] -= amount;
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        return true;
    }
}

// Returns true, or reverts.
contract StandardToken is Ledger {
    function transfer(address to, uint256 amount) external returns (bool) {
        require(move(msg.sender, to, amount));
        return true;
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        require(move(from, to, amount));
        return true;
    }
}

// Returns false where it cannot pay.
contract FalseToken is Ledger {
    function transfer(address to, uint256 amount) external returns (bool) {
        return move(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        return move(from, to, amount);
    }
}

// Returns nothing, or reverts.
contract SilentToken is Ledger {
    function transfer(address to, uint256 amount) external {
        require(move(msg.sender, to, amount));
    }

    function transferFrom(address from, address to, uint256 amount) external {
        require(move(from, to, amount));
    }
}
