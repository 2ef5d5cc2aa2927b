import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadSpecs } from '../../src/tasks/specs.ts';
import { readBehaviour } from '../../src/tools/read-behaviour.ts';
import { folderWith, kactJson, testFolder } from '../command.ts';

const FRAGMENTS = join(import.meta.dirname, 'fragments');
const resultOf = testFolder(test, FRAGMENTS);

test('internal functions are applied in their callers', () => {
  assert.equal(resultOf('Inner.net').applied, ['Inner.by-stack', 'Inner.override', 'Inner.pay']);
  assert.equal(resultOf('Inner.next').applied, ['Inner.narrow']);
  assert.equal(resultOf('Inner.tip').applied, ['Inner.pay']);
});

test('a counterexample shows the stack and why the code failed', () => {
  const { state, calls } = resultOf('Inner.full-stack').counterexample;
  assert.match(state.find(({ name }) => name === 'stack').value, /\(10[12]\d more\)$/);
  assert.is(calls[0].outcome, 'fails: stack overflow');
});

test('a fragment that cannot be found or read is a located error', async () => {
  const faults = {
    'interface unused(uint256 a) internal': /no code of its own/,
    'interface gap(uint8 a, uint8 b) internal':
      /no function takes these arguments; there are `Inner\.gap\(int256, int256\)` and `Base\.gap/,
    'interface gab(uint256 a) internal': /no function `gab`.*gap/,
    'interface fee(uint256 a) internal\nstack\n  a : WS => a : WS': /and then the return address/,
    'interface fee(uint256 a) internal\nstack\n  a : R : WS => R : a : Other': /ends in `WS` too/,
    'interface next(uint8 a)\nstack\n  WS': /only an `internal` function or a `lemma`/,
    'lemma\nstack\n  WS': /where this code starts and ends/,
    'lemma\npc\n  1 => 2\nstack\n  WS': /no instruction of Inner starts at 1/,
  };
  const text = Object.keys(faults)
    .map((body, i) => `behaviour b${i} of Inner\n${body}\n`)
    .join('');
  const { specs, context } = await loadSpecs(
    folderWith({ 'Inner.sol': readFileSync(join(FRAGMENTS, 'Inner.sol'), 'utf8'), 'a.act': text }),
    {},
  );
  Object.values(faults).forEach((message, i) =>
    assert.throws(
      () => readBehaviour(specs[i], context),
      (error) => message.test(error.message) && error.span,
    ),
  );
});

test('what the compiler does to a function never makes an act about another', async () => {
  const source = `pragma solidity ^0.8.20;
    library Same { function scale(uint x) internal pure returns (uint) { return x; } }
    library Half { function scale(uint x) internal pure returns (uint) { require(x != 3); return x / 2; } }
    contract C {
      modifier positive(uint x) { require(x > 0); _; }
      function guarded(uint x) internal pure positive(x) returns (uint) { return x; }
      function run(uint x) external pure returns (uint) { return Same.scale(x) ^ Half.scale(x) ^ Half.scale(guarded(x)); }
    }`;
  for (const { name, config, message } of [
    { name: 'scale', config: { optimizer: true }, message: /fits more than one function/ },
    { name: 'guarded', config: { viaIR: true }, message: /no code of its own/ },
  ]) {
    const spec = `behaviour b of C\ninterface ${name}(uint256 x) internal\nstack\n  x : Back : WS => Back : _ : WS\n`;
    const { specs, context } = await loadSpecs(
      folderWith({ 'C.sol': source, 'a.act': spec, 'kact.json': JSON.stringify(config) }),
      {},
    );
    assert.throws(() => readBehaviour(specs[0], context), message);
  }
});

test('a lemma act proves a loop by applying itself, but only after a step', () => {
  // From pc 4, N rounds add 2 each to the item under N. The call starts them from 0 and returns the sum.
  const code = '5f600435' + '5b8015601657' + '6001900390600201906004' + '56' + '5b505f5260205ff3';
  const loop = (name, sum) =>
    `behaviour ${name} of Twice\nlemma\npc\n  4 => 22\nstack\n  N : Sum : WS => 0 : ${sum} : WS\nif\n  Sum + 2 * N < 2 ^ 256\n`;
  const call =
    'behaviour twice of Twice\ninterface twice(uint256 n)\nif\n  n < 2 ^ 128\nreturns 2 * n\ncalls\n  loop\n';
  const abi = [
    {
      type: 'function',
      name: 'twice',
      inputs: [{ name: 'n', type: 'uint256' }],
      outputs: [{ name: '', type: 'uint256' }],
      stateMutability: 'payable',
    },
  ];
  const spec =
    loop('loop', 'Sum + 2 * N') +
    loop('wrong', 'Sum + N') +
    loop('anything', '_').replace('0 : _', '5 : _') +
    call;
  const { results } = kactJson(
    ['prove', '--jobs', '1'],
    folderWith({ 'Twice.bin-runtime': code, 'Twice.abi': JSON.stringify(abi), 'twice.act': spec }),
  );
  assert.equal(
    results.map(({ verdict }) => verdict),
    ['proved', 'refuted', 'refuted', 'proved'],
  );
  assert.equal(results[3].applied, ['Twice.loop']);
});

test.run();
