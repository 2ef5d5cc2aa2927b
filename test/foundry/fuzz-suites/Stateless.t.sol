// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base} from "./Base.sol";

contract Stateless is Base {
    enum Colour { Red, Green, Blue }
    struct Order { Colour colour; uint8 size; int64 price; }

    function fixtureCode() public pure returns (uint256[] memory codes) {
        codes = new uint256[](1);
        codes[0] = uint256(keccak256(abi.encode(uint256(7))));
    }

    // expect: passed
    function test_sum(uint128 a, uint128 b) public pure { vm.assertEq(uint256(a) + b, uint256(b) + a); }

    // expect: passed
    function test_noArguments() public pure { assert(true); }

    // expect: refuted
    function test_threshold(uint256 x) public pure { assert(x < 123456789); }

    // expect: refuted
    function test_negative(int32 x) public pure { require(x > -1000); }

    // expect: refuted
    function test_equation(uint128 x) public pure { assert(uint256(x) * 7919 + 5 != 7919 * 31415926535897932384 + 5); }

    // expect: refuted
    function test_twoEquations(uint64 x, uint64 y) public pure {
        if (uint256(x) * 31 + 7 == 31 * 987654321987 + 7) vm.assertEq(uint256(y) * 3 == uint256(x) + 123456 ? 1 : 0, 0);
    }

    // expect: refuted
    function test_square(uint64 x) public pure { assert(uint256(x) * x + x != 123456789 * 123456790); }

    // expect: refuted
    function test_system(uint64 x, uint64 y) public pure {
        if (uint256(x) * 3 + uint256(y) * 5 == 3 * 1122334455 + 5 * 9988776655) assert(uint256(x) * 7 + y != 7 * 1122334455 + 9988776655);
    }

    // expect: refuted
    function test_window(uint128 x) public pure { if (uint256(x) * 7919 > 1e30) assert(uint256(x) * 7919 > 1e30 + 9000); }

    // expect: refuted
    function test_narrowAssumption(uint96 x, uint8 y) public pure {
        vm.assume(uint256(x) * 13 + 1 == 13 * 555444333222111 + 1);
        assert(y < 100);
    }

    // expect: refuted
    function test_dynamic(uint16[] memory xs, bytes memory data) public pure { assert(xs.length < 2 || xs[1] < 300 || data.length < 3); }

    // expect: passed
    function test_enums(Order[] memory orders, Colour colour) public pure { assert(uint8(colour) < 3 && orders.length < 1000); }

    // expect: refuted
    function test_fixture(uint256 code) public pure { assert(keccak256(abi.encode(code)) != keccak256(abi.encode(fixtureCode()[0]))); }

    // expect: refuted
    function test_madeUp(bool) public { assert(vm.randomUint(104, 106) != 105); }

    // expect: passed
    function test_madeUpInRange(bool) public { uint256 x = vm.randomUint(100, 110); assert(x >= 100 && x <= 110); }

    // expect: passed
    function testFail_always(uint256) public pure { revert(); }

    /// forge-config: default.fuzz.max-test-rejects = 300
    // expect: unknown
    function test_allRejected(uint256 x) public pure { vm.assume(uint256(keccak256(abi.encode(x))) == 1 << 200); }

    // expect: unknown
    function test_unsupported(uint256 x) public pure { if (x % 2 == 1) vm.parseTomlUint("{}", ".a"); }

    /// forge-config: default.fuzz.fail_on_revert = false
    // expect: unknown
    function test_alwaysReverts(uint256) public pure { revert(); }
}

contract BrokenSetUp {
    function setUp() public pure { revert("no"); }

    // expect: refuted
    function test_anything(uint256) public pure {}
}
