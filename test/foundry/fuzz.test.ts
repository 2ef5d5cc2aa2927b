import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { campaignLines } from '../../src/report/campaign.ts';
import { shapeOf } from '../../src/tools/fuzz/samples.ts';
import { refusal, workspace } from '../project/workspace.ts';
import { fuzzed, loadFuzzed } from './run-fuzz.ts';
import { assertVerdictsAsWritten } from './run-tests.ts';

const SUITES = join(import.meta.dirname, 'fuzz-suites');
const SMALL = { seed: '1', runs: 32, depth: 20 };
const loaded = await loadFuzzed(SUITES);
const results = fuzzed(loaded, SMALL);
const callsOf = (name) => results[name].counterexample.calls.map(({ call }) => call);

test('each test has the verdict written above it, and nothing else is a test', () => {
  assertVerdictsAsWritten(results, SUITES, ['Stateless.t.sol', 'Invariants.t.sol']);
});

test('the solver finds a sender that lies in storage, unless the suite rules it out', async () => {
  const suite = (name, more) => `contract ${name} {
    Door door = new Door(address(uint160(block.timestamp * 7919 + 12345)));
    function invariant_shut() public view { assert(!door.isOpen()); }
    ${more}
  }`;
  const listing = (name, sender) =>
    `function ${name}() public pure returns (address[] memory all) { all = new address[](1); all[0] = address(${sender}); }`;
  const doors = await loadFuzzed(
    workspace({
      'foundry.toml': '[invariant]\ndictionary_weight = 0',
      'test/Doors.t.sol': `contract Door {
        address keeper; bool public isOpen;
        constructor(address first) { keeper = first; }
        function open() external { require(msg.sender == keeper); isOpen = true; }
        function knock() external {}
      }
      ${suite('Anyone', '')}
      ${suite('Excluded', listing('excludeSenders', 20264))}
      ${suite('Listed', listing('targetSenders', 4096))}`,
    }),
  );
  const found = fuzzed(doors, SMALL);
  assert.equal(
    ['Anyone', 'Excluded', 'Listed'].map((name) => found[`${name}.invariant_shut`].verdict),
    ['refuted', 'passed', 'passed'],
  );
});

test('arguments are shrunk to the edge of the fault', () => {
  assert.equal(callsOf('Stateless.test_threshold'), ['Stateless.test_threshold(x: 123456789)']);
  assert.equal(callsOf('Stateless.test_negative'), ['Stateless.test_negative(x: -1000)']);
  assert.match(callsOf('Stateless.test_dynamic')[0], /xs: \[0, 300], data: 0x\w{6}\)/);
});

test('a sequence keeps only the calls that it needs', () => {
  assert.match(
    callsOf('Handled.invariant_sum').join(' '),
    /^Handler.mint\(who: \d, amount: 1\) Handler.transfer\(from: (\d), to: \1, amount: 1\) Handled/,
  );
  assert.equal(callsOf('Afterwards.invariant_nothing'), [
    'Switch.turnOn()',
    'Afterwards.afterInvariant()',
  ]);
  assert.is(
    results['Excluded.invariant_neverB'].counterexample.calls[0].sender,
    `0x${'b0'.padStart(40, '0')}`,
  );
});

test('equations are solved across calls, and chance alone does not solve them', () => {
  assert.equal(callsOf('Equations.invariant_twoStages').slice(0, -1).sort(), [
    'Lock.first(x: 2718281828459045235)',
    'Lock.second()',
    'Lock.store(x: 1618033988749)',
  ]);
  assert.equal(
    Object.values(fuzzed(loaded, { ...SMALL, solver: false }, ['Equations.*'])).map(
      ({ verdict }) => verdict,
    ),
    ['passed', 'passed'],
  );
});

test('a campaign that did not test all that it should says why', () => {
  assert.match(results['OnlyReverts.invariant_untested'].reason, 'every call reverted');
  assert.match(results['AtOnce.invariant_noTargets'].reason, 'no function to call');
  assert.match(
    results['Unsupported.invariant_true'].reason,
    'parseTomlUint(string,string) is not supported',
  );
  assert.match(results['Stateless.test_allRejected'].reason, 'rejected more than 300 inputs');
  const [cutShort] = Object.values(fuzzed(loaded, { runs: 1e8 }, ['test_sum'], 0.1));
  assert.is(cutShort.verdict, 'unknown');
  assert.match(cutShort.reason, 'the time limit was reached after');
});

test('a seed gives the same runs whichever tests are asked for, and another seed gives others', () => {
  const again = (seed) =>
    fuzzed(loaded, { ...SMALL, seed }, ['invariant_ghost'])['Handled.invariant_ghost'].campaign
      .actions;
  assert.equal(again('1'), results['Handled.invariant_ghost'].campaign.actions);
  assert.not.equal(again('2'), again('1'));
});

test('the table counts calls and reverts for each action', () => {
  assert.equal(campaignLines(results['OnlyReverts.invariant_untested']), [
    '32 runs, 640 calls, --seed 1',
    'action    calls  reverts  discards',
    'Wall.hit    640      640         0',
  ]);
});

const CONFIGURED = `pragma solidity ^0.8.20;\r
contract Clock { uint256 public first; function note() external { if (first == 0) first = block.timestamp; } }\r
/// forge-config: default.fuzz.runs = 5\r
contract Timed {\r
  Clock clock = new Clock();\r
  function invariant_plain() public view {}\r
  // Déjà vu.\r
  /// forge-config: default.invariant.max-time-delay = 100\r
  /// forge-config: other.invariant.runs = 0\r
  function invariant_soon() public view { assert(clock.first() == 0 || block.timestamp < clock.first() + 150); }\r
  function test_contract(uint256) public {}\r
  /** forge-config: default.fuzz.runs = 7 */\r
  function test_own(uint256) public {}\r
}`;

test('settings come from foundry.toml, and then from comments on the contract and on the function', async () => {
  const root = workspace({
    'foundry.toml':
      '[fuzz]\nseed = "0x10"\nruns = 3\n[profile.default.invariant]\nruns = 4\ndepth = 9\n',
    'test/Timed.t.sol': CONFIGURED,
  });
  const own = fuzzed(await loadFuzzed(root), {});
  assert.equal(
    ['invariant_plain', 'test_contract', 'test_own'].map(
      (name) => campaignLines(own[`Timed.${name}`])[0],
    ),
    ['4 runs, 36 calls, --seed 16', '5 runs, --seed 16', '7 runs, --seed 16'],
  );
  assert.match(
    own['Timed.invariant_soon'].counterexample.calls[1].call,
    /^Clock.note\(\), \d+ seconds and 0 blocks later$/,
  );
});

test('a wrong setting is refused where it stands', async () => {
  const root = workspace({
    'A.t.sol':
      'pragma solidity ^0.8.20;\ncontract A {\n  /// forge-config: default.fuzz.runs = many\n  function test(uint256) public {}\n}',
  });
  assert.match(
    await refusal(async () => fuzzed(await loadFuzzed(root), {})),
    /A\.t\.sol:3:7: error: .*whole number/,
  );
});

test('an empty array has another shape than one with an item', () =>
  assert.is.not(shapeOf([[], 1n]), shapeOf([[1n], 1n])));

test.run();
