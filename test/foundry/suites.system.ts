import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { CHEATS } from '../../rewrite-rules/cheatcodes/dispatch.ts';
import { overloadsOf } from '../../rewrite-rules/cheatcodes/signatures.ts';
import { assertVerdictsAsWritten, resultsIn } from './run-tests.ts';

const SUITES = join(import.meta.dirname, 'suites');
const results = await resultsIn(SUITES);
const failureOf = (name) => results[name].counterexample.failure;

test('each test has the verdict written above it, and nothing else is a test', () => {
  assertVerdictsAsWritten(results, SUITES, ['Forge.t.sol', 'Symbolic.t.sol']);
});

test('no two rows of the tables have one selector', () => {
  const selectors = CHEATS.flatMap((row) => [...overloadsOf(row).keys()]);
  assert.is(new Set(selectors).size, selectors.length);
});

test('a counterexample names the arguments and the line that fails', () => {
  assert.is(
    results['Rules.prove_innerAssertion'].counterexample.calls[0].call,
    'Rules.prove_innerAssertion(x: 97763)',
  );
  assert.match(failureOf('Rules.prove_innerAssertion').source.lineText, 'function insist');
  assert.is(failureOf('Forge.test_revertFails').actual, 'the call reverts with TooLarge(101)');
  assert.match(
    failureOf('Forge.test_assertionFails').actual,
    /^left = 2\d\d, right = 200, message = "too large"$/,
  );
  assert.equal(
    [
      failureOf('Forge.test_expectEmitDangles').statement,
      failureOf('Forge.test_expectEmitDangles').actual,
    ],
    ['the expected event is emitted', undefined],
  );
  assert.match(failureOf('Forge.test_failedSlot').source.lineText, 'test_failedSlot');
});

test('a counterexample shows what cheatcodes made up', () => {
  assert.equal(results['BranchingSetUp.check_large'].counterexample.state, [
    { name: 'amount', value: '900' },
  ]);
  assert.ok(
    results['Rules.check_symbolicStorage'].counterexample.state.some(
      ({ name, value }) => /^Box\(0x\w+\)\.credit\[0x\w+]$/.test(name) && value === '77',
    ),
  );
});

test('a cheatcode that cannot be run is named', () => {
  assert.is(
    results['Rules.check_unsupported'].reason,
    'the cheatcode parseTomlUint(string,string) is not supported: kact reads no TOML and no JSON by a type, and writes neither',
  );
  assert.is(
    results['Rules.check_refused'].reason,
    'the cheatcode ffi(string[]) is refused: it starts a process or waits for the user',
  );
});

test('a result lists the values that were fixed, and what it assumed', () => {
  assert.ok(
    results['Forge.test_assume'].environment.some(
      ({ name, value }) => name === 'block.chainid' && value === '31337',
    ),
  );
  assert.ok(
    results['Forge.test_text'].assumptions.some((assumption) =>
      assumption.includes('environment variable'),
    ),
  );
});

test.run();
