import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadSpecs } from '../../src/tasks/specs.ts';
import { readBehaviour } from '../../src/tools/read-behaviour.ts';
import { folderWith, kactJson, testFolder } from '../command.ts';

const read = (file) => readFileSync(join(import.meta.dirname, file), 'utf8');
const resultOf = testFolder(test, join(import.meta.dirname, 'loops'));
testFolder(test, join(import.meta.dirname, 'copies'));

/** The verdicts of some specs under other settings of the compiler. */
function verdictsWith(settings, files, names) {
  const folder = folderWith({ ...files, 'kact.json': JSON.stringify(settings) });
  return kactJson(
    ['prove', '--jobs', '1', ...names.flatMap((name) => ['--only', name])],
    folder,
  ).results.map(({ verdict }) => verdict);
}

const LOOPS = { 'Loops.sol': read('loops/Loops.sol'), 'loops.act': read('loops/loops.act') };

test('an open goal says which line failed, and when', () => {
  assert.match(resultOf('Loops.not-at-first').reason, '`i > 0` holds when the loop begins');
  assert.match(
    resultOf('Loops.no-progress').reason,
    '`0 - i` is not negative and goes down in each round',
  );
});

test('variables are found in optimised code', () => {
  assert.equal(verdictsWith({ optimizer: true }, LOOPS, ['grid', 'both', 'fill', 'halve']), [
    'proved',
    'proved',
    'proved',
    'proved',
  ]);
});

test('variables are found in code of solc 0.4 and 0.5', () => {
  const source = `pragma solidity >=0.4.24;
    contract Old {
      modifier small(uint256 n) { uint256 most = 2 ** 64; require(n < most); _; }
      function twice(uint256 n) public pure small(n) returns (uint256 sum) { for (uint256 i = 0; i < n; i++) { uint256 step = 2; sum += step; } }
      function drain(uint256 n) public pure returns (uint256 left) { assembly { for { left := n } left { left := div(left, 2) } {} } }
    }`;
  const spec = `behaviour twice of Old\ninterface twice(uint256 n)\niff\n  VCallValue == 0\n  n < 2 ^ 64\nreturns 2 * n\nloop twice\n  i <= n\n  sum == 2 * i\n  decreases n - i
behaviour drain of Old\ninterface drain(uint256 n)\niff\n  VCallValue == 0\nreturns 0\nloop drain\n  decreases left\n`;
  for (const solc of ['0.4.24', '0.5.16'])
    assert.equal(
      verdictsWith({ solc, optimizer: true }, { 'Old.sol': source, 'old.act': spec }, []),
      ['proved', 'proved'],
      solc,
    );
});

test('a loop that the conditions bound is unrolled in full, up to the limit', () => {
  const spec = (name, bound) =>
    `behaviour ${name} of Loops\ninterface triangle(uint256 n, uint128 x)\nif\n  ${bound}\niff\n  VCallValue == 0\nreturns n * x + n * (n - 1) / 2\n`;
  const elements =
    'behaviour elements of Loops\ninterface sum(uint256[] xs)\nif\n  xs.length == 200\n  forall(j < xs.length, xs[j] < 2 ^ 128)\n' +
    'iff\n  VCallValue == 0\nreturns sum(j < xs.length, xs[j])\n';
  const files = {
    ...LOOPS,
    'loops.act':
      spec('exact', 'n == 4000') +
      spec('within', 'n <= 300') +
      spec('beyond', 'n <= 5000') +
      elements,
  };
  assert.equal(verdictsWith({}, files, []), ['proved', 'proved', 'bounded', 'proved']);
});

async function expectErrors(settings, faults) {
  const text = Object.keys(faults)
    .map((section, i) => `behaviour b${i} of Loops\ninterface spin(uint256 n)\n${section}\n`)
    .join('');
  const { specs, context } = await loadSpecs(
    folderWith({ ...LOOPS, 'loops.act': text, 'kact.json': JSON.stringify(settings) }),
    {},
  );
  Object.values(faults).forEach((message, i) =>
    assert.throws(
      () => readBehaviour(specs[i], context),
      (error) => message.test(error.message) && error.span,
    ),
  );
}

test('a loop or a variable that cannot be found is a located error', async () => {
  await expectErrors(
    {},
    {
      'loop grid': /say which loop is meant: `loop grid 1` \(.*Loops\.sol:\d+:9\) or `loop grid 2`/,
      'loop grid 3': /say which loop is meant/,
      'loop gird': /no function `gird`.*grid/,
      'loop both': /has no loop/,
      'loop grid 1\n  j == 0': /unknown name `j`/,
      'loop spin\nloop spin 1': /already has a section/,
    },
  );
  await expectErrors(
    { viaIR: true, optimizer: true },
    { 'loop sum\n  i == 0': /`i` cannot be located on the stack: Loops was built via IR/ },
  );
});

test.run();
