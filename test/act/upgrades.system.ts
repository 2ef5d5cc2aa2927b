// Equivalence where the second contract takes over the first's storage.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact, kactJson, testFolder } from '../command.ts';

const folder = join(import.meta.dirname, 'upgrades');
const resultOf = testFolder(test, folder);

test('variables that were matched by name and have moved are named', () => {
  assert.equal(resultOf('Store.reordered').comparison.moved, ['sold', 'limit']);
});

test('--upgrade needs no proxy', () => {
  const [result] = kactJson(['equiv', 'Store', 'Reordered', '--upgrade'], folder).results;
  assert.equal([result.verdict, result.comparison.storage], ['refuted', 'in place']);
});

test('only a difference from the very same storage refutes an upgrade', () => {
  const root = folderWith({
    'A.sol': `contract Named { uint x; function get() external view returns (uint) { return x; } }
    contract Retyped { bytes32 y; function get() external view returns (uint) { return uint(y); } }
    contract Halved { uint128 y; function get() external view returns (uint) { return y; } }`,
  });
  const verdictOf = (name) =>
    kactJson(['equiv', 'Named', name, '--upgrade'], root).results[0].verdict;
  assert.equal(['Retyped', 'Halved'].map(verdictOf), ['unknown', 'refuted']);
});

test('what an upgrade cannot mean is bad input', () => {
  const root = folderWith({
    'Versions.sol': readFileSync(join(folder, 'Versions.sol'), 'utf8'),
    'kact.json': JSON.stringify({
      contracts: {
        Old: 'Store behind Forwarder',
        New: 'Grown behind Forwarder',
        Odd: 'Grown behind Pausable',
      },
    }),
    'a.act': `equivalence sound of Old and New
equivalence mixed of Old and Grown
equivalence moved of Old and Odd
equivalence made of Old and New
interface constructor(address)
invariant fresh of New
holds
    lastId >= 0
equivalence hopeful of Old and New
using
    New.fresh
`,
  });
  const { status, stderr } = kact(['prove', '--only', 'Old.*', '--jobs', '1'], root);
  assert.is(status, 2);
  for (const fault of [/both without it/, /keeps its proxy/, /no constructor/, /need not hold/])
    assert.match(stderr, fault);
});

test.run();
