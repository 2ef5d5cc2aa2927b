// SPDX-License-Identifier: MIT
// Tests that forge can run too: it passes those that are proved and fails those that are refuted.
pragma solidity ^0.8.20;

import "./Vm.sol";

library Doubling {
    function twice(uint256 x) external pure returns (uint256) { return 2 * x; }
}

contract Other {
    uint256 public value;
    function put(uint256 x) external { value = x + 1; }
}

contract Forge {
    event Put(address indexed who, uint256 value);
    event Noise();

    Box box;
    uint256 fromConstructor = 7;

    function setUp() public { box = new Box(); }

    // expect: proved
    function test_environment() public view {
        assert(address(this) == 0x7FA9385bE102ac3EAc297483Dd6233D62b3e1496 && address(box) == 0x5615dEB798BB3E4dFa0139dFa1b3D433Cc23b72f);
        assert(msg.sender == 0x1804c8AB1F12E6bbf3894d4083f33e07309d1f38 && tx.origin == msg.sender);
        assert(block.timestamp == 1 && block.number == 1 && block.chainid == 31337 && block.basefee == 0 && block.coinbase == address(0));
        assert(address(this).balance == type(uint96).max && msg.sender.balance == type(uint96).max && fromConstructor == 7);
    }
    // expect: refuted
    function test_revertFails(uint256 x) public { box.put(x); }
    // expect: proved
    function test_assume(uint256 x) public { vm.assume(x <= 100); box.put(x); vm.assertEq(box.value(), x); }
    // expect: proved
    function test_library(uint128 x) public pure { assert(Doubling.twice(x) == uint256(x) + x); }
    // expect: proved
    function test_block(uint64 time) public {
        vm.warp(time); vm.roll(300); vm.chainId(5);
        assert(block.timestamp == time && block.number == 300 && block.chainid == 5 && blockhash(299) == keccak256("299"));
    }
    // expect: proved
    function test_accounts(uint256 x) public {
        address a = address(0xabcd);
        vm.deal(a, x); vm.etch(a, vm.getDeployedCode("Vm.sol:Box")); vm.store(a, 0, bytes32(x)); vm.setNonce(a, 9);
        assert(a.balance == x && Box(a).value() == x && vm.load(a, 0) == bytes32(x) && vm.getNonce(a) == 9);
    }

    // expect: proved
    function test_prankLastsOneCall(address a, address b) public {
        vm.prank(a, b);
        (address sender, address origin) = box.callers();
        assert(sender == a && origin == b && tx.origin == msg.sender);
        (sender,) = box.callers();
        assert(sender == address(this));
    }
    // expect: proved
    function test_prankIsShallow(address a) public {
        Box other = new Box();
        vm.startPrank(a);
        assert(box.senderSeenBy(other) == address(box));
        (address sender,) = box.callers();
        vm.stopPrank();
        (address later,) = box.callers();
        assert(sender == a && later == address(this));
    }
    // expect: proved
    function test_prankCreatesAndPays() public {
        address a = address(0xabcd);
        vm.deal(a, 5); vm.prank(a);
        Box made = new Box();
        assert(made.creator() == a && address(made) == vm.computeCreateAddress(a, 0));
        vm.prank(a);
        box.put{value: 2}(1);
        assert(a.balance == 3 && address(this).balance == type(uint96).max);
    }
    // expect: refuted
    function test_prankTwice() public { vm.prank(address(1)); vm.prank(address(2)); }

    // expect: proved
    function test_expectRevert(uint256 x) public {
        vm.assume(x > 100);
        vm.expectRevert(abi.encodeWithSelector(Box.TooLarge.selector, x)); box.put(x);
        vm.expectPartialRevert(Box.TooLarge.selector); box.put(x);
        vm.expectRevert(Box.Closed.selector); box.closed();
        vm.expectRevert(bytes("no")); box.refuse();
        Box inner = new Box();
        vm.expectRevert(address(inner)); box.forward(inner, x);
    }
    // expect: refuted
    function test_expectRevertMissed(uint8 x) public { vm.expectRevert(); box.put(x); }
    // expect: refuted
    function test_expectRevertNeedsAllData() public { vm.expectRevert(Box.TooLarge.selector); box.put(101); }
    // expect: refuted
    function test_expectRevertOtherText() public { vm.expectRevert(bytes("na")); box.refuse(); }
    // expect: refuted
    function test_expectRevertOtherReverter() public { Box inner = new Box(); vm.expectRevert(address(box)); box.forward(inner, 101); }
    // expect: refuted
    function test_expectRevertDangles() public { vm.expectRevert(); }
    // expect: refuted
    function test_expectRevertInternal() public { vm.expectRevert(); revert(); }
    // expect: proved
    function test_assumeNoRevert(uint8 x) public { vm.assumeNoRevert(); box.put(x); assert(x <= 100); }

    // expect: proved
    function test_expectEmit(uint8 x) public {
        vm.assume(x < 50);
        vm.expectEmit(); emit Put(address(this), x); box.put(x);
        vm.expectEmit(true, false, false, false, address(box)); emit Put(address(this), 999); box.put(x);
    }
    // expect: refuted
    function test_expectEmitOtherData(uint8 x) public { vm.assume(x < 50); vm.expectEmit(); emit Put(address(this), 1); box.put(x); }
    // expect: refuted
    function test_expectEmitOutOfOrder() public { vm.expectEmit(); emit Put(address(this), 1); vm.expectEmit(); emit Noise(); box.put(1); }
    // expect: refuted
    function test_expectEmitDangles() public { vm.expectEmit(); emit Noise(); }
    // expect: refuted
    function test_expectEmitCaught() public { vm.expectEmit(); emit Put(address(this), 2); try box.put(1) {} catch {} }
    /// forge-config: default.allow_internal_expect_revert = true
    // expect: proved
    function test_expectRevertInternalAllowed() public { vm.expectRevert(); revert(); }
    // expect: proved
    function test_recordLogs() public {
        vm.recordLogs(); box.put(3);
        Vm.Log[] memory logs = vm.getRecordedLogs();
        assert(logs.length == 2 && logs[1].emitter == address(box) && logs[1].topics.length == 2 && abi.decode(logs[1].data, (uint256)) == 3);
        assert(vm.getRecordedLogs().length == 0);
    }
    // expect: proved
    function test_accesses() public {
        vm.record(); box.put(3); box.creator();
        (bytes32[] memory reads, bytes32[] memory writes) = vm.accesses(address(box));
        assert(reads.length == 2 && reads[1] == bytes32(uint256(1)) && writes.length == 1 && writes[0] == 0);
    }

    // expect: proved
    function test_expectCall() public { Box inner = new Box(); vm.expectCall(address(inner), abi.encodeCall(Box.put, 4)); box.forward(inner, 4); }
    // expect: refuted
    function test_expectCallOtherData(bool b) public { vm.expectCall(address(box), abi.encodeCall(Box.put, 1)); box.put(b ? 1 : 2); }
    // expect: refuted
    function test_expectCallTooOften() public { vm.expectCall(address(box), abi.encodeCall(Box.put, 1), 1); box.put(1); box.put(1); }
    // expect: proved
    function test_mockPrefersLongest(address a) public {
        vm.mockCall(address(box), abi.encodeCall(box.credit, address(1)), abi.encode(11));
        vm.mockCall(address(box), abi.encodeWithSelector(box.credit.selector), abi.encode(22));
        assert(box.credit(a) == (a == address(1) ? 11 : 22));
        vm.clearMockedCalls();
        assert(box.credit(a) == 0);
    }
    // expect: proved
    function test_mockInTurn() public {
        bytes[] memory outputs = new bytes[](2);
        (outputs[0], outputs[1]) = (abi.encode(1), abi.encode(2));
        Box nowhere = Box(address(0xabcd));
        vm.mockCalls(address(nowhere), abi.encodeWithSelector(box.value.selector), outputs);
        assert(nowhere.value() == 1 && nowhere.value() == 2 && nowhere.value() == 2);
        vm.mockCallRevert(address(box), abi.encodeCall(Box.put, 1), "why");
        vm.expectRevert(bytes("why")); box.put(1);
    }
    // expect: proved
    function test_mockTakesValue() public {
        vm.mockCall(address(box), 2, abi.encodeCall(Box.put, 1), "");
        box.put{value: 2}(1);
        assert(box.value() == 0 && address(box).balance == 2);
    }
    // expect: proved
    function test_mockFunction() public {
        vm.mockFunction(address(box), address(new Other()), abi.encodeWithSelector(Box.put.selector));
        box.put(500);
        assert(box.value() == 501);
    }

    // expect: proved
    function test_snapshot() public {
        box.put(1);
        uint256 id = vm.snapshotState();
        box.put(2); vm.warp(50);
        Box later = new Box();
        assert(vm.revertToState(id) && box.value() == 1 && block.timestamp == 1 && address(later).code.length == 0 && !vm.revertToState(id + 1));
    }
    // expect: proved
    function test_sign(uint128 key, bytes32 digest) public pure {
        vm.assume(key != 0);
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(key, digest);
        assert(ecrecover(digest, v, r, s) == vm.addr(key) && vm.addr(1) == 0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf);
    }
    // expect: refuted
    function test_keyMayBeZero(uint8 key) public pure { vm.addr(key); }
    // expect: proved
    function test_text(uint256 x) public {
        vm.label(address(box), "box");
        vm.assertEq(vm.getLabel(address(box)), "box");
        vm.assertEq(vm.toString(address(this)), "0x7FA9385bE102ac3EAc297483Dd6233D62b3e1496");
        assert(bytes(vm.toString(x)).length > 0 && vm.envOr("KACT_NOT_SET", uint256(3)) == 3);
    }
    // expect: proved
    function test_assertions(uint64 x) public pure {
        vm.assertLt(-1, int256(uint256(x)), "signed");
        vm.assertApproxEqAbs(x, uint256(x) + 2, 2);
        vm.assertApproxEqRel(101, 100, 0.01e18);
    }
    // expect: refuted
    function test_assertionFails(uint8 x) public pure { vm.assertLt(int256(uint256(x)), 200, "too large"); }
    // expect: refuted
    function test_notNearEnough() public pure { vm.assertApproxEqRel(102, 100, 0.01e18); }
    // expect: proved
    function test_assertionCanBeCaught() public { vm.expectRevert(); this.assertsFalse(); }
    function assertsFalse() external pure { vm.assertTrue(false); }
    // expect: refuted
    function test_failedSlot(bool b) public { if (b) vm.store(address(vm), "failed", bytes32(uint256(1))); }
    // expect: proved
    function test_anyLength(uint256[] calldata xs, bytes calldata data) public pure {
        if (xs.length > 1000) assert(xs[1000] == xs[1000] + 0);
        assert(data.length < 2 ** 64);
    }
}

contract Staged {
    uint256 total;

    function add(uint256 n) public { total += n; }
    function beforeTestSetup(bytes4 selector) public view returns (bytes[] memory calls) {
        if (selector == this.test_alone.selector) return calls;
        calls = new bytes[](2);
        (calls[0], calls[1]) = (abi.encodeCall(this.add, 1), abi.encodeCall(this.add, 2));
    }
    // expect: proved
    function test_alone() public view { assert(total == 0); }
    // expect: proved
    function test_afterCalls() public view { assert(total == 3); }
    // expect: refuted
    function test_notAlone() public view { assert(total == 0); }
}
