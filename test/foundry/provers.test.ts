// What Halmos, hevm and Kontrol count as a failure, and their options.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { refusal, workspace, write } from '../project/workspace.ts';
import { expectationsIn, resultsIn, tasksIn } from './run-tests.ts';

const TESTS = `interface Vm { function expectRevert(bytes calldata) external; }
contract Failures {
  Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
  // expect: refuted
  function check_otherReason(bool big) public { if (big) vm.expectRevert("small"); require(!big, "big"); }
  // expect: proved
  function check_sameReason(bool big) public { if (big) vm.expectRevert("big"); require(!big, "big"); }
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
  function setUpSymbolic(uint8 first) public { level = first; }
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
const verdicts = async (only?) =>
  Object.fromEntries(
    Object.values(await resultsIn(root, only)).map(({ name, verdict }) => [name, verdict]),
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

test.run();
