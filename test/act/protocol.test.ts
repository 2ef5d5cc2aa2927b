import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseSpecs } from '../../src/lang/act/parse/parse-specs.ts';
import { loadSpecs, specTasks } from '../../src/tasks/specs.ts';
import { folderWith, kactJson, ROOT, testFolder } from '../command.ts';
import { callsOf, casesIn } from './protocol/results.ts';

const [sums, steps, ghosts, traps, conditions] = [
  'sums',
  'steps',
  'ghosts',
  'traps',
  'conditions',
].map((name) => testFolder(test, casesIn(name)));
const given = ({ state }, name) => state.find((entry) => entry.name.startsWith(name))?.value;

test('a counterexample to a property starts from a state that meets its invariants', () => {
  assert.is(given(steps('Locker.fee-is-tiny').counterexample, 'fee'), '100');
  const { state } = sums('Books.other-keys').counterexample;
  assert.is(
    String(state.filter(({ name }) => name.startsWith('isMember')).length),
    given({ state }, 'members'),
  );
});

test('an invariant is refuted by the shortest sequence from deployment', () => {
  assert.equal(callsOf(traps('Twins.only-one')), ['Twins.constructor', 'Twins.set', 'Twins.copy']);
  assert.equal(callsOf(traps('Start.in-time')), ['Start.constructor', 'wait 101']);
});

test('only the part that ends such a sequence is refuted', () => {
  const unproved = (name) =>
    traps(name).parts.flatMap((part) =>
      part.verdict === 'proved' ? [] : `${part.verdict} ${part.name}`,
    );
  assert.equal(unproved('Twins.only-one'), ['refuted copy(address,address)']);
  assert.equal(unproved('Start.in-time'), ['refuted outside']);
  assert.equal(unproved('Start.never-five'), ['unknown tick()']);
});

test('one that is only not inductive shows its step', () => {
  const { reason, step, counterexample } = traps('Start.never-five');
  assert.match(reason, 'not inductive: `tick()`');
  assert.equal(
    [given(step, 'count'), step.calls[0].call, counterexample],
    ['3', 'Start.tick()', undefined],
  );
  assert.match(traps('LongCalldata.untouched').step.calls[0].call, 'calldata: 0x');
});

test('a signature is replayed with a generated key', () => {
  const [first, second] = steps('Permits.signature-counts-once').counterexample.calls;
  assert.equal([second.call, second.outcome], [first.call, 'succeeds']);
});

test('results list the summaries and the conditions that they rest on', () => {
  assert.equal(ghosts('Till.paid-for').trustedSummaries, ['Till.pulls']);
  assert.equal(ghosts('Till.small-roots').trustedSummaries, ['Till.roots']);
  assert.equal(ghosts('Capped.low').trustedSummaries, []);
  assert.ok(
    conditions('Dial.mirrored').assumptions.includes('Dial.low assumes to <= 5 in calls of set.'),
  );
  assert.ok(
    ghosts('Till.still-paid-for').assumptions.includes('The summary Till.pulls is trusted.'),
  );
});

test('`--only` proves what is used too, and shows only what was asked for', () => {
  const { results } = kactJson([
    'prove',
    casesIn('traps'),
    '--only',
    'rests-on-a-falsehood',
    '--only',
    'a-is-zero',
    '--jobs',
    '1',
  ]);
  assert.equal(
    results.map(({ name, verdict }) => `${name} ${verdict}`),
    ['Pair.a-is-zero proved', 'Pair.rests-on-a-falsehood unknown'],
  );
  assert.match(results[1].reason, 'Pair.c-is-zero, which it uses, is not proved');
});

for (const library of ['openzeppelin', 'solmate', 'solady']) {
  test(`the supply of the ${library} token is the sum of its balances`, () => {
    const { results } = kactJson(['prove', `act-specs/${library}-erc20/supply.act`, '--jobs', '1']);
    assert.equal(
      results.map(({ verdict }) => verdict),
      ['proved'],
    );
  });
}

testFolder(test, join(ROOT, 'examples/pool'));

const CONTRACT = `pragma solidity ^0.8.20;
contract Other { uint public z; }
contract C { uint public x; mapping(address => uint) public m; function f(uint a) external returns (uint) { return x = a; } uint staked; function stake() external {} }`;
const INVARIANT = 'invariant i of C\nholds\n    x == 0\n';
const STEPS = 'property p of C\nsteps\n    ';

for (const [text, message] of [
  [`${INVARIANT}using\n    j`, 'there is no invariant or summary C.j'],
  [`${INVARIANT}using\n    p\n${STEPS}assert true`, 'C.p is a property'],
  [
    `${INVARIANT}using\n    Other.o\ninvariant o of Other\nholds\n    z == 0`,
    'declare an account that holds it',
  ],
  [
    `${INVARIANT}using\n    j\ninvariant j of C\nfor all\n    T : address Other\nholds\n    T.z == 0`,
    'speaks of the account `T`',
  ],
  [
    `${INVARIANT}for all\n    who : address\nassuming\n    who =/= 0`,
    'an assumption cannot speak of `who`',
  ],
  [`${INVARIANT}assuming g(a)\n    a > 0`, 'C has no function `g`'],
  [`${INVARIANT}    old(x) == x`, '`old` has a meaning only'],
  [`${INVARIANT}    f(1) == 1`, '`f` is not a view function'],
  [`${INVARIANT}    CALLER_ID == 1`, 'unknown name `CALLER_ID`'],
  [`${INVARIANT}    stakd == 1`, 'unknown name `stakd`. Did you mean `staked`?'],
  [`${INVARIANT}    stakd() == 1`, 'unknown function `stakd`. Did you mean `stake`?'],
  [`${INVARIANT}    x.z() == 1`, 'unknown function `x.z`. To call another contract, declare it'],
  [`${INVARIANT}    g[1] == 0\nghost g of C`, 'the ghost `g` takes 0 keys'],
  [`${INVARIANT}    g == 0\nghost g of C\non change m\n    g := 1`, 'can watch a stored value'],
  [`${INVARIANT}    g == 0\nghost g of C\non change x\n    x := 1`, 'only `g` can be updated here'],
  [`${INVARIANT}using\n    s\nsummary s of C\nreturns 1`, 'needs the header `trusted`'],
  [`${STEPS}call f(1)`, 'this property claims nothing'],
  [`${STEPS}a, b := must f(1)`, '`f` returns one value'],
  [`${STEPS}must f(1, 2)`, 'no function of C takes these arguments'],
  [`${STEPS}call f(1)\n    assert y == 1`, 'unknown name `y`'],
  [`${STEPS}assert at(s, x) == 1`, 'there is no snapshot `s`'],
  [`${STEPS}must T.f(1)`, 'say which code `T` holds'],
  [`${STEPS}TIME := 1\n    assert true`, '`TIME` already has a meaning'],
]) {
  test(`refuses before proving: ${message}`, async () => {
    suite ??= await loadSpecs(folderWith({ 'C.sol': CONTRACT, 'c.act': INVARIANT }), {});
    const specs = parseSpecs({ path: 'c.act', text }, { cache: false });
    assert.throws(
      () => specTasks({ ...suite, specs }, () => true).forEach((task) => task.check?.()),
      (error) => error.span && error.message.includes(message),
    );
  });
}
let suite;

test.run();
