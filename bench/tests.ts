// Times `kact test` on a Foundry project, and Halmos beside it if that is on PATH:
//   npm run bench:tests -- FOLDER [--timeout SECONDS] [--only GLOB]... [--no-peer] [-- HALMOS OPTIONS]
// Each contract gets a process of its own, and its ratio is for the tests that both tools pass.
// Compilation is left out: both tools have built the project before.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { groupBy } from '../src/base/maps.ts';
import type { Test } from '../src/lang/foundry/discovery.ts';
import { loadProjectFiles } from '../src/project/project.ts';
import { selector } from '../src/tasks/selection.ts';
import { loadTests } from '../src/tasks/tests.ts';
import { measure, type Measurement } from './measure.ts';
import { buildWithForge, geometricMean, isOnPath, kactTest, outcomesIn, tally } from './peers.ts';

const {
  values,
  positionals: [folder, ...peerOptions],
} = parseArgs({
  allowPositionals: true,
  options: {
    timeout: { type: 'string', default: '600' },
    only: { type: 'string', multiple: true },
    'no-peer': { type: 'boolean' },
  },
});
if (!folder) throw new Error('give the folder of a Foundry project');

const hasPeer = !values['no-peer'] && isOnPath('halmos') && isOnPath('forge');
const { root } = loadProjectFiles(resolve(folder), {});
if (hasPeer) buildWithForge(root);
const chosen = (await loadTests(resolve(folder), {}, [])).tests.filter(({ name }) =>
  selector(values.only)(name),
);

/** Whether an assertion can fail, if the verdict says. */
const isUnsafe = (verdict: string): boolean | undefined =>
  ({ proved: false, vacuous: false, PASS: false, refuted: true, FAIL: true })[verdict];

const timeOf = ({ seconds, cpuSeconds }: Measurement): string =>
  `${seconds.toFixed(2)} s, ${cpuSeconds.toFixed(2)} s of CPU`;

const prove = (tests: readonly Test[]): ReturnType<typeof kactTest> =>
  kactTest(
    resolve(folder),
    tests.map(({ name }) => name),
    ['--timeout', values.timeout],
  );

/** It has no limit for a test, so it is stopped once it has had that of them all. */
function runHalmos(tests: readonly Test[]): Promise<Measurement> {
  const pattern = `^(${tests.map(({ abi }) => abi.name).join('|')})\\(`;
  const choice = ['--contract', tests[0].contract.name, '--function', '', '--match-test', pattern];
  const seconds = Number(values.timeout) * tests.length;
  return measure('halmos', ['--root', root, ...choice, ...peerOptions], { seconds });
}

/** How many times as long Halmos takes, on those of a contract's tests that both pass. */
async function ratioOn(tests: readonly Test[]): Promise<number | undefined> {
  const { results, ...first } = await prove(tests);
  console.log(`  kact: ${tally(results.map(({ verdict }) => verdict))} in ${timeOf(first)}`);
  if (!hasPeer) return undefined;
  const peer = await runHalmos(tests);
  const outcomes = outcomesIn(peer.stdout);
  console.log(`  Halmos: ${tally([...outcomes.values()])} in ${timeOf(peer)}`);
  const verdicts = new Map(results.map(({ name, verdict }) => [name, verdict]));
  const passesBoth = ({ name, abi }: Test): boolean =>
    verdicts.get(name) === 'proved' && outcomes.get(abi.name) === 'PASS';
  for (const { name, abi } of tests) {
    const [verdict, outcome] = [verdicts.get(name)!, outcomes.get(abi.name) ?? 'nothing'];
    if (isUnsafe(verdict) !== isUnsafe(outcome))
      console.log(`  ${name}: ${verdict}, but ${outcome} from Halmos`);
  }
  // Halmos is asked for a function by its name alone.
  const shared = tests.filter(({ abi }) =>
    tests.every((other) => other.abi.name !== abi.name || passesBoth(other)),
  );
  if (shared.length === 0) return undefined;
  if (shared.length < tests.length) return ratioOn(shared);
  // The first run has also filled the cache of compiler output.
  const ours = await prove(tests);
  const ratio = peer.seconds / ours.seconds;
  console.log(`  kact again: ${timeOf(ours)}. Halmos takes ${ratio.toFixed(1)} times as long.`);
  return ratio;
}

const ratios: number[] = [];
for (const [contract, tests] of groupBy(chosen, (test) => test.contract)) {
  console.log(contract.name);
  const ratio = await ratioOn(tests);
  if (ratio !== undefined) ratios.push(ratio);
}
if (hasPeer)
  console.log(`geometric mean ${geometricMean(ratios).toFixed(1)} over ${ratios.length} contracts`);
