import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact, kactJson, ROOT } from '../command.ts';
import { eventually } from '../processes.ts';

const example = (...names) =>
  Object.fromEntries(
    names.map((name) => [name, readFileSync(join(ROOT, 'examples/lemma', name), 'utf8')]),
  );
const CURVE = example('Curve.sol', 'curve.act', 'prices.k');
const prove = (files) => kactJson(['prove', folderWith(files), '--jobs', '1']);

test('the example is unknown without its lemma, and the lemma that kact drafts proves it', () => {
  const {
    status,
    results: [{ verdict, open }],
  } = prove(CURVE);
  assert.equal([status, verdict], [3, 'unknown']);
  const {
    results: [after],
  } = prove({ ...CURVE, 'draft.k': open[0].lemma });
  assert.equal([after.verdict, after.lemmas, after.trustedLemmas], ['proved', ['new-lemma'], []]);
});

test('a run lists the lemmas used, never used and unusable, and a false one proves nothing', () => {
  const { results, lemmas } = prove({
    ...CURVE,
    ...example('closed-form.k'),
    'a.k':
      'requires "packed-words.k"\nrule [false]: priceOfFirst(N) => N *Int N requires N >=Int 0 [trusted]\nrule [idle]: X xorInt Y => Y xorInt X',
    'wrong.act': CURVE['curve.act']
      .replace('behaviour cost', 'behaviour wrong')
      .replace('priceOfFirst(count)', 'count * count'),
  });
  assert.equal(
    results.map(({ name, verdict }) => `${name} ${verdict}`),
    ['Curve.cost proved', 'Curve.wrong refuted'],
  );
  assert.equal(lemmas, {
    used: ['closed-form'],
    neverUsed: ['idle'],
    unusable: [{ name: 'false', reason: 'refuted at N = 2' }],
  });
});

test('a proof names the trusted lemma behind the lemma that it used, and compares with a defined constant', () => {
  const { results } = prove({
    'Box.sol':
      'pragma solidity ^0.8.0; contract Box { uint256 n; function get() external view returns (uint256) { return n; } }',
    'box.act': ['via|N|N + f(N) - 1', 'instance|N|N + (g(N) + 1) / 1000', 'constant|TEN|10']
      .map((line) => line.split('|'))
      .map(
        ([name, before, result]) =>
          `behaviour ${name} of Box\ninterface get()\nstorage\n  n |-> ${before}\niff\n  VCallValue == 0\nreturns ${result}\n`,
      )
      .join(''),
    'box.k': `syntax Int ::= f(Int) [function] | e(Int) [function] | g(Int) [function] | "TEN" [macro]
      rule TEN => 10
      rule [root]: e(X) *Int 0 +Int f(X) <=Int 1 andBool f(X) >=Int 1 => true [trusted]
      rule [derived]: f(X) => 1 [simplification]
      rule [small]: 0 <=Int g(X) andBool g(X) <Int 100 => true [trusted, smt-lemma]`,
  });
  assert.equal(
    results.map(({ verdict, lemmas, trustedLemmas }) => [verdict, lemmas, trustedLemmas]),
    [
      ['proved', ['derived', 'root'], ['root']],
      ['proved', ['small'], ['small']],
      ['proved', [], []],
    ],
  );
});

test('a cached proof does not outlast a change to a definition that a lemma file requires', () => {
  const folder = folderWith({
    'Curve.sol': CURVE['Curve.sol'],
    'curve.act': CURVE['curve.act'].replace('priceOfFirst(count)', 'count * (count + STEP) / 2'),
    'main.k': 'requires "step.txt"',
    'step.txt': 'syntax Int ::= "STEP" [macro] rule STEP => 1',
  });
  const status = () => kact(['prove', folder, '--jobs', '1']).status;
  assert.is(status(), 0);
  writeFileSync(join(folder, 'step.txt'), 'syntax Int ::= "STEP" [macro] rule STEP => 3');
  assert.is(status(), 1);
});

test('lemma check picks by name, and its exit status follows the verdicts', () => {
  const folder = folderWith({
    'notes.md':
      '# Notes\r\n```k\r\nrule [good]: X *Int 2 => X +Int X\r\nrule [bad]: X *Int X => X\r\n```\r\n',
  });
  assert.equal(
    kactJson(['lemma', 'check', folder, '--only', 'go*']).results.map(({ name, verdict }) => [
      name,
      verdict,
    ]),
    [['good', 'proved']],
  );
  const { status, stdout } = kact(['lemma', 'check', folder, '--no-cache']);
  assert.is(status, 1);
  assert.match(stdout, /refuted +bad[^]*X = 2[^]*right +2\n +left +4/);
});

test('simplify needs no project, and points at a fault in its term', () => {
  const empty = folderWith({});
  assert.match(
    kact(
      ['simplify', 'chop(a + b) - b', '--assume', '#rangeUInt(8, a) and #rangeUInt(8, b)'],
      empty,
    ).stdout,
    /\n=> a\n$/,
  );
  const { status, stderr } = kact(['simplify', 'chop(a +'], empty);
  assert.equal([status, stderr.slice(0, 7)], [2, 'term:1:']);
});

test('--watch checks again on each save, and outlives a fault', async () => {
  const folder = folderWith({ 'a.k': 'rule [a]: X *Int X => X' });
  const child = spawn(process.execPath, [
    join(ROOT, 'dist/kact.js'),
    'lemma',
    'check',
    folder,
    '--watch',
    '--no-cache',
  ]);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
  try {
    await eventually(() => /refuted +a/.test(output));
    writeFileSync(join(folder, 'a.k'), 'rule [a]: (X => X');
    await eventually(() => /a\.k:1:\d+: error/.test(output));
    writeFileSync(join(folder, 'a.k'), 'rule [a]: X *Int 1 => X');
    await eventually(() => /proved +a/.test(output));
    assert.is(child.exitCode, null);
  } finally {
    child.kill();
  }
});

test.run();
