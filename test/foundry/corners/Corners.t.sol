// SPDX-License-Identifier: MIT
// What forge does at the edges of its cheatcodes. It passes the tests that are proved and fails those that are refuted.
pragma solidity ^0.8.24;

interface Vm {
    struct Log { bytes32[] topics; bytes data; address emitter; }
    function accesses(address) external returns (bytes32[] memory, bytes32[] memory);
    function assertEq(string calldata, string calldata) external pure;
    function assertNotEq(string calldata, string calldata) external pure;
    function assertTrue(bool) external pure;
    function assumeNoRevert() external pure;
    function blobBaseFee(uint256) external;
    function blobhashes(bytes32[] calldata) external;
    function breakpoint(string calldata) external pure;
    function chainId(uint256) external;
    function computeCreateAddress(address, uint256) external pure returns (address);
    function copyStorage(address, address) external;
    function difficulty(uint256) external;
    function etch(address, bytes calldata) external;
    function expectCall(address, bytes calldata, uint64) external;
    function expectCall(address, uint256, bytes calldata) external;
    function expectEmit() external;
    function expectEmit(uint64) external;
    function expectEmitAnonymous() external;
    function expectRevert() external;
    function expectRevert(address) external;
    function expectRevert(address, uint64) external;
    function expectRevert(bytes calldata) external;
    function expectRevert(uint64) external;
    function fee(uint256) external;
    function getBlobBaseFee() external view returns (uint256);
    function getCode(string calldata) external view returns (bytes memory);
    function getNonce(address) external view returns (uint64);
    function getRecordedLogs() external returns (Log[] memory);
    function load(address, bytes32) external view returns (bytes32);
    function mockCall(address, bytes calldata, bytes calldata) external;
    function mockCalls(address, bytes calldata, bytes[] calldata) external;
    function mockFunction(address, address, bytes calldata) external;
    function parseBytes(string calldata) external pure returns (bytes memory);
    function parseBytes32(string calldata) external pure returns (bytes32);
    function prank(address) external;
    function prank(address, address) external;
    function readCallers() external returns (uint8, address, address);
    function record() external;
    function replace(string calldata, string calldata, string calldata) external pure returns (string memory);
    function revertToState(uint256) external returns (bool);
    function roll(uint256) external;
    function setArbitraryStorage(address) external;
    function setArbitraryStorage(address, bool) external;
    function setBlockhash(uint256, bytes32) external;
    function snapshotState() external returns (uint256);
    function split(string calldata, string calldata) external pure returns (string[] memory);
    function startPrank(address) external;
    function startPrank(address, bool) external;
    function store(address, bytes32, bytes32) external;
    function trim(string calldata) external pure returns (string memory);
    function txGasPrice(uint256) external;
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

contract Stillborn { constructor() { revert(); } }

contract Probe {
    event One();
    event Two();
    event Nameless() anonymous;

    uint256 public value;

    function set(uint256 x) external { value = x; }
    function sender() external view returns (address) { return msg.sender; }
    function origin() external view returns (address) { return tx.origin; }
    function originSeenBy(Probe other) external view returns (address) { return other.origin(); }
    function fails(bytes memory data) external pure { assembly { revert(add(data, 32), mload(data)) } }
    function halts() external pure { assembly { invalid() } }
    function failsIn(Probe other) external pure { other.fails(""); }
    function haltsIn(Probe other) external pure { other.halts(); }
    function createsInVain() external { new Stillborn(); }
    function assertsFalse() external pure { vm.assertTrue(false); }
    function pranks(Probe other) external { vm.prank(address(0xb)); other.sender(); }
    function pranksCreation() external { vm.prank(address(0xb)); new Empty(); }
    function readsCallers() external returns (uint8 mode) { (mode,,) = vm.readCallers(); }
    function one() external { emit One(); }
    function twoThenOne() external { emit Two(); emit One(); }
    function oneHereAndIn(Probe other) external { emit One(); other.one(); }
    function nameless() external { emit Nameless(); }
}

contract Empty { constructor() payable {} }

abstract contract Probing {
    Probe a = new Probe();
    Probe b = new Probe();

    function delegate(bytes memory data) internal returns (bytes memory output) { (, output) = address(a).delegatecall(data); }
}

contract Limits is Probing {
    // expect: refuted
    function test_chainId() public { vm.chainId(2 ** 64); }
    // expect: refuted
    function test_fee() public { vm.fee(2 ** 64); }
    // expect: refuted
    function test_gasPrice() public { vm.txGasPrice(2 ** 64); }
    // expect: proved
    function test_within(uint64 x) public { vm.chainId(x); vm.fee(x); vm.txGasPrice(x); assert(block.basefee == x && tx.gasprice == x); }
    // expect: refuted
    function test_difficultyAfterParis() public { vm.difficulty(1); }
    // expect: refuted
    function test_futureBlockHash() public { vm.setBlockhash(2, 0); }
    // expect: unknown
    function test_hashOfLateBlock() public { vm.roll(2 ** 64 + 1); assert(blockhash(2 ** 64) == keccak256("18446744073709551616")); }
    // expect: unknown
    function test_longBreakpoint() public pure { vm.breakpoint("ab"); }
    // expect: refuted
    function test_codeOfInterface() public view { vm.getCode("Corners.t.sol:Vm"); }
    // expect: unknown
    function test_codeOfOtherVersion() public view { vm.getCode("Probe:0.8.1"); }
    // expect: refuted
    function test_largeNonce() public pure { vm.computeCreateAddress(address(1), 2 ** 64); }
    // expect: refuted
    function test_loadPrecompile() public view { vm.load(address(1), 0); }
    // expect: refuted
    function test_etchShortDesignator() public { vm.etch(address(0xabcd), hex"ef0100"); }
    // expect: proved
    function test_etchDesignator() public { vm.etch(address(0xabcd), abi.encodePacked(hex"ef0100", a)); assert(Probe(address(0xabcd)).value() == 0); }
    // expect: refuted
    function test_copyOntoArbitrary() public { Probe c = new Probe(); vm.setArbitraryStorage(address(c)); vm.copyStorage(address(a), address(c)); }
    // expect: refuted
    function test_blobBaseFee() public { vm.blobBaseFee(1000); assert(block.blobbasefee == 1000); }
    // expect: proved
    function test_excessBlobGas() public { assert(vm.getBlobBaseFee() == 0); vm.blobBaseFee(1000); assert(vm.getBlobBaseFee() == 1000); }
    // expect: proved
    function test_largeExcess() public { vm.blobBaseFee(50_000_000); assert(block.blobbasefee == 21689); }
}

contract Reverts is Probing {
    // expect: proved
    function test_errorAgainstText() public { vm.expectRevert(abi.encodeWithSignature("Error(string)", "no")); a.fails("no"); }
    // expect: refuted
    function test_errorAgainstOtherText() public { vm.expectRevert(abi.encodeWithSignature("Error(string)", "no")); a.fails("na"); }
    // expect: refuted
    function test_emptyErrorAgainstNothing() public { vm.expectRevert(abi.encodeWithSignature("Error(string)", "")); a.fails(""); }
    // expect: proved
    function test_encodedAgainstText() public { vm.expectRevert(abi.encode("no")); a.fails("no"); }
    // expect: proved
    function test_textAgainstEncoded() public { vm.expectRevert(bytes("no")); a.fails(abi.encode("no")); }
    function rejects(bytes memory expected, bytes memory actual) internal returns (bool isRejected) {
        vm.expectRevert(expected);
        try a.fails(actual) {} catch { isRejected = true; }
    }
    // expect: unknown
    function test_shortDataPrintsAlike() public { assert(rejects(hex"ff", hex"fe")); }
    // expect: unknown
    function test_panicInWords() public { assert(rejects("panic: assertion failed (0x01)", abi.encodeWithSignature("Panic(uint256)", 1))); }
    // expect: unknown
    function test_paddedPanic() public { assert(rejects(abi.encodeWithSignature("Panic(uint256)", 1), abi.encodeWithSignature("Panic(uint256)", 1, 2))); }
    // expect: refuted
    function test_otherPanic() public { vm.expectRevert(abi.encodeWithSignature("Panic(uint256)", 1)); a.fails(abi.encodeWithSignature("Panic(uint256)", 17)); }
    function revertsAfterCallee() external { vm.expectRevert(uint64(2)); a.fails(""); revert(); }
    // expect: unknown
    function test_ownRevertCounts() public { try this.revertsAfterCallee() { revert(); } catch {} }
    // expect: refuted
    function test_haltIsNoReverter() public { vm.expectRevert(address(b)); a.haltsIn(b); }
    // expect: proved
    function test_creationIsNoReverter() public { vm.expectRevert(address(a)); a.createsInVain(); }
    // expect: refuted
    function test_cheatcodeIsReverter() public { vm.expectRevert(address(a)); a.assertsFalse(); }
    // expect: refuted
    function test_countedTakesOutermost() public { vm.expectRevert(address(b), 2); a.failsIn(b); a.failsIn(b); }
    // expect: refuted
    function test_noneLosesOutput() public { a.set(3); vm.expectRevert(uint64(0)); assert(a.value() == 3); }
    // expect: refuted
    function test_creationShortOfFunds() public { vm.expectRevert(); new Empty{value: 2 ** 100}(); }
    // expect: refuted
    function test_haltIsNotAssumedAway(bool halts) public view { vm.assumeNoRevert(); if (halts) a.halts(); }
    // expect: refuted
    function test_creationIsNotAssumedAway(bool c) public { vm.assumeNoRevert(); if (c) try new Stillborn() {} catch { a.value(); revert(); } }
    // expect: refuted
    function test_assumeNoRevertTwice(bool twice) public view { vm.assumeNoRevert(); if (twice) try vm.assumeNoRevert() {} catch { a.value(); revert(); } }
}

contract Pranks is Probing {
    // expect: refuted
    function test_singleWithinStarted() public { vm.startPrank(address(0xa)); a.pranks(b); }
    // expect: proved
    function test_singleWithinSingle() public { vm.prank(address(0xa)); a.pranks(b); }
    // expect: proved
    function test_callersOfOuterFrame() public { vm.startPrank(address(0xa)); assert(a.readsCallers() == 4); }
    // expect: proved
    function test_originWithinDelegateCall() public {
        vm.prank(address(0xa), address(0xb));
        assert(abi.decode(delegate(abi.encodeCall(Probe.originSeenBy, b)), (address)) == address(0xb));
    }
    // expect: refuted
    function test_delegateCallLeavesUnused() public { vm.startPrank(address(b), true); delegate(abi.encodeCall(Probe.sender, ())); vm.startPrank(address(0xa)); }
    // expect: refuted
    function test_creationEndsOuterPrank() public { vm.prank(address(0xa), address(0xc)); a.pranksCreation(); assert(tx.origin == msg.sender); }
}

contract Logs is Probing {
    event One();
    event Two();
    event Nameless() anonymous;

    // expect: refuted
    function test_anonymous() public { vm.expectEmit(); emit Nameless(); a.nameless(); }
    // expect: proved
    function test_anonymousExpected() public { vm.expectEmitAnonymous(); emit Nameless(); a.nameless(); }
    function expectsNameless() external { vm.expectEmit(); emit Nameless(); }
    // expect: unknown
    function test_anonymousInInnerCall() public { this.expectsNameless(); }
    // expect: unknown
    function test_templatesTogether() public { vm.expectEmit(); vm.expectEmit(); emit One(); emit Two(); a.twoThenOne(); }
    // expect: unknown
    function test_countOverEmitters() public { vm.expectEmit(2); emit One(); a.oneHereAndIn(b); }
    // expect: unknown
    function test_forbiddenTemplate() public { vm.expectEmit(0); emit Two(); vm.expectEmit(0); emit Two(); a.one(); }
    // expect: unknown
    function test_forbiddenEventFailsItsCall() public { vm.expectEmit(0); emit One(); try a.one() {} catch { revert(); } }
    // expect: proved
    function test_revertKeepsItsData() public {
        vm.expectEmit(); emit One();
        try a.fails("no") {} catch (bytes memory data) { assert(data.length == 2); }
        (, bytes memory output) = address(a).call(abi.encodeCall(Probe.fails, "no"));
        assert(output.length == 2);
        a.one();
    }
    // expect: proved
    function test_askingStartsRecording() public { vm.getRecordedLogs(); a.one(); assert(vm.getRecordedLogs().length == 1); }
    // expect: proved
    function test_loadIsNoAccess() public { vm.record(); vm.load(address(a), 0); (bytes32[] memory reads,) = vm.accesses(address(a)); assert(reads.length == 0); }
}

contract Calls is Probing {
    // expect: refuted
    function test_delegateCallHasNoValue() public { vm.expectCall(address(a), 0, abi.encodeCall(Probe.sender, ())); delegate(abi.encodeCall(Probe.sender, ())); }
    // expect: proved
    function test_staticCallHasValue() public { vm.expectCall(address(a), 0, abi.encodeCall(Probe.sender, ())); a.sender(); }
    // expect: proved
    function test_mockedPrecompileStillRuns() public { vm.mockCall(address(4), "x", "y"); (, bytes memory output) = address(4).staticcall("abc"); assert(output.length == 3); }
    // expect: proved
    function test_consoleIsNotMocked() public {
        address console = 0x000000000000000000636F6e736F6c652e6c6f67;
        vm.mockCall(console, "", "y");
        (, bytes memory output) = console.staticcall(abi.encodeWithSignature("log()"));
        assert(output.length == 0);
    }
    // expect: proved
    function test_noOutputsEndMock() public {
        vm.mockCall(address(a), abi.encodeCall(a.value, ()), abi.encode(1));
        vm.mockCalls(address(a), abi.encodeCall(a.value, ()), new bytes[](0));
        assert(a.value() == 0);
    }
    // expect: proved
    function test_redirectedByCode() public {
        vm.mockFunction(address(a), address(0xabcd), abi.encodeCall(Probe.sender, ()));
        assert(delegate(abi.encodeCall(Probe.sender, ())).length == 0);
    }
}

contract Texts {
    // expect: proved
    function test_emptyPattern() public pure {
        assert(vm.split("ab", "").length == 4);
        vm.assertEq(vm.replace(unicode"😀", "", "-"), unicode"-😀-");
    }
    // expect: proved
    function test_trim() public pure { vm.assertEq(vm.trim("\u0085\ufeffa "), "\ufeffa"); }
    // expect: proved
    function test_hexWithoutPrefix() public pure { assert(vm.parseBytes("abcd").length == 2); }
    // expect: refuted
    function test_shortWord() public pure { vm.parseBytes32("0xabcd"); }
    // expect: unknown
    function test_nothingToParse() public pure { vm.parseBytes(""); }
    // expect: unknown
    function test_capitalPrefix() public pure { vm.parseBytes("0X12"); }
    // expect: unknown
    function test_brokenTextsAreAlike() public pure { vm.assertNotEq(string(abi.encodePacked(uint8(0xff))), string(abi.encodePacked(uint8(0xfe)))); }
    // expect: proved
    function test_validTextIsUnlikeAnyOther(bytes1 x) public pure { vm.assertNotEq(string(abi.encodePacked(x)), "ab"); }
}

contract Carried is Probing {
    /// The code does not name the address itself.
    uint256 constant FACTORY_PLUS_ONE = 0x004e59b44847b379578588920ca78fbf26c0b4956d;

    Probe zeroed = new Probe();

    constructor() { vm.chainId(7); }
    function setUp() public {
        a.set(1);
        zeroed.set(1); zeroed.set(0);
        vm.fee(5); vm.txGasPrice(6);
        bytes32[] memory hashes = new bytes32[](1);
        hashes[0] = bytes32(uint256(1) << 248);
        vm.blobhashes(hashes);
        vm.expectCall(address(b), abi.encodeCall(Probe.set, 2), 1);
        b.set(2);
    }
    // expect: proved
    function test_feesStay() public view { assert(block.basefee == 5 && tx.gasprice == 6); }
    // expect: unknown
    function test_gasIsPaidOut() public view { assert(block.coinbase.balance == 0); }
    // expect: proved
    function test_blobsGo() public view { assert(blobhash(0) == 0); }
    // expect: proved
    function test_constructorsChainGoes() public view { assert(block.chainid == 31337); }
    // expect: refuted
    function test_expectedCallStays() public { b.set(2); }
    // expect: unknown
    function test_copyOfEarlierStorage() public { vm.copyStorage(address(a), address(b)); assert(b.value() == 1); }
    // expect: proved
    function test_snapshotLeavesGasPrice() public { uint256 id = vm.snapshotState(); vm.txGasPrice(9); vm.revertToState(id); assert(tx.gasprice == 9); }
    // expect: proved
    function test_nonces() public view { assert(vm.getNonce(msg.sender) == 2 && vm.getNonce(address(this)) == 4); }
    // expect: refuted
    function test_earlierZeroIsArbitrary() public { vm.setArbitraryStorage(address(zeroed)); assert(zeroed.value() == 0); }
    // expect: proved
    function test_otherWritesStay() public {
        zeroed.set(0);
        vm.setArbitraryStorage(address(a)); vm.setArbitraryStorage(address(zeroed));
        assert(a.value() == 1 && zeroed.value() == 0);
    }
    // expect: unknown
    function test_overwrittenLater() public { vm.setArbitraryStorage(address(a), true); a.set(5); assert(a.value() == 5); }
    // expect: refuted
    function test_factoryIsThere() public view { assert(address(uint160(FACTORY_PLUS_ONE - block.number)).code.length == 0); }
}

contract Journal is Probing {
    function snapshot() external returns (uint256) { return vm.snapshotState(); }
    function restoresInVain() external { uint256 id = vm.snapshotState(); a.set(1); vm.revertToState(id); revert(); }
    function copiesInVain() external { vm.copyStorage(address(a), address(b)); revert(); }
    function next() internal view returns (address) { return vm.computeCreateAddress(address(this), vm.getNonce(address(this))); }

    // expect: unknown
    function test_snapshotOfAnotherDepth() public {
        uint256 id = this.snapshot();
        vm.startPrank(address(0xa)); vm.revertToState(id);
        assert(a.sender() == address(0xa));
    }
    // expect: unknown
    function test_restoreThenRevert() public { this.restoresInVain(); }
    // expect: unknown
    function test_copyOutlastsRevert() public { a.set(2); try this.copiesInVain() {} catch {} assert(b.value() == 0); }
    // expect: unknown
    function test_storageIsNoCollision() public { vm.store(next(), 0, "x"); try new Empty() { revert(); } catch {} }
}

contract Drawn is Probing {
    function setUp() public { vm.setArbitraryStorage(address(b)); b.set(0); }
    function readsInVain() external view { a.fails(abi.encode(b.value())); }

    // expect: refuted
    function test_zeroOfSetUp() public view { assert(b.value() == 0); }
    // expect: proved
    function test_drawnOnce() public view { assert(uint256(vm.load(address(b), 0)) == b.value() && b.value() == b.value()); }
    // expect: proved
    function test_warmZeroStays() public { a.value(); vm.setArbitraryStorage(address(a)); assert(a.value() == 0); }
    // expect: refuted
    function test_outlastsSnapshot() public { uint256 id = vm.snapshotState(); vm.setArbitraryStorage(address(a)); vm.revertToState(id); assert(a.value() == 0); }
    // expect: refuted
    function test_drawnAgainAfterRevert() public view { try this.readsInVain() {} catch (bytes memory seen) { assert(b.value() == abi.decode(seen, (uint256))); } }
    // expect: refuted
    function test_outlastsCreation() public {
        vm.setArbitraryStorage(vm.computeCreateAddress(address(this), vm.getNonce(address(this))));
        assert(new Probe().value() == 0);
    }
}

contract Copied is Probing {
    function setUp() public { Probe source = new Probe(); source.set(3); vm.copyStorage(address(source), address(a)); }
    // expect: unknown
    function test_copyIsNotSaved() public view { assert(a.value() == 3); }
}

contract Malformed is Probing {
    event One();

    // expect: unknown
    function test_errorCutShort() public { vm.expectRevert(bytes(hex"610000")); a.fails(abi.encodePacked(bytes4(0x08c379a0), uint256(32), uint256(3), "a")); }
    // expect: refuted
    function test_eventDueAtAHalt() public {
        vm.expectEmit();
        emit One();
        (, bytes memory output) = address(a).call{gas: 50_000}(abi.encodeCall(a.halts, ()));
        a.one();
        assert(output.length == 0);
    }
}
