// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Timelock} from "../src/Timelock.sol";
import {Symbolic} from "./Symbolic.sol";

contract TimelockTest is Symbolic {
    Timelock timelock = new Timelock();

    function setUp() public {
        inAnyState(address(timelock));
    }

    function check_doneStaysDone(address sender, bytes32 id) public {
        vm.assume(timelock.readyAt(id) == 1);
        callAny(address(timelock), "Timelock", sender);
        assert(timelock.readyAt(id) == 1);
    }

    function check_newOperationWaits(address sender, bytes32 id) public {
        vm.assume(timelock.readyAt(id) == 0);
        callAny(address(timelock), "Timelock", sender);
        assert(timelock.readyAt(id) == 0 || timelock.readyAt(id) >= block.timestamp + 2 days);
    }

    function check_onlyAdminChangesRoles(address sender, address account) public {
        (uint8 own, uint8 before) = (timelock.rolesOf(sender), timelock.rolesOf(account));
        callAny(address(timelock), "Timelock", sender);
        assert(own & 1 != 0 || timelock.rolesOf(account) == before);
    }
}
