// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base} from "./Base.sol";

abstract contract Lists is Base {
    function targetContracts() public view returns (address[] memory) { return contracts; }
    function excludeContracts() public view returns (address[] memory) { return notContracts; }
    function targetSenders() public view returns (address[] memory) { return senders; }
    function excludeSenders() public view returns (address[] memory) { return notSenders; }
    function excludeArtifacts() public view returns (string[] memory) { return notArtifacts; }
    function targetSelectors() public view returns (Selectors[] memory) { return selectors; }
    function excludeSelectors() public view returns (Selectors[] memory) { return notSelectors; }
    function targetInterfaces() public view returns (Interfaces[] memory) { return interfaces; }
}

contract Ledger {
    mapping(address => uint256) public balanceOf;
    uint256 public total;

    function mint(uint256 amount) external { balanceOf[msg.sender] += amount; total += amount; }

    function transfer(address to, uint256 amount) external {
        (uint256 mine, uint256 theirs) = (balanceOf[msg.sender], balanceOf[to]);
        balanceOf[msg.sender] = mine - amount;
        balanceOf[to] = theirs + amount;
    }
}

contract Handler is Base {
    Ledger public ledger = new Ledger();
    uint256 public minted;

    function actor(uint256 seed) public pure returns (address) { return address(uint160(0x100 + seed % 3)); }
    function mint(uint256 who, uint64 amount) external { minted += amount; vm.prank(actor(who)); ledger.mint(amount); }
    function transfer(uint256 from, uint256 to, uint64 amount) external { vm.prank(actor(from)); ledger.transfer(actor(to), amount); }
}

contract Handled is Lists {
    Handler handler;

    function setUp() public { contracts.push(address(handler = new Handler())); }

    // expect: passed
    function invariant_ghost() public view { vm.assertEq(handler.ledger().total(), handler.minted()); }

    // expect: refuted
    function invariant_sum() public view {
        uint256 sum;
        for (uint256 i; i < 3; i++) sum += handler.ledger().balanceOf(handler.actor(i));
        vm.assertEq(sum, handler.minted());
    }

    /// forge-config: default.invariant.fail-on-revert = true
    // expect: refuted
    function invariant_strict() public pure {}
}

contract Lock {
    uint256 public stage;
    uint256 public stored;
    uint256 public spare;

    function first(uint256 x) external { if (x * 7919 + 5 == 7919 * 2718281828459045235 + 5) stage = 1; }
    function store(uint96 x) external { stored = x; }
    function second() external { if (stage == 1 && stored * 104729 + 11 == 104729 * 1618033988749 + 11) stage = 2; }
    function other(uint64 x) external { spare = x; }
}

contract Equations {
    Lock lock = new Lock();

    // expect: refuted
    function invariant_twoStages() public view { assert(lock.stage() != 2); }

    // expect: refuted
    function invariant_inTheInvariant() public view returns (bool) { return lock.spare() * 613 + 2 != 613 * 99887766554433 + 2; }
}

contract Switch {
    bool public isOn;
    address public last;

    function turnOn() external { isOn = true; }
    function touch() external { last = msg.sender; }
}

contract Excluded is Lists {
    Switch[3] switches = [new Switch(), new Switch(), new Switch()];
    Lock lock = new Lock();

    function setUp() public {
        notContracts.push(address(switches[0]));
        selectors.push(only(address(switches[1]), Switch.touch.selector));
        notSelectors.push(only(address(switches[2]), Switch.turnOn.selector));
        notArtifacts.push("Lock");
        senders = [address(1), address(0xa0), address(0xb0), address(0xc0)];
        notSenders.push(address(0xc0));
    }

    // expect: passed
    function invariant_off() public view { assert(!switches[0].isOn() && !switches[1].isOn() && !switches[2].isOn() && lock.stored() == 0); }

    // expect: passed
    function invariant_senders() public view { assert(uint160(switches[1].last()) <= 0xb0 && switches[1].last() != address(1)); }

    // expect: refuted
    function invariant_neverB() public view { assert(switches[2].last() != address(0xb0)); }
}

contract Proxy {
    address immutable code = address(new Switch());

    fallback(bytes calldata data) external returns (bytes memory output) { (, output) = code.delegatecall(data); }
}

contract Proxied is Lists {
    Switch proxy = Switch(address(new Proxy()));

    function setUp() public { interfaces.push().target = address(proxy); interfaces[0].artifacts.push("Switch"); }

    // expect: refuted
    function invariant_off() public view { assert(!proxy.isOn()); }
}

contract Factory {
    Switch public made;

    function make() external { require(address(made) == address(0)); made = new Switch(); }
}

contract Created {
    Factory factory = new Factory();

    // expect: refuted
    function invariant_off() public view { assert(address(factory.made()) == address(0) || !factory.made().isOn()); }
}

contract Clock is Base {
    uint256 count;

    function tick() external { vm.warp(block.timestamp + 1); }
    function pay() external { vm.deal(address(0xbeef), address(0xbeef).balance + 1); }
    function bump() external { count++; }
}

/// None of these reads storage with SLOAD, and each must be checked again all the same.
contract Readings is Base {
    Clock immutable clock = new Clock();

    // expect: refuted
    function invariant_time() public view { assert(block.timestamp != 4); }

    // expect: refuted
    function invariant_balance() public view { assert(address(0xbeef).balance != 3); }

    // expect: refuted
    function invariant_load() public view { assert(vm.load(address(clock), bytes32(uint256(8))) != bytes32(uint256(3))); }
}

contract Afterwards {
    Switch target = new Switch();

    // expect: refuted
    function invariant_nothing() public pure {}

    function afterInvariant() public view { require(!target.isOn()); }
}

contract AtOnce {
    // expect: refuted
    function invariant_false() public pure { assert(false); }

    // expect: unknown
    function invariant_noTargets() public pure {}
}

contract Wall {
    function hit() external { revert(); }
}

contract OnlyReverts {
    Wall wall = new Wall();

    // expect: unknown
    function invariant_untested() public pure {}
}

contract Parser is Base {
    uint256 public count;

    function bump() external { count++; }
    function parse() external { count += vm.parseTomlUint("{}", ".a"); }
}

contract Unsupported {
    Parser parser = new Parser();

    // expect: unknown
    function invariant_true() public pure {}

    // expect: refuted
    function invariant_few() public view { assert(parser.count() < 2); }
}

contract Asserting {
    function check(uint8 x) external { assert(x != 200); }
}

contract HandlerAssertion {
    Asserting target = new Asserting();

    // expect: refuted
    function invariant_nothing() public pure {}
}

contract Worded {
    function check(uint8 x) external { require(x < 128, "assertion failed: too large"); }
}

contract WordedAssertion {
    Worded target = new Worded();

    // expect: refuted
    function invariant_nothing() public pure {}
}

contract Careless is Base {
    function pranksTwice(bool twice) external { if (twice) { vm.prank(address(0xa0)); vm.prank(address(0xb0)); } }
}

contract MisuseIsARevert {
    Careless target = new Careless();

    // expect: passed
    function invariant_nothing() public pure {}
}
