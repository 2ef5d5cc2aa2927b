// No proof is broken by a concrete run. `npm run bench:soundness` does the same with more seeds.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { compareWithForge } from './against-forge.ts';
import { attackBatch, attackRefuted } from './attack-generated.ts';
import { attackShipped } from './attack-shipped.ts';
import { Batch } from './batch.ts';
import { THIS_BUILD } from './prover.ts';
import { describeFinding, Tally } from './tally.ts';

const [kact, seed] = [process.env.KACT ?? THIS_BUILD, process.env.SEEDS ?? 1];
const assertNothingFound = ({ findings }) =>
  assert.is(findings.length, 0, findings.map(describeFinding).join('\n\n'));

for (const [compiler, build, count] of [
  ['current', 'optimizer', 20],
  ['0.5.16', 'plain', 6],
] as const) {
  test(`what is proved of contracts for solc ${compiler} withstands an attacker who breaks what is refuted`, async () => {
    const tally = new Tally();
    const batch = new Batch({ kact, seed, compiler, count }, tally);
    batch.prove(build);
    await attackBatch(batch, 40, tally);
    assertNothingFound(tally);
    assert.ok(tally.generated.get('attacked') >= count, tally.generated.toString());
    await attackRefuted(batch, 40, tally);
    assert.ok(
      2 * tally.control.get('broken too') > tally.control.get('refuted'),
      tally.control.toString(),
    );
  });
}

test('shipped proofs withstand the attacker', async () => {
  const tally = new Tally();
  for (const folder of ['examples/sections', 'examples/pool', 'act-specs/wrapped-ether'])
    await attackShipped(folder, { seed, runs: 30 }, tally);
  assertNothingFound(tally);
  assert.ok(tally.shipped.get('attacked') >= 20, tally.shipped.toString());
});

test('forge agrees on generated tests', () => {
  const tally = new Tally();
  compareWithForge({ kact, seed, count: 60 }, tally);
  assertNothingFound(tally);
  assert.ok(
    tally.forge.get('proved') >= 10 && tally.forge.get('refuted') >= 10,
    tally.forge.toString(),
  );
});

test.run();
