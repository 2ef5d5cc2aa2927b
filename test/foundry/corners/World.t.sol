// SPDX-License-Identifier: MIT
// forge's own accounts, its ether and its gas, and what it makes of a broken assumption.
pragma solidity ^0.8.24;

interface WorldVm {
    function assertTrue(bool) external pure;
    function assume(bool) external pure;
    function assumeNoRevert() external pure;
    function deal(address, uint256) external;
    function envExists(string calldata) external view returns (bool);
    function envOr(string calldata, uint256) external view returns (uint256);
    function expectRevert() external;
    function expectRevert(bytes calldata) external;
    function computeCreateAddress(address, uint256) external pure returns (address);
    function getNonce(address) external view returns (uint64);
    function pauseGasMetering() external;
    function resumeGasMetering() external;
    function load(address, bytes32) external view returns (bytes32);
    function expectRevert(address) external;
    function etch(address, bytes calldata) external;
    function label(address, string calldata) external;
    function mockCall(address, bytes calldata, bytes calldata) external;
    function setNonce(address, uint64) external;
    function startPrank(address) external;
}

WorldVm constant vm = WorldVm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
address constant FACTORY = 0x4e59b44847b379578588920cA78FbF26c0B4956C;
address constant CONSOLE = 0x000000000000000000636F6e736F6c652e6c6f67;

library Zeta { function one() external pure returns (uint256) { return 1; } }
library Alpha { function two() external pure returns (uint256) { return 2; } }
contract Elsewhere { function two() external pure returns (uint256) { return Alpha.two(); } }

contract Picky {
    function wants(bool holds) external pure { vm.assume(holds); }
    function needs(bool holds) external pure { require(holds, "no"); }
    function dealsThenWants(bool holds) external { vm.deal(address(0xd), 1); vm.assume(holds); }
    function gasSeen() external view returns (uint256) { return gasleft(); }
    function asserts() external pure { vm.assertTrue(false); }
    function leaves(address payable heir) external { selfdestruct(heir); }
}

contract Assumptions {
    Picky picky = new Picky();

    function setUp() public view { try picky.asserts() {} catch {} }

    // expect: proved
    function test_passedUp(bool holds) public view { picky.wants(holds); assert(holds); }
    // expect: refuted
    function test_caught(bool holds) public view { try picky.wants(holds) {} catch {} assert(holds); }
    // expect: refuted
    function test_caughtAtOnce(bool holds) public view { try vm.assume(holds) {} catch {} assert(holds); }
    // expect: refuted
    function test_wrapped(bool holds) public view { try picky.wants(holds) {} catch { revert("other"); } }
    // expect: proved
    function test_expected() public { vm.expectRevert(); picky.wants(false); }
    // expect: refuted
    function test_anotherReasonExpected(bool holds) public { vm.expectRevert("no"); picky.wants(holds); }
    // expect: refuted
    function test_whileARevertIsExpected(bool holds) public { vm.expectRevert(); vm.assume(holds); picky.needs(false); }
    // expect: proved
    function test_noRevertPassedUp(bool holds) public view { vm.assumeNoRevert(); picky.needs(holds); assert(holds); }
    // expect: refuted
    function test_noRevertCaught(bool holds) public view { vm.assumeNoRevert(); try picky.needs(holds) {} catch {} assert(holds); }
    // expect: proved
    function test_afterADeal(bool holds) public { picky.dealsThenWants(holds); assert(holds); }
    // expect: refuted
    function test_caughtAfterADeal(bool holds) public { try picky.dealsThenWants(holds) {} catch { assert(address(0xd).balance == 0); } }
}

