// Scores `kact test` on the regression suite of Halmos, Kontrol or hevm:
//   npm run bench:suites -- FOLDER [--timeout SECONDS] [--jobs N] [--only GLOB]...
// FOLDER is the suite's Foundry project, with its libraries.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { Result, Verdict } from '../src/base/result.ts';
import { selector } from '../src/tasks/selection.ts';
import { loadTests } from '../src/tasks/tests.ts';
import { kactTest, tally } from './peers.ts';
import { DEPARTURES } from './suites/departures.ts';
import { type Label, suiteAt, variablesAt } from './suites/labels.ts';

const {
  values: { only, ...options },
  positionals: [folder],
} = parseArgs({
  allowPositionals: true,
  options: {
    timeout: { type: 'string', default: '20' },
    jobs: { type: 'string' },
    only: { type: 'string', multiple: true },
  },
});
if (!folder) throw new Error('give the folder of a suite');

/** The peers' own passes rest on bounds. */
const AGREEING: Readonly<Record<Label, readonly Verdict[]>> = {
  holds: ['proved', 'bounded'],
  safe: ['proved', 'vacuous'],
  fails: ['refuted'],
  vacuous: ['vacuous'],
  undecided: [],
};

const root = resolve(folder);
const [suite, variables] = [suiteAt(root), variablesAt(root)];
Object.assign(process.env, variables);

function markOf(label: Label, { name, verdict, reason }: Result): [mark: string, why?: string] {
  if (AGREEING[label].includes(verdict)) return ['as labelled'];
  if (label === 'undecided') return [`undecided by ${suite.peer}`];
  const departure = DEPARTURES[suite.peer].find(
    (known) => known.verdict === verdict && selector(known.tests)(name),
  );
  return departure ? ['explained', departure.why] : ['missed', reason];
}

const labels = new Map(
  (await loadTests(root, {}, only ?? [])).tests
    .filter(({ name }) => selector(only)(name))
    .flatMap((test) => {
      const label = suite.labelOf(test);
      return label ? [[test.name, label] as const] : [];
    }),
);
const { results, cpuSeconds } = await kactTest(
  root,
  [...labels.keys()],
  [
    ...Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]),
    ...Object.keys(variables).flatMap((name) => ['--env', name]),
  ],
);
const marks = results
  .filter(({ name }) => labels.has(name))
  .map((result) => {
    const label = labels.get(result.name)!;
    const [mark, why = ''] = markOf(label, result);
    if (mark !== 'as labelled')
      console.log(`${mark}: ${result.name} is ${result.verdict}, labelled ${label}. ${why}`);
    return mark;
  });
console.log(`\n${marks.length} labels: ${tally(marks)}; ${cpuSeconds.toFixed(0)} s of CPU time`);
