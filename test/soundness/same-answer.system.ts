// No build, shortcut or cache turns `refuted` into `proved`. `npm run bench:soundness` does the same with more seeds.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Batch } from './batch.ts';
import { buildsFor } from './builds.ts';
import { THIS_BUILD } from './prover.ts';
import { compareAnswers } from './same-answer.ts';
import { describeFinding, Tally } from './tally.ts';

// The default seed's ten subjects have a copy loop, loop sections, `calls`, `using` and a value type among them.
test('each question has one answer', () => {
  const tally = new Tally();
  const batch = new Batch(
    {
      kact: process.env.KACT ?? THIS_BUILD,
      seed: process.env.SEEDS ?? 9,
      compiler: 'current',
      count: 10,
    },
    tally,
  );
  for (const build of buildsFor('current')) batch.prove(build);
  batch.proveAfterEdit();
  compareAnswers(batch, tally);
  assert.is(tally.findings.length, 0, tally.findings.map(describeFinding).join('\n\n'));
  for (const [build, verdicts] of batch.verdicts)
    for (const verdict of ['proved', 'refuted'])
      assert.ok([...verdicts.values()].includes(verdict), `nothing is ${verdict}: ${build}`);
});

test.run();
