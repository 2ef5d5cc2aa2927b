// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Tickets} from "../src/Tickets.sol";
import {Symbolic} from "./Symbolic.sol";

contract TicketsTest is Symbolic {
    Tickets tickets = new Tickets([address(0xB1), address(0xB2), address(0xB3)]);

    function check_transferListsTicketLast(address from, address to, uint256 id) public {
        vm.assume(from != address(0) && from != to);
        vm.prank(from);
        tickets.transferFrom(from, to, id);
        assert(tickets.tokenOfOwnerByIndex(to, tickets.balanceOf(to) - 1) == id);
    }

    function check_listsHoldOwnTickets(address from, address to, uint256 id, address holder, uint256 index) public {
        vm.assume(from != address(0));
        vm.prank(from);
        tickets.transferFrom(from, to, id);
        assert(tickets.ownerOf(tickets.tokenOfOwnerByIndex(holder, index)) == holder);
    }

    function check_onlyOwnerRedeems(address sender, uint256 id) public {
        address owner = tickets.ownerOf(id);
        vm.prank(sender);
        tickets.redeem(id);
        assert(sender == owner);
    }

    function check_strangerMovesNothing(address sender, uint256 id) public {
        address owner = tickets.ownerOf(id);
        vm.assume(sender != address(0) && sender != owner);
        callAny(address(tickets), "Tickets", sender);
        assert(tickets.ownerOf(id) == owner);
    }
}
