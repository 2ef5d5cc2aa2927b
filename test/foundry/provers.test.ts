// What Halmos, hevm and Kontrol count as a failure, and their options.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { refusal, workspace, write } from '../project/workspace.ts';
import { expectationsIn, resultsIn, tasksIn } from './run-tests.ts';

const TESTS = `interface Vm { function expectRevert(bytes calldata) external; function deal(address, uint256) external; function pauseGasMetering() external; function prank(address) external; }
contract Made { address public maker = msg.sender; }
contract Failures {
  Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
  function refuse(bool big) external pure { require(!big, "big"); }
  // expect: refuted
  function check_otherReason(bool big) public { if (big) vm.expectRevert("small"); this.refuse(big); }
  // expect: proved
  function check_sameReason(bool big) public { if (big) vm.expectRevert("big"); this.refuse(big); }
  // expect: refuted
  function check_ownRevert(bool big) public { if (big) vm.expectRevert("big"); require(!big, "big"); }
  // expect: refuted
  function test_coldAfterDeal() public {
    vm.deal(address(0xbeef), 1);
    uint256 before = gasleft();
    assert(address(0xbeef).balance == 1 && before - gasleft() > 2000);
  }
  // expect: proved
  function test_cheapAfterDeal() public {
    vm.deal(address(0xbeef), 1);
    uint256 before = gasleft();
    assert(address(0xbeef).balance == 1 && before - gasleft() < 3000);
  }
  // expect: unknown
  function test_countsWhilePaused() public { vm.pauseGasMetering(); uint256 before = gasleft(); assert(gasleft() < before); }
  // expect: proved
  function check_madeByAnyone(address maker) public { vm.prank(maker); assert(new Made().maker() == maker); }
  // expect: proved
  function check_noSignature(bytes32 digest, uint8 v, bytes32 r) public pure { assert(ecrecover(digest, v, r, 0) == address(0)); }
  // expect: refuted
  function check_someSignature(bytes32 digest, bytes32 r) public pure { assert(ecrecover(digest, 28, r, bytes32(uint256(1))) == address(0)); }
  // expect: proved
  function check_hashOfNothing(uint8 x) public pure { assert(keccak256(abi.encode(x)) != 0xc5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470); }
  // expect: refuted
  function prove_inWords(uint8 x) public pure { require(x != 9, "assertion failed: 9"); }
  // expect: proved
  function prove_otherWords(uint8 x) public pure { require(x != 9, "no assertion failed"); }
  // expect: proved
  function check_overflowIsARevert(uint8 x) public pure returns (uint8) { return x + 1; }
}
/// Sums. @custom:halmos --loop 3
///   --panic-error-codes=0x12,17
contract Annotated {
  // expect: refuted
  function check_overflow(uint8 x) public pure returns (uint8) { return x + 1; }
  /** @custom:halmos --panic-error-codes 0x32 --solver-timeout-assertion 0 -vv */
  // expect: proved
  function check_overridden(uint8 x) public pure returns (uint8) { return x + 1; }
  /// @custom:halmos --panic-error-codes '*'
  // expect: refuted
  function check_anyPanic(uint8 i) public pure returns (uint8) { return [1, 2][i]; }
  /// @custom:halmos --symbolic-storage
  // expect: unknown
  function check_otherOption() public pure {}
}
contract AnnotatedSetUp {
  /// @custom:halmos --symbolic-msg-sender
  function setUp() public {}
  // expect: unknown
  function test_any() public pure {}
}
contract Prepared {
  uint8 level;
  function setUp() public {}
  function setUpSymbolic(uint8 first, bool) public { level = first; }
  function setUpSymbolic(uint8) public {}
  // expect: refuted
  function check_level() public view { assert(level != 5); }
  // expect: proved
  function test_level() public view { assert(level == 0); }
}
contract Tables {
  uint8[] public fixtureSize = [1];
  // expect: unknown
  function table_size(uint8 size) public pure { assert(size != 1); }
  function tableEntry(uint8 index) public pure {}
  function verify_never() public pure { assert(false); }
}`;
const root = workspace({ 'foundry.toml': '[profile.default]\n', 'test/A.t.sol': TESTS });
const verdicts = async (only?, project = root) =>
  Object.fromEntries(
    Object.values(await resultsIn(project, only)).map(({ name, verdict }) => [name, verdict]),
  );

test('each test has the verdict written above it', async () =>
  assert.equal(await verdicts(), expectationsIn(TESTS)));

test('halmos.toml names panics and tests', async () => {
  write(root, {
    'halmos.toml': '[global]\npanic-error-codes = "0x11"\nfunction = "verify_"\nloop = 5\n',
  });
  assert.equal(await verdicts(['check_overflowIsARevert', 'check_overridden', 'verify_*']), {
    'Failures.check_overflowIsARevert': 'refuted',
    'Annotated.check_overridden': 'proved',
    'Tables.verify_never': 'refuted',
  });
});

test('bad panic codes are shown where they stand', async () => {
  write(root, { 'halmos.toml': '[global]\npanic-error-codes = "overflow"\n' });
  assert.match(await refusal(() => tasksIn(root)), /halmos\.toml:2:1.*list of panic codes/);
  write(root, { 'halmos.toml': '[global]\n' });
});

test('to Kontrol a revert is a failure, unless it is told to judge as hevm does', async () => {
  const under = async (settings) => {
    write(root, { 'kontrol.toml': `[prove.default]\n${settings}\n` });
    return (await verdicts(['prove_otherWords']))['Failures.prove_otherWords'];
  };
  assert.equal(
    [
      await under(''),
      await under('hevm = true'),
      await under('symbolic-caller = true'),
      await under('use_gas = true'),
      await under('use-gas = false\nsmt-timeout = 9'),
    ],
    ['refuted', 'proved', 'unknown', 'unknown', 'refuted'],
  );
});

const FOR_KONTROL = `interface Kevm {
  function expectStaticCall(address, bytes calldata) external;
  function expectRegularCall(address, uint256, bytes calldata) external;
  function setGas(uint256) external;
}
contract Kontrol {
  Kevm constant kevm = Kevm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
  struct Note { uint8 tag; bytes text; }
  function one() external pure returns (uint256) { return 1; }
  // expect: proved
  function test_staticCall() public { kevm.expectStaticCall(address(this), abi.encodeCall(this.one, ())); this.one(); }
  // expect: refuted
  function test_otherCall() public { kevm.expectRegularCall(address(this), 0, abi.encodeCall(this.one, ())); this.one(); }
  // expect: proved
  function test_setGas() public { kevm.setGas(30000); uint256 left = gasleft(); assert(29000 < left && left < 30000); }
  /// @custom:kontrol-array-length-equals notes: 3, grid: 2 5,
  /// @custom:kontrol-bytes-length-equals text: 40,
  // expect: proved
  function test_lengths(Note[] calldata notes, uint8[][] calldata grid) public pure { assert(notes[2].text.length == 40 && grid[1].length == 5); }
  /// @custom:kontrol-array-length-equals texts: 1,
  // expect: refuted
  function test_unnamedLength(bytes[] calldata texts) public pure { assert(texts[0].length == 1); }
}`;

test("Kontrol's cheatcodes and annotations", async () => {
  const project = workspace({
    'foundry.toml': '',
    'kontrol.toml': '',
    'test/K.t.sol': FOR_KONTROL,
  });
  assert.equal(await verdicts(undefined, project), expectationsIn(FOR_KONTROL));
});

test.run();
