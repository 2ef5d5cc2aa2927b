// SPDX-License-Identifier: MIT
// What the foundry.toml beside this file, the one that it extends, and comments change.
pragma solidity ^0.8.24;

import {Probing, vm} from "./Corners.t.sol";

contract Passing {
    function keep() external { assembly { tstore(0, 1) } }
    function kept() external view returns (uint256 word) { assembly { word := tload(0) } }
}

contract Settings is Probing {
    address setUpSender;
    address setUpOrigin;

    function setUp() public { (setUpSender, setUpOrigin) = (msg.sender, tx.origin); }

    // expect: proved
    function test_senders() public view {
        assert(msg.sender == address(0xa1) && tx.origin == msg.sender);
        assert(setUpSender == 0x1804c8AB1F12E6bbf3894d4083f33e07309d1f38 && setUpOrigin == setUpSender);
    }
    // expect: proved
    function test_inheritedAndCamelCase() public view { assert(block.timestamp == 77 && block.coinbase == address(0xc0)); }
    // expect: refuted
    function test_codeSizeLimit() public { address made; assembly { mstore(0, 0x61c3505ff3) made := create(0, 27, 5) } assert(made != address(0)); }

    /// forge-config: default.evm_version = "cancun"
    // expect: proved
    function test_fork() public view { (, bytes memory output) = address(0x0b).staticcall(new bytes(256)); assert(output.length == 0); }
    /// forge-config: default.sender = "0x00000000000000000000000000000000000000a2"
    // expect: unknown
    function test_senderInComment() public view { assert(msg.sender == address(0xa1)); }
    // expect: refuted
    function test_memoryOfRemainder(uint256 n) public pure { assembly { mstore(mod(n, 0x100000001), 1) } }
    /// forge-config: default.isolate = true
    // expect: unknown
    function test_isolatedTransientStorage() public { Passing passing = new Passing(); passing.keep(); assert(passing.kept() == 1); }
    /// forge-config: default.isolate = true
    // expect: proved
    function test_isolatedCallsCount() public { uint64 nonce = vm.getNonce(address(this)); a.set(1); a.value(); assert(vm.getNonce(address(this)) == nonce + 1); }
    /// forge-config: default.isolate = true
    // expect: unknown
    function test_isolatedRedirection() public {
        vm.mockFunction(address(a), address(0xabcd), abi.encodeCall(a.set, 1));
        a.set(1);
        assert(a.value() == 0);
    }
    /// forge-config: default.always_use_create_2_factory = true
    // expect: unknown
    function test_factory() public { new Passing{salt: 0}(); assert(vm.getNonce(address(this)) == 4); }
}

contract CommentsSpareSetUp is Probing {
    uint256 sumLength;

    function setUp() public { a.set(1); (, bytes memory sum) = address(0x0b).staticcall(new bytes(256)); sumLength = sum.length; }

    /// forge-config: default.evm_version = "cancun"
    // expect: refuted
    function test_fork() public view { assert(sumLength == 0); }
    /// forge-config: default.isolate = true
    // expect: proved
    function test_isolate() public view { assert(vm.getNonce(address(this)) == 3); }
}
