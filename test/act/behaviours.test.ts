// Each spec under cases/ has the verdict that its `// expect:` line gives.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { testFolder } from '../command.ts';

const CASES = join(import.meta.dirname, 'cases');
const results = Object.fromEntries(
  readdirSync(CASES).map((name) => [name, testFolder(test, join(CASES, name))]),
);

test('an unlisted write is shown by name, with the line that makes it', () => {
  const { failure } = results.storage('Layout.packed-neighbour').counterexample;
  assert.equal([failure.expected, failure.actual], ['open = false', 'open = true']);
  assert.match(failure.source.lineText, 'function setLevelAndOpen');
});

test('a counterexample makes keys coincide where that is what breaks the spec', () => {
  const {
    calls: [{ call }],
  } = results.storage('Layout.keys-may-coincide').counterexample;
  const [, from, to] = call.match(/from: (\w+), to: (\w+)/);
  assert.is(from, to);
});

test('a possible division by zero is located', () => {
  const {
    reason,
    open: [{ location }],
  } = results.storage('Layout.may-divide-by-zero');
  assert.is(reason, '`a / b` may divide by zero');
  assert.is(location.lineText, 'returns a / b');
});

test('assumptions are listed only where they were used', () => {
  const has = (result, word) => result.assumptions.some((assumption) => assumption.includes(word));
  const [plain, hashed] = ['signed-field', 'nested-struct'].map((name) =>
    results.storage(`Layout.${name}`),
  );
  assert.equal(
    [has(plain, 'Keccak'), has(hashed, 'Keccak'), has(hashed, 'depth')],
    [false, true, false],
  );
  assert.not(has(results['calls-out']('Caller.enough-gas'), 'enough gas'));
  assert.ok(has(results['calls-out']('Caller.pay'), 'ether'));
});

test('the unknown callee of a counterexample is built, and calls back', () => {
  const { callees } = results['calls-out']('Caller.unknown-code-is-not-harmless').counterexample;
  assert.match(callees.join(), / calls 0x/);
});

test.run();