contract OwnAccounts {
    uint256 factorySize = FACTORY.code.length;
    uint256 senderBalance = msg.sender.balance;

    function prints(bytes memory data) internal returns (bool succeeded) { (succeeded,) = CONSOLE.call(data); }

    // expect: proved
    function test_duringTheConstructor() public view { assert(factorySize == 0 && senderBalance == type(uint256).max); }
    // expect: proved
    function test_afterTheConstructor() public view {
        assert(FACTORY.code.length == 69 && vm.getNonce(FACTORY) == 1 && msg.sender.balance == type(uint96).max);
        assert(vm.getNonce(0x3fAB184622Dc19b6109349B94811493BF2a45362) == 1);
    }
    // expect: proved
    function test_libraries() public view {
        address deployer = 0x1F95D37F27EA0dEA9C252FC09D5A6eaA97647353;
        assert(vm.computeCreateAddress(deployer, 0).code.length > 0 && vm.computeCreateAddress(deployer, 1) == address(Zeta));
        assert(vm.getNonce(deployer) == 2 && Zeta.one() == 1);
    }
    // expect: proved
    function test_hashes() public view {
        assert(FACTORY.codehash == 0x2fa86add0aed31f33a762c9d88e807c475bd51d0f52bd0955754b2608f7e4989);
        assert(address(vm).codehash == keccak256(abi.encodePacked(vm)) && address(vm).code.length == 1);
    }
    // expect: unknown
    function test_factoryBytes() public view { assert(FACTORY.code[0] == 0x60); }
    // expect: proved
    function test_factoryCreates() public {
        (bool succeeded, bytes memory made) = FACTORY.call(abi.encodePacked(uint256(7), type(Picky).creationCode));
        assert(succeeded && made.length == 20 && address(bytes20(made)).code.length > 0);
    }
    // expect: proved
    function test_consolePrints(uint256 x, string memory text) public {
        assert(prints(abi.encodeWithSignature("log(uint256)", x)) && prints(abi.encodeWithSignature("log()")));
        assert(prints(abi.encodeWithSignature("log(bool,string,uint256,address)", true, text, x, this)));
    }
    // expect: proved
    function test_consoleIsLenient() public {
        assert(prints(abi.encodeWithSignature("log(bool)", 2)) && prints(abi.encodeWithSignature("log(string)", 32, 1, bytes1(0xff))));
        assert(prints(bytes.concat(abi.encodeWithSignature("log(bytes)", 32, 1), "a")));
    }
    // expect: proved
    function test_consoleRefuses() public {
        assert(!prints("") && !prints(hex"12345678") && !prints(abi.encodeWithSignature("log(uint)", 1)));
        assert(!prints(abi.encodeWithSignature("log(uint256)")) && !prints(abi.encodeWithSignature("log(string)", 32, 33, 0)));
        assert(!payable(CONSOLE).send(1) && CONSOLE.balance == 0);
    }
    // expect: proved
    function test_consoleIgnoresDelegateCalls() public { (bool succeeded,) = CONSOLE.delegatecall(""); assert(succeeded); }
    // expect: refuted
    function test_delegatedCheatcode() public { address(vm).delegatecall(abi.encodeCall(vm.deal, (CONSOLE, 1))); assert(CONSOLE.balance == 1); }
    // expect: unknown
    function test_missingArgument() public { (bool succeeded,) = address(vm).call(abi.encodeWithSignature("warp(uint256)")); assert(succeeded); }
    // expect: unknown
    function test_wideBool() public { (bool succeeded,) = address(vm).call(abi.encodeWithSignature("assertFalse(bool)", 256)); assert(succeeded); }
    // expect: refuted
    function test_anyPayee(uint8 bit) public { payable(address(uint160(CONSOLE) ^ (bit & 1))).transfer(1); }
}

contract Ether {
    address payable constant RICH = payable(address(0xb0b));

    // expect: refuted
    function test_overflow(uint8 room) public { vm.deal(RICH, type(uint256).max - room % 2); RICH.transfer(1); }
    // expect: proved
    function test_room(uint248 held, uint64 paid) public { vm.deal(RICH, held); RICH.transfer(paid); }
    // expect: proved
    function test_thePaymentIsLost() public {
        vm.deal(RICH, type(uint256).max);
        assert(!RICH.send(1) && RICH.balance == type(uint256).max && address(this).balance == type(uint96).max - 1);
    }
    // expect: proved
    function test_toOneself() public { vm.deal(address(this), type(uint256).max); payable(this).transfer(1); }
    // expect: unknown
    function test_byDestruction() public {
        Picky picky = new Picky();
        vm.deal(RICH, type(uint256).max); vm.deal(address(picky), 1);
        picky.leaves(RICH);
        assert(RICH.balance > 0);
    }

    receive() external payable {}
}

contract NeverBuilt { constructor() { revert(); } }
contract Builder { function build() external { new NeverBuilt(); } }
contract Reverters {
    // expect: proved
    function test_callerOfAFailedCreation() public {
        Builder builder = new Builder();
        vm.expectRevert(address(builder));
        builder.build();
    }
}

