// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Ticket {
    address public holder;

    constructor(address to) {
        holder = to;
    }

    function pass(address to) external {
        holder = to;
    }
}

/// Sells seats for ether, and issues tickets.
contract Box {
    struct Seat {
        address holder;
        uint40 until;
    }

    address immutable owner;
    uint256 price;
    uint256 forOwner;
    uint256 forCharity;
    mapping(uint256 => Seat) seats;
    Ticket lastTicket;

    event Booked(uint256 indexed seat, address holder);
    error Taken(uint256 seat);

    constructor(uint256 firstPrice) {
        owner = msg.sender;
        price = firstPrice;
    }

    function book(uint256 seat) external payable {
        if (seats[seat].holder != address(0)) revert Taken(seat);
        require(msg.value == price, "wrong price");
        seats[seat].holder = msg.sender;
        emit Booked(seat, msg.sender);
    }

    function extend(uint256 seat, uint40 by) external {
        seats[seat].until += by;
    }

    function share(uint256 takings) external {
        forCharity = takings / 10;
        forOwner = takings - takings / 10;
    }

    function payOut(address payable to, uint256 amount) external {
        require(msg.sender == owner);
        to.transfer(amount);
    }

    function issue() external {
        lastTicket = new Ticket(msg.sender);
    }

    function reclaim() external {
        lastTicket.pass(owner);
    }

    function release(uint256[] calldata list) external {
        require(list.length <= 4);
        for (uint256 i = 0; i < list.length; i++) seats[list[i]].holder = address(0);
    }

    function quote(uint256 count) external view returns (uint256 total, string memory unit) {
        return (count * price, "wei");
    }

    function rawPrice() external view {
        assembly {
            mstore(0, sload(price.slot))
            return(28, 4)
        }
    }
}
