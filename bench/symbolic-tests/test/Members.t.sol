// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Members} from "../src/Members.sol";
import {Symbolic} from "./Symbolic.sol";

contract MembersTest is Symbolic {
    Members members = new Members();

    function check_removesOnlyOne(address[4] calldata added, address removed, address other) public {
        for (uint256 i; i < 4; i++) members.add(added[i]);
        bool wasMember = members.has(other);
        members.remove(removed);
        assert(members.has(other) == (wasMember && other != removed));
    }

    function check_emptiesInAnyOrder(address a, address b, address c) public {
        members.add(a);
        members.add(b);
        members.add(c);
        members.remove(b);
        members.remove(a);
        members.remove(c);
        assert(members.count() == 0);
    }
}
