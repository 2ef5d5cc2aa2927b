// Attacks what kact proved of a batch, on the code of a build in which it was proved.
import { Dice } from '../evm/dice.ts';
import { attack } from './attack/attack.ts';
import { loadTarget } from './attack/target.ts';
import { kindOf } from './kinds.ts';
import { withSource } from './builds.ts';

/** Attacks each statement with this verdict once, in one of the builds that gave it. */
async function* attacksOn(batch, verdict, options) {
  const { seed } = batch.options;
  const dice = new Dice(`${seed} builds`);
  const targets = new Map();
  for (const { name, subject } of batch.statements) {
    const builds = [...batch.verdicts.keys()].filter(
      (build) => build !== 'cache' && batch.verdicts.get(build).get(name) === verdict,
    );
    if (builds.length === 0) continue;
    const build = dice.pick(builds);
    if (!targets.has(build))
      targets.set(build, await loadTarget(batch.wholeProject(withSource(build))));
    yield {
      name,
      subject,
      build,
      outcome: await attack(targets.get(build), name, { seed, ...options }),
    };
  }
}

export async function attackBatch(batch, runs, tally) {
  for await (const { name, subject, build, outcome } of attacksOn(batch, 'proved', { runs })) {
    tally.attacked('generated', outcome);
    if (!outcome.broken) continue;
    const files = batch.filesFor(subject, [name], build);
    const kind = kindOf(
      subject,
      build,
      [name, ...outcome.broken.filter((line) => !line.includes(' fails ('))].join('\n'),
    );
    tally.found({
      check: 'attack',
      kind,
      name,
      where: batch.where(build),
      files,
      evidence: outcome.broken,
    });
  }
}

/** Measures the attacker: how many of the statements that kact refutes does it break too? */
export async function attackRefuted(batch, runs, tally) {
  for await (const { outcome } of attacksOn(batch, 'refuted', { runs, stopsAtFirst: true })) {
    tally.control.add('refuted');
    tally.control.add('broken too', outcome.broken ? 1 : 0);
  }
}
