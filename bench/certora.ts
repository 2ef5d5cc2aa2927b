// Scores a folder of Certora configurations:
//   npm run bench:certora -- FOLDER [--timeout SECONDS] [--jobs N] [--every N] [--offline]
// Where an `expected<Conf>.json` lies beside a configuration, each verdict is compared with its label.
// `--every 5` takes every fifth configuration.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { isRecord } from '../src/base/json.ts';
import { holds, type Result } from '../src/base/result.ts';
import { confsToRun } from '../src/project/certora/find-confs.ts';
import { measure } from './measure.ts';
import { tally } from './peers.ts';

const {
  values: { every, offline, ...options },
  positionals: [folder],
} = parseArgs({
  allowPositionals: true,
  options: {
    timeout: { type: 'string' },
    jobs: { type: 'string' },
    every: { type: 'string', default: '1' },
    offline: { type: 'boolean' },
  },
});
if (!folder) throw new Error('give a folder with Certora configurations');

/** A rule has a label, or lists of its parts by label, or such entries for its parts. */
function labelsIn(entry: unknown): string[] {
  if (typeof entry === 'string') return [entry];
  return Object.entries(isRecord(entry) ? entry : {}).flatMap(([key, inner]) =>
    Array.isArray(inner) ? inner.map(() => key) : labelsIn(inner),
  );
}

/** By the name of each rule, the gravest of its labels. */
function labelsOf(conf: string): Map<string, string> {
  const stem = basename(conf, '.conf');
  const path = [`expected${stem}.json`, ...(stem === 'Default' ? ['expected.json'] : [])]
    .map((name) => join(dirname(conf), name))
    .find(existsSync);
  const { rules = {} } = (path ? JSON.parse(readFileSync(path, 'utf8')) : {}) as { rules?: object };
  const labelled = Object.entries(rules).flatMap(([name, entry]): [string, string][] => {
    const label = ['FAIL', 'SANITY_FAIL', 'SUCCESS'].find((word) => labelsIn(entry).includes(word));
    // These are checks of Certora's own, and no rules of the spec.
    return label && !name.startsWith('envfreeFuncs') ? [[name, label]] : [];
  });
  return new Map(labelled);
}

function markOf(label: string, result: Result | undefined): string {
  if (!result) return 'not run';
  const own = holds(result)
    ? 'SUCCESS'
    : { refuted: 'FAIL', vacuous: 'SANITY_FAIL' }[result.verdict as string];
  if (own === label) return 'as labelled';
  return own === undefined
    ? 'undecided'
    : own === 'SUCCESS'
      ? 'holds against the label'
      : 'against the label';
}

const flags = [
  ...Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]),
  ...(offline ? ['--offline'] : []),
];
const [verdicts, marks, loads] = [[], [], []] as string[][];
let [seconds, cpuSeconds] = [0, 0];
for (const conf of confsToRun(folder).filter((_, i) => i % Number(every) === 0)) {
  const run = await measure(process.execPath, [
    join(import.meta.dirname, '../dist/kact.js'),
    'prove',
    conf,
    '--json',
    '--no-cache',
    ...flags,
  ]);
  const results = run.status === 2 ? [] : (JSON.parse(run.stdout) as { results: Result[] }).results;
  const own = results.map((result) => (result.isBoundAsked ? 'bounded as asked' : result.verdict));
  const error = run.stderr.split('\n').find((line) => line.includes('error'));
  console.log(
    `${relative(folder, conf)}: ${run.status === 2 ? error : tally(own)}, ${run.cpuSeconds.toFixed(1)} s of CPU time`,
  );
  for (const [name, label] of labelsOf(conf)) {
    const result = results.find((other) => other.name.endsWith(`.${name}`));
    const mark = markOf(label, result);
    marks.push(mark);
    if (result && mark !== 'as labelled')
      console.log(
        `  ${mark}: ${name} is ${result.verdict}, labelled ${label}. ${result.reason ?? ''}`,
      );
  }
  verdicts.push(...own);
  loads.push(run.status === 2 ? 'refused' : 'loaded');
  [seconds, cpuSeconds] = [seconds + run.seconds, cpuSeconds + run.cpuSeconds];
}
console.log(`\nconfigurations: ${tally(loads)}\nrules: ${tally(verdicts)}`);
if (marks.length > 0) console.log(`labels: ${tally(marks)}`);
console.log(`${seconds.toFixed(0)} s, ${cpuSeconds.toFixed(0)} s of CPU time`);
