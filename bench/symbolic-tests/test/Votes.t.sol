// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Votes} from "../src/Votes.sol";
import {Symbolic} from "./Symbolic.sol";

contract VotesTest is Symbolic {
    Votes votes = new Votes();

    function setUp() public {
        inAnyState(address(votes));
    }

    function check_transferKeepsVotes(address from, address to, uint128 amount) public {
        (address giver, address taker) = (votes.delegateOf(from), votes.delegateOf(to));
        vm.assume(giver != address(0) && taker != address(0));
        uint256 before = votes.votesOf(giver) + votes.votesOf(taker);
        vm.prank(from);
        votes.transfer(to, amount);
        assert(votes.votesOf(giver) + votes.votesOf(taker) == before);
    }

    function check_delegatingBackChangesNothing(address holder, address to, address anyone) public {
        (address first, uint256 before) = (votes.delegateOf(holder), votes.votesOf(anyone));
        vm.prank(holder);
        votes.delegate(to);
        vm.prank(holder);
        votes.delegate(first);
        assert(votes.votesOf(anyone) == before);
    }

    function check_onlyHolderLowersBalance(address sender, address other) public {
        uint256 before = votes.balanceOf(other);
        callAny(address(votes), "Votes", sender);
        assert(sender == other || votes.balanceOf(other) >= before);
    }
}
