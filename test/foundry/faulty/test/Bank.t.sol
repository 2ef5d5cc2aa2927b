// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Bank} from "../src/Bank.sol";

interface Vm {
    function deal(address, uint256) external;
    function prank(address) external;
    function startPrank(address) external;
    function stopPrank() external;
    function expectRevert() external;
    function assertLe(uint256, uint256) external pure;
    function freshUInt(uint8) external returns (uint256);
    function randomUint(uint256, uint256) external returns (uint256);
    function createUint256(string calldata) external pure returns (uint256);
    function enableSymbolicStorage(address) external;
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
Vm constant svm = Vm(address(uint160(uint256(keccak256("svm cheat code")))));

library Maths {
    function twice(uint256 x) external pure returns (uint256) { return 2 * x; }
}

contract Proofs {
    Bank bank = new Bank(100);

    function setUp() public {
        vm.deal(address(0xa), 9);
        vm.startPrank(address(0xa));
        bank.deposit{value: 9}();
    }

    function test_capped(uint64 x, string calldata) public view { vm.assertLe(bank.capped(x), 100); }
    function test_expectsRevert() public { vm.expectRevert(); bank.give(address(0xa), 1); }
    function testFail_give() public { bank.give(address(0xa), 1); }
    function check_give(address to, uint8 amount) public { bank.give(to, amount); assert(bank.credit(address(0xa)) <= 9); }
    function check_madeUp() public view { assert(bank.capped(svm.createUint256("x")) != 777); }
    function check_storage() public { svm.enableSymbolicStorage(address(bank)); bank.enter(); assert(bank.closesAt() != 5); }
    function test_fresh() public { assert(bank.capped(vm.freshUInt(2)) != 777); }
}

contract Linked {
    function check_library(uint8 x) public { assert(Maths.twice(new Bank(3).capped(x)) != 20); }
}

contract Handler {
    Bank public bank = new Bank(100);
    uint256 public paid;

    function deposit(uint32 amount) external {
        vm.deal(msg.sender, amount);
        vm.prank(msg.sender);
        bank.deposit{value: amount}();
        paid += amount;
    }

    function give(address to, uint8 amount) external { vm.startPrank(msg.sender); bank.give(to, amount); vm.stopPrank(); }
    function open(uint128 code) external { bank.open(code); }
}

contract Campaign {
    Handler handler = new Handler();

    function targetContracts() public view returns (Handler[] memory targets) { (targets = new Handler[](1))[0] = handler; }
    function targetSenders() public pure returns (address[] memory senders) { (senders = new address[](1))[0] = address(0xb0b); }
    function invariant_total() public view returns (bool) { return handler.bank().total() == handler.paid(); }
    function invariant_credit() public view { vm.assertLe(handler.bank().credit(address(0xb0b)), handler.paid()); }
    function test_drawn(bool) public { require(handler.bank().capped(vm.randomUint(99, 102)) <= 100); }
}
