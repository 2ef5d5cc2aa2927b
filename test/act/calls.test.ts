import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact, kactJson, testFolder } from '../command.ts';

const CALLS = join(import.meta.dirname, 'calls');
const read = (file) => readFileSync(join(CALLS, file), 'utf8');
const resultOf = testFolder(test, CALLS);

test('calls changes no verdict', () => {
  const inlined = folderWith({
    'Shop.sol': read('Shop.sol'),
    'shop.act': read('shop.act').replaceAll(/^calls\n.*\n/gm, ''),
  });
  const { results } = kactJson(['prove', inlined, '--jobs', '1']);
  assert.ok(results.length > 30);
  for (const { name, verdict, applied } of results)
    assert.equal([name, verdict, applied], [name, resultOf(name).verdict, undefined]);
});

test('a proof lists the acts that it applied', () => {
  const expected = { add: 'Till.add', half: 'Till.half', pay: 'Till.deposit', relay: 'Till.relay' };
  for (const [name, callee] of Object.entries(expected))
    assert.equal(resultOf(`Shop.${name}`).applied, [callee]);
});

test('an act that is too weak, unproved or beyond its premises is not applied', () => {
  const names = [
    'add-logs',
    'add-within-gas',
    'add-reason',
    'half-by-weak-act',
    'half-by-false-act',
    'half-past-premise',
    'static',
    'little-gas',
    'delegated',
  ];
  for (const name of names) assert.is(resultOf(`Shop.${name}`).applied, undefined, name);
});

const SOURCE = `pragma solidity ^0.8.0;
contract C {
  function settle(uint256 n) internal pure returns (uint256) { while (n > 1) n = n % 2 == 0 ? n / 2 : n - 1; return keccak256(abi.encode(n)) == keccak256(abi.encode(0)) ? 0 : 1; }
  function run(uint256 n) external pure returns (uint256) { return settle(n); }
}`;
const SETTLE =
  'behaviour settle of C\ninterface settle(uint256 n) internal\nreturns N\nsuch that\n  N <= 1\nloop settle\n';
const RUN =
  'behaviour run of C\ninterface run(uint256 n)\niff\n  VCallValue == 0\nreturns N\nsuch that\n  N < 2\ncalls\n  settle\n';

test('a callee in another file is proved first, and its assumptions are inherited', () => {
  const folder = folderWith({ 'C.sol': SOURCE, 'settle.act': SETTLE, 'run.act': RUN });
  const { results } = kactJson(['prove', 'run.act'], folder);
  assert.equal(
    results.map(({ name, verdict, applied }) => [name, verdict, applied]),
    [['C.run', 'proved', ['C.settle']]],
  );
  assert.ok(results[0].assumptions.some((assumption) => assumption.includes('Keccak')));
});

test('unknown names and cycles are located errors', () => {
  const errorOf = (spec) => {
    const { status, stderr } = kact(['prove'], folderWith({ 'C.sol': SOURCE, 'c.act': spec }));
    assert.is(status, 2);
    return stderr;
  };
  assert.match(
    errorOf(RUN.replace('  settle', '  setle') + SETTLE),
    /c\.act:9:3: error: there is no behaviour C\.setle\..*C\.settle/,
  );
  assert.match(
    errorOf(`${RUN}${SETTLE}calls\n  run\n`),
    /c\.act:17:3: error: these behaviours need each other: C\.run calls C\.settle calls C\.run/,
  );
});

test.run();
