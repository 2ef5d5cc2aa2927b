// A behaviour covers every encoding of its arguments on which the call succeeds, and well-formed ones with any tail.
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { testFolder } from '../command.ts';

const resultOf = testFolder(test, join(import.meta.dirname, 'encodings'));
const calldataOf = (name) =>
  resultOf(name).counterexample.state.find((entry) => entry.name === 'calldata')?.value;

test('a counterexample shows calldata that is not canonical', () => {
  assert.ok(calldataOf('Modern.refuses-a-tail').length > 2 + 2 * 36);
  assert.ok(calldataOf('Old.short').length < 2 + 2 * 36);
  assert.is(calldataOf('Modern.late-check'), undefined);
});

test('a proof that fails only for odd encodings says how to leave them out', () => {
  assert.match(resultOf('Old.unbacked-length').reason, '#canonicalCalldata');
});

test('the limit on data is listed only for arguments that vary in size', () => {
  const listsIt = (name) => resultOf(name).restsOn.some(({ tag }) => tag === 'calldata');
  assert.equal(['Modern.narrow', 'Old.masked', 'Modern.hashed'].map(listsIt), [false, false, true]);
});

test.run();
