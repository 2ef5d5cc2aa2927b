// What a caller, a deployer or the chain can choose, and no spec has to mention. Most false specs have a true twin.
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { testFolder } from '../command.ts';

const [gas, senders, transactions, , arrays] = [
  'gas',
  'senders',
  'transactions',
  'paris',
  'arrays',
].map((name) => testFolder(test, join(import.meta.dirname, 'circumstances', name)));
const lastCall = ({ counterexample }) => counterexample.calls.at(-1);
const tagsOf = ({ restsOn }) => restsOn.map(({ tag }) => tag);

test('a counterexample says what gas, depth or warm slots its call needs', () => {
  assert.ok(Number(lastCall(gas('Clerk.never-misses')).gas) < 1_000_000);
  assert.is(lastCall(gas('Tipper.never-refused')).depth, '1024');
  assert.ok(
    lastCall(gas('Thrifty.too-dear-to-read')).warm.some((slot) => slot.startsWith('slot 0x1 of')),
  );
});

test('only a claim that a call succeeds rests on its gas and depth', () => {
  const restsOnGas = (name) => tagsOf(gas(name)).filter((tag) => tag === 'gas' || tag === 'depth');
  assert.equal(restsOnGas('Clerk.files-once'), []);
  assert.equal(restsOnGas('Forgiving.always-fails'), []);
  assert.equal(restsOnGas('Forgiving.succeeds-given-gas').sort(), ['depth', 'gas']);
});

test('a contract is the sender or deployer of a counterexample only through a call of its own', () => {
  const namesIn = (name) =>
    senders(name).counterexample.calls.map(({ call }) => call.replace(/\(.*/, ''));
  assert.equal(namesIn('Gate.opener-never-opens'), ['K.act', 'Gate.open']);
  assert.equal(namesIn('Stall.greedy'), ['M.constructor', 'M.let_']);
});

test('a counterexample tells of a shared transaction, forced ether and a new chain id', () => {
  const story = (name) => JSON.stringify(transactions(name).counterexample);
  assert.match(story('Forgetful.credit-lapses'), 'the transaction goes on');
  assert.match(story('Scales.never-tampered'), /forces \d+ wei/);
  assert.match(story('Native.stays-at-home'), 'the chain id becomes');
});

test('a proof that needs short arrays names the function that may make one long', () => {
  assert.match(
    arrays('Doubling.marks-keep-the-seal').reason,
    /arrays of Doubling stay short: in `grow\(\)`/,
  );
  assert.ok(tagsOf(arrays('Batched.marks-keep-the-seal')).includes('writes'));
});

test.run();
