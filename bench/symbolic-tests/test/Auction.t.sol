// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Auction} from "../src/Auction.sol";
import {Symbolic} from "./Symbolic.sol";

contract AuctionTest is Symbolic {
    Auction auction = new Auction();

    function setUp() public {
        inAnyState(address(auction));
    }

    function check_bidNeverFalls(address sender) public {
        uint256 before = auction.topBid();
        callAny(address(auction), "Auction", sender);
        assert(auction.topBid() >= before);
    }

    function check_closeNeverComesSooner(address sender) public {
        uint256 before = auction.closesAt();
        callAny(address(auction), "Auction", sender);
        assert(auction.closesAt() >= before);
    }

    function check_onlyOwnerLowersRefund(address sender, address other) public {
        uint256 before = auction.refunds(other);
        callAny(address(auction), "Auction", sender);
        assert(sender == other || auction.refunds(other) >= before);
    }

    function check_leaderIsNeverSeller(address sender) public {
        vm.assume(auction.leader() != auction.seller());
        callAny(address(auction), "Auction", sender);
        assert(auction.leader() != auction.seller());
    }
}
