// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "./Vm.sol";

contract Rules {
    enum Colour { Red, Green }
    struct Painted { uint8 size; Colour colour; }
    Box box = new Box();

    // expect: proved
    function check_revertsAreLeftOut(uint256 x) public { box.put(x); assert(x <= 100); }
    // expect: refuted
    function prove_innerAssertion(uint256 x) public view { box.insist(x * 7919 + 5 != 97763 * 7919 + 5); }
    // expect: vacuous
    function check_alwaysReverts() public { box.put(101); }
    // expect: vacuous
    function test_assumesTheImpossible(uint256 x) public pure { vm.assume(x < 3 && x > 5); }
    // expect: refuted
    function check_failureBeforeRevert() public { vm.store(address(vm), "failed", bytes32(uint256(1))); revert(); }
    // expect: refuted
    function check_caughtAssertion() public { try this.assertsFalse() {} catch {} }
    function assertsFalse() external pure { vm.assertTrue(false); }
    // expect: refuted
    function check_oldAssertion() public { vm.etch(address(box), hex"fe"); box.put(1); }
    // expect: refuted
    function check_missedRevert(uint8 x) public { vm.expectRevert(); box.put(x); }
    // expect: proved
    function testFail_always(uint256 x) public { box.put(x); assert(x > 100); }
    // expect: refuted
    function proveFail_notAlways(uint256 x) public { box.put(x); }
    // expect: proved
    function test_enumsAreValid(Colour colour, Painted memory painted) public pure { assert(uint8(colour) + uint8(painted.colour) <= 2); }
    // expect: refuted
    function test_longArray(uint256[] calldata xs) public pure { assert(xs.length < 500 || xs[499] != 42); }
    // expect: bounded
    function check_loop(uint256 n) public pure { uint256 total; for (uint256 i; i < n; i++) total += i; assert(n < 3 || total >= n); }
    // expect: proved
    function check_counts(uint128 n) public pure { uint256 count; for (uint256 i; i < n; i++) count += 2; assert(count == 2 * uint256(n)); }
    // expect: refuted
    function check_countsTooFar(uint128 n) public pure { uint256 count; for (uint256 i; i < n; i++) count += 2; assert(count != 600); }
    // expect: refuted
    function check_countWraps(uint16 n) public pure { uint8 count; unchecked { for (uint256 i; i < n; i++) count++; } assert(count == n); }
    // expect: bounded
    function check_countSkips(uint256 n) public pure { uint256 count; for (uint256 i; i < n; i++) if (i != 1 << 100) count++; assert(count == n); }
    // expect: proved
    function test_nestedArrays(bytes[] calldata) public pure {}
    // expect: unknown
    function check_unsupported() public pure { vm.parseTomlUint("{}", "."); }
    // expect: unknown
    function check_refused(bool b) public { if (b) vm.ffi(new string[](0)); }
    // expect: proved
    function check_anyAddressMayBeCalled(address a) public view { require(a.code.length > 0); assert(Box(a).creator() == address(this)); }
    // expect: refuted
    function check_precompilesAnswerToo(address a) public view { assert(Box(a).creator() == address(this)); }

    // expect: refuted
    function check_symbolicStorage(address a) public { vm.symbolicStorage(address(box)); assert(box.credit(a) != 77 || box.creator() == address(this)); }
    // expect: proved
    function check_writtenSlotsStay() public { svm.enableSymbolicStorage(address(box)); assert(box.creator() == address(this)); }
    // expect: refuted
    function check_otherSlotsDoNot() public { vm.setArbitraryStorage(address(box)); assert(box.value() == 0); }
    // expect: proved
    function check_freshRanges() public {
        assert(vm.freshUInt(2) < 65536 && svm.createUint(3, "x") < 8 && vm.randomUint(4, 6) >= 4 && svm.createBytes(5, "b").length == 5);
    }
    // expect: refuted
    function check_freshValuesDiffer() public pure { assert(svm.createUint(8, "same") == svm.createUint(8, "same")); }
    // expect: refuted
    function check_anyCalldata() public { (bool ok,) = address(box).call(svm.createCalldata("Box")); assert(!ok || box.value() != 9); }
    // expect: refuted
    function check_calldataOfNamesakes() public { assert(bytes4(svm.createCalldata("Other")) != bytes4(keccak256("only(bool)"))); }
    // expect: proved
    function test_allowedCall() public { vm.allowCalls(address(box), abi.encodeCall(Box.put, 1)); box.put(1); box.value(); }
    // expect: refuted
    function test_forbiddenCall() public { vm.allowCalls(address(box), abi.encodeCall(Box.put, 1)); box.put(2); }
    // expect: refuted
    function test_forbiddenWrite() public { vm.allowChangesToStorage(address(box), 1); box.put(2); }

    function checkpoint() public pure { assert(false); }
}

contract BranchingSetUp {
    uint256 amount;
    bool isSmall;

    function setUp() public {
        amount = svm.createUint(16, "amount");
        require(amount != 7);
        if (amount < 10) isSmall = true;
    }
    // expect: proved
    function check_keepsConditions() public view { assert(amount != 7 && isSmall == (amount < 10)); }
    // expect: refuted
    function check_small() public view { assert(amount != 9); }
    // expect: refuted
    function check_large() public view { assert(amount != 900); }
    // expect: refuted
    function test_setUpMayRevert() public pure {}
}

