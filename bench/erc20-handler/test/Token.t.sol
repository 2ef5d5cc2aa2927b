// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Token} from "../src/Token.sol";

interface Vm {
    function prank(address) external;
    function assertEq(uint256, uint256) external pure;
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

contract Handler {
    Token public token = new Token();
    address[] public actors = [address(0x1001), address(0x1002), address(0x1003), address(0x1004)];
    uint256 public minted;
    uint256 public burnt;

    function mint(uint256 to, uint256 amount) external {
        amount = atMost(amount, 1e24);
        token.mint(actor(to), amount);
        minted += amount;
    }

    function burn(uint256 from, uint256 amount) external {
        amount = atMost(amount, token.balanceOf(actor(from)));
        vm.prank(actor(from));
        token.burn(amount);
        burnt += amount;
    }

    function approve(uint256 owner, uint256 spender, uint256 amount) external {
        vm.prank(actor(owner));
        token.approve(actor(spender), amount);
    }

    function transfer(uint256 from, uint256 to, uint256 amount) external {
        amount = atMost(amount, token.balanceOf(actor(from)));
        vm.prank(actor(from));
        token.transfer(actor(to), amount);
    }

    function transferFrom(uint256 spender, uint256 from, uint256 to, uint256 amount) external {
        amount = atMost(atMost(amount, token.balanceOf(actor(from))), token.allowance(actor(from), actor(spender)));
        vm.prank(actor(spender));
        token.transferFrom(actor(from), actor(to), amount);
    }

    function actor(uint256 seed) private view returns (address) {
        return actors[seed % actors.length];
    }

    function atMost(uint256 amount, uint256 limit) private pure returns (uint256) {
        return amount <= limit ? amount : amount % (limit + 1);
    }
}

contract TokenTest {
    Handler handler;
    Token token;

    function setUp() public {
        handler = new Handler();
        token = handler.token();
    }

    function targetContracts() public view returns (address[] memory targets) {
        targets = new address[](1);
        targets[0] = address(handler);
    }

    function invariant_supply() public view {
        uint256 sum;
        for (uint256 i; i < 4; i++) sum += token.balanceOf(handler.actors(i));
        vm.assertEq(sum, token.totalSupply());
        vm.assertEq(sum, handler.minted() - handler.burnt());
    }
}
