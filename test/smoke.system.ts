// Starts each process and thread that kact has. CI runs this on every major version of Node that is supported.
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { expectedVerdicts, folderWith, kact, ROOT } from './command.ts';

// The provers' own output then reaches ours, with any complaint of Node's about a flag.
process.env.KACT_DEBUG = '1';
process.env.KACT_CACHE_DIR = folderWith({});

function verdictsOf(...args) {
  const { stdout, stderr } = kact([...args, '--json', '--jobs', '1']);
  assert.is(stderr, '');
  return Object.fromEntries(JSON.parse(stdout).results.map(({ name, verdict }) => [name, verdict]));
}

test(`the batch overflow is found on Node ${process.version}`, () => {
  const folder = join(ROOT, 'examples/batch-overflow');
  const expected = [...expectedVerdicts(folder)].map(([name, [verdict]]) => [name, verdict]);
  assert.equal(verdictsOf('prove', folder), Object.fromEntries(expected));
});

test('Foundry tests are proved and refuted, one of them by Z3', () => {
  const folder = folderWith({
    'foundry.toml': '',
    'test/Squares.t.sol': `pragma solidity ^0.8.0;
      contract SquaresTest {
        function test_bound(uint64 x, uint64 y) public pure { unchecked { assert(uint(x) * x + uint(y) * y >= 2 * uint(x) * y); } }
        function test_false(uint64 x) public pure { assert(x != 77); }
      }`,
  });
  assert.equal(verdictsOf('test', folder), {
    'SquaresTest.test_bound': 'proved',
    'SquaresTest.test_false': 'refuted',
  });
});

test.run();