contract Arithmetic {
    struct Pair { uint128 low; uint128 high; }
    mapping(uint256 => Pair) pairs;

    function slotOf(uint256 id) internal pure returns (uint256 slot) {
        unchecked { slot = uint256(keccak256(abi.encode(id >> 32))) + 2 * id; }
    }
    function put(uint256 slot, uint256 value) internal { assembly { sstore(slot, value) } }
    function get(uint256 slot) internal view returns (uint256 value) { assembly { value := sload(slot) } }

    // expect: proved
    function check_displacedSlots(uint56 a, uint56 b) public { put(slotOf(a), 1); put(5, 2); assert(get(slotOf(b)) == (a == b ? 1 : 0)); }
    // expect: refuted
    function check_displacedNeighbours(uint256 a, uint256 b) public { require(a != b); unchecked { put(slotOf(a) + 2, 1); } assert(get(slotOf(b)) == 0); }
    // expect: refuted
    function check_freeDisplacement(uint256 a, uint256 b) public { unchecked { put(uint256(keccak256(abi.encode(a))) + b, 1); } assert(get(5) == 0); }
    // expect: proved
    function check_productsDoNotMatter(uint256 a, uint256 b, uint256 c) public pure { uint256 x = a * b / c; assert((x > 9 ? 9 : x) <= 9); }
    // expect: proved
    function check_productsMatter(uint256 a, uint256 b, uint256 c) public pure { require(b <= c); assert(a * b / c <= a); }
    // expect: refuted
    function check_productsRefute(uint256 a, uint256 b) public pure { require(a > 1 && b > 1); assert(a * b != 221); }
    // expect: proved
    function check_guardEndsLoop(uint256 a, uint256 b) public pure {
        require(a < 2 ** 64 && b < 2 ** 64 && a + b < 12 && a > b);
        for (uint256 i; ; i++) { if (i == a + 100) return; require(i + b < 20); if (i == b) break; }
    }
    // expect: proved
    function check_packedNeighbour(uint256 i, uint256 j, uint128 x) public {
        svm.enableSymbolicStorage(address(this));
        Pair memory before = pairs[j];
        pairs[i].low += x;
        assert(pairs[j].low >= before.low && pairs[j].high == before.high);
    }
    // expect: proved
    function check_loopThatWritesNothing(uint256[] calldata xs) public pure {
        for (uint256 i; i < xs.length; i++) assert(xs[i] / 2 <= xs[i]);
    }
    // expect: proved
    function test_loopThatEnds(uint16 n) public pure { for (uint256 i; i < n / 8; i++) {} }
    /// forge-config: default.fuzz.runs = 0
    // expect: unknown
    function test_loopThatOutlastsItsGas(uint256 n) public pure { for (uint256 i; i < n; i++) {} }
    /// forge-config: default.fuzz.runs = 0
    // expect: bounded
    function test_loopThatMayNotEnd(uint256 n) public pure { unchecked { for (uint256 i; i != n; i += 2) {} } }
}

contract KeyedByBytes {
    mapping(bytes => uint256) first;
    mapping(bytes => uint256) second;
    mapping(uint256 => uint256) byNumber;
    // expect: proved
    function check_apart(bytes calldata key, uint256 n) public { first[key] = 1; second[key] = 2; byNumber[n] = 3; assert(first[key] == 1); }
    // expect: refuted
    function check_sameMapping(bytes calldata a, bytes calldata b) public { first[a] = 1; first[b] = 2; assert(first[a] == 1); }
    // expect: refuted
    function check_endsAlike(bytes calldata data, uint256 x, uint256 y) public pure {
        assert(keccak256(abi.encodePacked(data, x)) != keccak256(abi.encodePacked(uint256(7), y)));
    }
}

contract TypedSignatures {
    function digestOf(bytes calldata data, uint256 nonce) internal pure returns (bytes32) {
        return keccak256(abi.encodePacked(hex"1901", bytes32("domain"), keccak256(abi.encode(keccak256(data), nonce))));
    }
    function isAccepted(bytes calldata data, uint256 signed, uint256 shown) internal pure returns (bool) {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(77, digestOf(data, signed));
        return ecrecover(digestOf(data, shown), v, r, s) == vm.addr(77);
    }
    // expect: proved
    function check_nextNonce(bytes calldata data, uint64 nonce) public pure { assert(!isAccepted(data, nonce, uint256(nonce) + 1)); }
    // expect: refuted
    function check_anyNonce(bytes calldata data, uint64 signed, uint64 shown) public pure { assert(!isAccepted(data, signed, shown)); }
}

contract Dealing {
    function deals(bool reverts) external { vm.deal(address(0xabcd), 5); require(!reverts); }
    function fails() external pure { revert(); }
    // expect: refuted
    function test_inCallThatReverts() public { try this.deals(true) {} catch {} assert(address(0xabcd).balance == 0); }
    // expect: proved
    function test_beforeCallThatReverts() public { this.deals(false); try this.fails() {} catch {} assert(address(0xabcd).balance == 5); }
}

contract UnfinishedSetUp {
    function setUp() public view { if (svm.createUint(1, "reads") == 1) vm.readFile("x"); }
    // expect: unknown
    function check_nothing() public pure {}
}

contract EarlyDsTest {
    bool public failed;
    // expect: refuted
    function test_notesFailure(uint256 x) public { if (x == 12345) failed = true; }
}

// Forge.t.sol has a contract of this name too.
interface Other { function only(bool) external; }
