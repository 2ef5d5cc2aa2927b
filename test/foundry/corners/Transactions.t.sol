// SPDX-License-Identifier: MIT
// What forge does between the transactions of a test, and what its own accounts answer.
pragma solidity ^0.8.24;

import {Probe, Probing, vm} from "./Corners.t.sol";

address constant CONSOLE = 0x000000000000000000636F6e736F6c652e6c6f67;

interface Signer { function sign(uint256, bytes32) external pure returns (uint8, bytes32, bytes32); }

contract Namesake {
    function ensNamehash(string calldata) external pure returns (bytes32) { return 0; }
    function asks(address target) external returns (bool ok) { (ok,) = target.call(abi.encodeWithSignature("eip712HashType(string)", "S(bool b)")); }
}

contract Pricing { function raise() external { vm.fee(9); } }

contract SetUpListed {
    function setUp() public { vm.chainId(block.chainid * 2); }
    function beforeTestSetup(bytes4) public view returns (bytes[] memory calls) { calls = new bytes[](1); calls[0] = abi.encodeCall(this.setUp, ()); }

    // expect: proved
    function test_chainIdLapses() public view { assert(block.chainid == 62674); }
}

contract ListsInWords {
    function fails() public pure { revert(); }
    function beforeTestSetup(bytes4) public pure returns (uint256, uint256, uint256, uint256, bytes4) { return (32, 1, 32, 4, this.fails.selector); }

    // expect: unknown
    function test_any() public {}
}

contract ExpectsInConstructor is Probing {
    event One();

    constructor() { vm.expectCall(address(a), abi.encodeCall(a.one, ()), 1); vm.expectEmit(); emit One(); }

    // expect: proved
    function test_met(bool) public { a.one(); }
    // expect: refuted
    function test_unmet(bool) public {}
}

contract FailsInConstructor {
    constructor() { vm.store(address(vm), "failed", bytes32(uint256(1))); }

    // expect: unknown
    function test_any() public {}
}

contract MocksItself {
    function setUp() public { vm.mockFunction(address(this), address(new Probe()), abi.encodePacked(this.test_mocked.selector)); }

    // expect: unknown
    function test_mocked(bool) public {}
    // expect: proved
    function test_other(bool) public {}
}

contract CountsItself {
    function setUp() public { vm.expectCall(address(this), abi.encodePacked(this.test_counted.selector), 0); }

    // expect: unknown
    function test_counted(bool) public {}
}

/// forge-config: default.legacy_assertions = true
contract FlagOfAnyType {
    uint256 public failed;

    // expect: refuted
    function test_raised() public { failed = 1; }
    // expect: proved
    function test_untouched() public {}
}

/// forge-config: default.legacy_assertions = true
contract FlagSeesLittle {
    bool isWell = true;
    bool readsTime;

    function failed() public view returns (bool) { return readsTime ? block.timestamp != 1000 : !isWell; }

    // expect: refuted
    function test_untouchedSlotIsZero() public {}
    // expect: proved
    function test_touchedSlot() public view { assert(isWell); }
    // expect: unknown
    function test_block() public { readsTime = true; (bool ok,) = address(vm).call(abi.encodeWithSignature("warp(uint256)", 1000)); assert(ok); }
}

/// forge-config: default.isolate = true
contract Isolated is Probing {
    // expect: unknown
    function test_consoleCounts() public { uint64 nonce = vm.getNonce(address(this)); (bool ok,) = CONSOLE.call(abi.encodeWithSignature("log()")); assert(ok && vm.getNonce(address(this)) == nonce); }
    // expect: unknown
    function test_innerFee() public { new Pricing().raise(); assert(block.basefee == 9); }
    // expect: unknown
    function test_blobs() public { vm.blobhashes(new bytes32[](1)); a.set(1); }
    // expect: unknown
    function test_coldAgain() public { a.set(1); (bool ok,) = address(a).call{gas: 1500}(abi.encodeCall(a.value, ())); assert(ok); }
    // expect: proved
    function test_ownFee() public { vm.fee(9); vm.chainId(9); a.set(1); assert(block.basefee == 9 && block.chainid == 9); }
}

contract Answers {
    function refusal() internal returns (bytes memory data) { (, data) = address(vm).call(abi.encodeCall(vm.assertTrue, false)); }

    // expect: proved
    function test_selectorOfRefusal() public { assert(bytes4(refusal()) == bytes4(keccak256("CheatcodeError(string)"))); }
    // expect: refuted
    function test_failsAfterRefusal(uint8 x) public { refusal(); assert(x != 3); }
    // expect: unknown
    function test_namesake() public { try Namesake(address(vm)).ensNamehash("true") { assert(false); } catch {} }
    // expect: unknown
    function test_undeclared() public { assert(!new Namesake().asks(address(vm))); }
    // expect: proved
    function test_snapshotOfOwnAccount() public { uint256 id = vm.snapshotState(); vm.store(address(vm), 0, "x"); vm.revertToState(id); assert(vm.load(address(vm), 0) == 0); }
    // expect: refuted
    function test_snapshotKeepsFailure() public { uint256 id = vm.snapshotState(); vm.store(address(vm), "failed", bytes32(uint256(1))); vm.revertToState(id); }
    // expect: proved
    function test_signsUnreducedDigest() public pure {
        (, bytes32 r,) = Signer(address(vm)).sign(5, bytes32(type(uint256).max));
        assert(uint256(r) == 107486888524859226972381706143571817304009122899082387529158364842792642302737);
    }
}
