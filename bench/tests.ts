// Times `kact test` on a Foundry project, and Halmos beside it if that is on PATH:
//   npm run bench:tests -- FOLDER [--timeout SECONDS] [--only GLOB]... [--no-peer] [-- HALMOS OPTIONS]
// Each contract gets a process of its own. Compilation is left out: both tools have built the
// project before.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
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

async function compare(): Promise<void> {
  const ratios: number[] = [];
  for (const contract of new Set(chosen.map((test) => test.contract))) {
    const own = chosen.filter((test) => test.contract === contract);
    const ours = await kactTest(
      resolve(folder),
      own.map(({ name }) => name),
      ['--timeout', values.timeout],
    );
    console.log(
      `${contract.name}\n  kact   ${timeOf(ours)}: ${tally(ours.results.map(({ verdict }) => verdict))}`,
    );
    if (!hasPeer) continue;
    const pattern = `^(${own.map(({ abi }) => abi.name).join('|')})\\(`;
    const peer = await measure('halmos', [
      '--root',
      root,
      '--contract',
      contract.name,
      '--function',
      '',
      '--match-test',
      pattern,
      ...peerOptions,
    ]);
    const outcomes = outcomesIn(peer.stdout);
    ratios.push(peer.seconds / ours.seconds);
    console.log(
      `  Halmos ${timeOf(peer)}: ${tally([...outcomes.values()])}; ${ratios.at(-1)!.toFixed(1)} times as long`,
    );
    for (const { name, verdict } of ours.results) {
      const outcome = outcomes.get(name.slice(contract.name.length + 1)) ?? 'nothing';
      if (isUnsafe(verdict) !== isUnsafe(outcome))
        console.log(`  ${name}: ${verdict}, but ${outcome} from Halmos`);
    }
  }
  if (hasPeer) console.log(`geometric mean ${geometricMean(ratios).toFixed(1)}`);
}

await compare();
