// Looks for wrong verdicts until the time is up: npm run bench:soundness -- --minutes N --seed S
// It also takes --kact PATH, --save FOLDER and --only generated|shipped|forge.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { compareWithForge } from '../test/soundness/against-forge.ts';
import { attackBatch, attackRefuted } from '../test/soundness/attack-generated.ts';
import { attackShipped, shippedFolders } from '../test/soundness/attack-shipped.ts';
import { Batch } from '../test/soundness/batch.ts';
import { buildsFor } from '../test/soundness/builds.ts';
import { THIS_BUILD } from '../test/soundness/prover.ts';
import { compareAnswers } from '../test/soundness/same-answer.ts';
import { Counts, describeFinding, Tally, type Finding } from '../test/soundness/tally.ts';

const { values: options } = parseArgs({
  options: {
    minutes: { type: 'string', default: '20' },
    seed: { type: 'string', default: '1' },
    kact: { type: 'string', default: THIS_BUILD },
    only: { type: 'string' },
    save: { type: 'string' },
  },
});
// Each scratch folder adds a listener.
process.setMaxListeners(0);
const kact = resolve(options.kact);
const [SUBJECTS, FOUNDRY_TESTS, RUNS] = [25, 80, 120];
const elapsed = () => Math.round(performance.now() / 1000);
const firstSeen = new Map<string, number>();

function report(finding: Finding) {
  if (!firstSeen.has(finding.kind)) firstSeen.set(finding.kind, elapsed());
  console.log(`\n[${elapsed()} s] ${describeFinding(finding)}`);
  if (options.save === undefined) return;
  const folder = join(options.save, `${tally.findings.length}-${finding.name}`);
  mkdirSync(folder, { recursive: true });
  const note = [finding.where, ...finding.evidence, ''].join('\n');
  for (const [name, text] of Object.entries({ ...finding.files, 'NOTE.txt': note }))
    writeFileSync(join(folder, name), text);
}

const tally = new Tally(report);

const generated = (compiler) => async (seed) => {
  const batch = new Batch({ kact, seed, compiler, count: SUBJECTS }, tally);
  for (const build of buildsFor(compiler)) batch.prove(build);
  if (compiler === '0.8.19') batch.proveAfterEdit();
  compareAnswers(batch, tally);
  await attackBatch(batch, RUNS, tally);
  await attackRefuted(batch, RUNS, tally);
  batch.remove();
};

const foundry = async (seed) => compareWithForge({ kact, seed, count: FOUNDRY_TESTS }, tally);

async function shipped(seed) {
  for (const folder of ['examples', 'act-specs'].flatMap(shippedFolders))
    await attackShipped(folder, { seed, runs: RUNS }, tally);
}

const [current, paris, istanbul, byzantium] = ['current', '0.8.19', '0.5.16', '0.4.24'].map(
  generated,
);
const SCHEDULES = {
  all: [
    foundry,
    current,
    istanbul,
    paris,
    shipped,
    current,
    byzantium,
    current,
    foundry,
    paris,
    current,
    istanbul,
  ],
  generated: [current, istanbul, paris, byzantium],
  shipped: [shipped],
  forge: [foundry],
};
const rounds = SCHEDULES[options.only ?? 'all'];
if (!rounds) throw new Error('--only takes generated, shipped or forge');

let round = 0;
for (; round === 0 || elapsed() < 60 * Number(options.minutes); round++) {
  await rounds[round % rounds.length](`${options.seed}.${round}`);
  console.error(
    `round ${round} ended at ${elapsed()} s, with ${tally.findings.length} findings so far`,
  );
}

const kinds = new Counts();
for (const { kind } of tally.findings) kinds.add(kind);
console.log(`\n${round} rounds in ${elapsed()} s, with seed ${options.seed}`);
for (const group of ['generated', 'control', 'shipped', 'forge'])
  console.log(`${group}: ${tally[group].toString()}`);
for (const [reason, count] of tally.skipped) console.log(`  skipped ${count} (${reason})`);
console.log(`findings: ${tally.findings.length}`);
for (const [kind, count] of kinds)
  console.log(`  ${kind}: ${count}, the first at ${firstSeen.get(kind)} s`);
process.exitCode = tally.findings.length > 0 ? 1 : 0;
