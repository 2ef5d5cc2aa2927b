// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Asset} from "../src/Asset.sol";
import {Proxy} from "../src/Proxy.sol";
import {WrappedAsset} from "../src/WrappedAsset.sol";

interface Vm {
    function prank(address) external;
    function warp(uint256) external;
    function assertEq(uint256, uint256) external pure;
    function assertLe(uint256, uint256) external pure;
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
uint256 constant ACTORS = 3;

function actor(uint256 seed) pure returns (address) {
    return address(uint160(0x1000 + seed % ACTORS));
}

/// Any actor tries any action, allowed or not. Actor 0 is the admin, actor 1 a guardian and actor 2 an officer.
contract Handler {
    Asset public asset = new Asset();
    WrappedAsset public token = WrappedAsset(address(new Proxy(address(new WrappedAsset()), address(asset), actor(0))));
    /// Ghosts: what each owner has agreed that a spender may still take, and the tokens that moved when they should not have.
    mapping(address => mapping(address => uint256)) agreed;
    uint256 public movedWithoutRight;

    constructor() {
        for (uint256 i = 1; i < ACTORS; i++) {
            vm.prank(actor(0));
            token.setRole(WrappedAsset.Role(i), actor(i), true);
        }
    }

    function wrap(uint256 who, uint96 amount) external {
        asset.mint(actor(who), amount);
        vm.prank(actor(who));
        asset.approve(address(token), amount);
        vm.prank(actor(who));
        token.wrap(amount);
    }

    function unwrap(uint256 who, uint256 amount) external {
        amount = share(actor(who), amount);
        vm.prank(actor(who));
        token.unwrap(amount);
        note(actor(who), actor(who), amount);
    }

    function approve(uint256 owner, uint256 spender, uint256 amount) external {
        vm.prank(actor(owner));
        token.approve(actor(spender), amount);
        agreed[actor(owner)][actor(spender)] = amount;
    }

    function transfer(uint256 from, uint256 to, uint256 amount) external {
        amount = share(actor(from), amount);
        vm.prank(actor(from));
        token.transfer(actor(to), amount);
        note(actor(from), actor(to), amount);
    }

    function transferFrom(uint256 spender, uint256 from, uint256 to, uint256 amount) external {
        amount = share(actor(from), amount);
        vm.prank(actor(spender));
        token.transferFrom(actor(from), actor(to), amount);
        note(actor(from), actor(to), amount);
        if (amount > agreed[actor(from)][actor(spender)]) movedWithoutRight += amount;
        else agreed[actor(from)][actor(spender)] -= amount;
    }

    function setBlocked(uint256 officer, uint256 who, bool blocked) external {
        vm.prank(actor(officer));
        token.setBlocked(actor(who), blocked);
    }

    function pause(uint256 guardian, uint24 duration) external {
        vm.prank(actor(guardian));
        token.pause(duration);
    }

    function wait(uint24 duration) external {
        vm.warp(block.timestamp + duration);
    }

    function share(address owner, uint256 amount) private view returns (uint256) {
        return amount % (token.balanceOf(owner) + 1);
    }

    function note(address from, address to, uint256 amount) private {
        if (token.isBlocked(from) || token.isBlocked(to) || block.timestamp < token.pausedUntil()) movedWithoutRight += amount;
    }
}

contract WrappedAssetTest {
    Handler handler = new Handler();
    WrappedAsset token = handler.token();

    function targetContracts() public view returns (address[] memory targets) {
        targets = new address[](1);
        targets[0] = address(handler);
    }

    function invariant_fullyBacked() public view {
        uint256 held;
        for (uint256 i; i < ACTORS; i++) held += token.balanceOf(actor(i));
        vm.assertEq(held, token.totalSupply());
        vm.assertLe(held, handler.asset().balanceOf(address(token)));
    }

    function invariant_noUnauthorisedTransfer() public view {
        vm.assertEq(handler.movedWithoutRight(), 0);
    }

    function invariant_pauseExpires() public view {
        vm.assertLe(token.pausedUntil(), block.timestamp + 7 days);
    }
}