contract Gas {
    mapping(uint256 => uint256) slots;
    bool public failed;

    function fill(uint256 count) internal { for (uint256 i; i < count; i++) slots[i] = 1; }

    // expect: proved
    function test_withinTheLimit() public view { assert(gasleft() < block.gaslimit); }
    // expect: proved
    function test_withinTheLimitWhateverIsAsked() public { assert(new Picky().gasSeen{gas: 2 ** 36}() < block.gaslimit); }
    // expect: proved
    function test_cheap() public { fill(10); }
    // expect: refuted
    function test_dear() public { fill(1000); }
    // expect: refuted
    function test_sometimesDear(uint8 x) public { if (x % 2 == 1) fill(1000); }
    // expect: refuted
    function test_dearMemory(uint32 size) public pure { assembly { mstore(size, 1) } }
    function costOfPause(uint256 slots) internal returns (uint256) {
        uint256 before = gasleft();
        vm.pauseGasMetering(); fill(slots); vm.resumeGasMetering();
        return before - gasleft();
    }
    // expect: proved
    function test_pauseIsFree() public { costOfPause(0); assert(costOfPause(2) == costOfPause(0)); }
    // expect: proved
    function test_pauseHasItsPrice() public { costOfPause(0); assert(costOfPause(2) == 438); }
    // expect: refuted
    function test_pauseIsDear() public { assert(costOfPause(2) > 20_000); }
    // expect: unknown
    function test_measuredWhilePaused() public {
        vm.pauseGasMetering();
        uint256 before = gasleft();
        fill(2);
        assert(before - gasleft() > 2 ** 20);
    }
    // expect: proved
    function test_withinBudget(bool isDear) public { uint256 before = gasleft(); fill(isDear ? 2 : 1); assert(before - gasleft() < 100_000); }
    // expect: refuted
    function test_overBudget(bool isDear) public { uint256 before = gasleft(); fill(isDear ? 5 : 1); assert(before - gasleft() < 100_000); }
    // expect: proved
    function test_warmAfterLoad() public {
        vm.load(address(this), bytes32(uint256(7)));
        vm.load(address(0xbeef), 0);
        uint256 before = gasleft();
        assembly { mstore(0, add(sload(7), balance(0xbeef))) }
        assert(before - gasleft() < 2_000);
    }
    // expect: proved
    function test_flagIsNotAsked() public { failed = true; }
    /// forge-config: default.legacy_assertions = true
    // expect: refuted
    function test_flagIsAsked() public { failed = true; }
    /** forge-config: default.legacy_assertions = true */
    // expect: proved
    function test_flagStaysDown() public { fill(1); }
}

contract Warmth {
    address constant FAR = address(0xbeef00);
    address constant PRANKED = address(0xcafe00);

    function setUp() public { vm.startPrank(PRANKED); }

    function balanceOf(address account) external view returns (uint256) { return account.balance; }
    function isWarm(address account) internal view returns (bool fits) { (fits,) = address(this).staticcall{gas: 2000}(abi.encodeCall(this.balanceOf, account)); }

    // expect: refuted
    function test_coldAfterDeal(uint8 x) public { if (x % 2 == 1) vm.deal(FAR, 1); assert(!isWarm(FAR)); }
    // expect: proved
    function test_warmAfterCheats(uint8 x) public {
        if (x == 0) vm.etch(FAR, hex"00");
        else if (x == 1) vm.getNonce(FAR);
        else if (x == 2) vm.setNonce(FAR, 1);
        else if (x == 3) vm.mockCall(FAR, "", "");
        else { this.balanceOf(PRANKED); vm.startPrank(FAR); }
        assert(isWarm(FAR));
    }
    // expect: proved
    function test_coldAfterLabel() public { vm.label(FAR, "far"); assert(!isWarm(FAR)); }
    // expect: proved
    function test_warmByPrankedCall() public view { assert(isWarm(PRANKED)); }
    // expect: proved
    function test_measured() public { vm.deal(FAR, 1); uint256 before = gasleft(); assert(FAR.balance == 1 && before - gasleft() < 1000); }
}

contract Variables {
    // expect: proved
    function test_unset() public view { assert(vm.envOr("KACT_IS_NOT_SET", uint256(3)) == 3 && !vm.envExists("KACT_IS_NOT_SET")); }
    // expect: refuted
    function test_exists() public view { assert(!vm.envExists("PATH")); }
    // expect: unknown
    function test_setInFile() public view { assert(vm.envOr("KACT_LIMIT", uint256(3)) == 3); }
}
