// Times every command and the library: npm run bench -- [--runs N] [PART-OF-NAME...] Foundry tests
// also run under Halmos and forge, where those are on PATH. Compiler output is cached and verdicts
// are not, unless a row says otherwise. Each figure is the median of the runs.
import {
  appendFileSync,
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { folderWith, ROOT } from '../test/command.ts';
import { behaviours, FAMILIES, type Family } from './generated.ts';
import { measure, type Measurement } from './measure.ts';
import { buildWithForge, geometricMean, isOnPath, outcomesIn, tally } from './peers.ts';

interface Case {
  readonly name: string;
  /** For Node. */
  readonly args: readonly string[];
  /** Runs once, unmeasured, to fill the cache. */
  readonly warmUp?: readonly string[];
  readonly beforeEach?: () => void;
  /** The same work by another tool, in a Foundry project. */
  readonly peer?: {
    readonly program: 'halmos' | 'forge';
    readonly args: readonly string[];
    readonly root: string;
  };
}

const { values, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '3' } },
});
const scratch = folderWith({});
const cache = (process.env.KACT_CACHE_DIR = join(scratch, 'cache'));

const kact = (...args: string[]): string[] => [join(ROOT, 'dist/kact.js'), ...args];
const foldersIn = (top: string): string[] =>
  readdirSync(join(ROOT, top), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => `${top}/${name}`);
const [SMALL, TOKEN, LARGE] = [
  'examples/batch-overflow',
  'act-specs/openzeppelin-erc20',
  'act-specs/openzeppelin-erc721',
];

function generated(family: Family, size: number): string {
  const folder = mkdtempSync(join(scratch, 'project-'));
  for (const [name, text] of Object.entries(family.files(size)))
    writeFileSync(join(folder, name), text);
  return folder;
}

/** Tools that write into a project get a copy. */
function copyOf(source: string): string {
  const folder = mkdtempSync(join(scratch, 'copy-'));
  cpSync(join(ROOT, source), folder, { recursive: true });
  return folder;
}

/** A run that picks nothing compiles, and then stops. */
function afresh(name: string, ...args: string[]): Case {
  return {
    name,
    args: kact(...args, '--no-cache'),
    warmUp: kact(...args, '--no-cache', '--only', 'nothing'),
  };
}

function cachedRuns(name: string, folder: string): Case[] {
  return [
    {
      name: `prove ${name}, nothing changed`,
      args: kact('prove', folder),
      warmUp: kact('prove', folder),
    },
  ];
}

function oneEdit(size: number): Case[] {
  const folder = generated(behaviours, size);
  let edits = 0;
  const beforeEach = (): void => appendFileSync(join(folder, 'c.act'), `    ${++edits} > 0\n`);
  return [
    ...cachedRuns(`${size} behaviours`, folder),
    {
      name: `prove ${size} behaviours, one edited`,
      args: kact('prove', folder),
      warmUp: kact('prove', folder),
      beforeEach,
    },
  ];
}

function besideHalmos(name: string, root: string, contract = '*'): Case {
  const peer = {
    program: 'halmos',
    args: ['--no-status', ...(contract === '*' ? [] : ['--contract', contract])],
    root,
  } as const;
  return { ...afresh(`test ${name}`, 'test', root, '--only', `${contract}.*`), peer };
}

function besideForge(source: string): Case {
  const root = copyOf(source);
  const beforeEach = (): void =>
    rmSync(join(root, 'cache/invariant'), { recursive: true, force: true });
  return {
    ...afresh(`fuzz ${source}`, 'fuzz', root),
    beforeEach,
    peer: { program: 'forge', args: ['test'], root },
  };
}

const forgetVerdicts = (): void =>
  rmSync(join(cache, 'verdicts'), { recursive: true, force: true });

function initialising(source: string): Case {
  const folder = copyOf(source);
  const beforeEach = (): void => {
    forgetVerdicts();
    for (const name of readdirSync(folder))
      if (!name.endsWith('.sol')) rmSync(join(folder, name), { recursive: true });
  };
  return {
    name: `init ${source}`,
    args: kact('init', folder),
    warmUp: kact('claims', folder),
    beforeEach,
  };
}

function editing(folder: string): Case {
  return {
    ...afresh(`lsp ${folder}, until its verdicts`, 'prove', folder),
    args: ['--import', 'tsx', 'bench/editor.ts', folder],
    beforeEach: forgetVerdicts,
  };
}

const library = (folder: string): string[] => [
  '--input-type=module',
  '-e',
  `
  import { load } from '${pathToFileURL(join(ROOT, 'dist/index.js')).href}';
  console.log((await (await load('${folder}', { cache: false })).prove()).length, 'results');`,
];

const SYMBOLIC_TESTS = copyOf('bench/symbolic-tests');
cpSync(
  join(ROOT, 'node_modules/@openzeppelin'),
  join(SYMBOLIC_TESTS, 'node_modules/@openzeppelin'),
  { recursive: true },
);

const CASES: Case[] = [
  { name: 'node, doing nothing', args: ['-e', '0'] },
  { name: '--help', args: kact('--help') },
  ...[...foldersIn('examples'), ...foldersIn('act-specs')]
    .filter((folder) => readdirSync(join(ROOT, folder)).some((file) => /\.(act|md)$/.test(file)))
    .map((folder) => afresh(`prove ${folder}`, 'prove', folder)),
  ...[SMALL, TOKEN].map((folder) => ({
    name: `prove ${folder}, empty cache`,
    args: kact('prove', folder),
    beforeEach: () => rmSync(cache, { recursive: true, force: true }),
  })),
  afresh(`prove ${LARGE} --jobs 1`, 'prove', LARGE, '--jobs', '1'),
  ...cachedRuns(TOKEN, TOKEN),
  ...[SMALL, LARGE].flatMap((folder) => [
    afresh(`claims ${folder}`, 'claims', folder),
    afresh(`gas ${folder}`, 'gas', folder),
    afresh(`report ${folder}`, 'report', folder, '--out', join(scratch, 'report.html')),
    { ...afresh(`library ${folder}`, 'prove', folder), args: library(folder) },
  ]),
  afresh(`mutate ${TOKEN} --limit 20`, 'mutate', TOKEN, '--limit', '20'),
  afresh('lemma check lemmas', 'lemma', 'check', 'lemmas'),
  { name: 'simplify', args: kact('simplify', 'chop(chop(x) + 1)', 'lemmas') },
  {
    ...afresh(`debug ${SMALL}`, 'prove', SMALL),
    args: kact('debug', 'BuggyToken.batchTransfer', SMALL, '--no-cache'),
  },
  {
    ...afresh(`infer ${TOKEN}`, 'prove', TOKEN),
    args: kact('infer', `${TOKEN}/Token.sol`, '--no-cache'),
  },
  initialising(SMALL),
  ...[SMALL, LARGE].map(editing),
  besideForge('bench/erc20-handler'),
  ...['Auction', 'Members', 'Timelock', 'Votes', 'Coin', 'Tickets'].map((name) =>
    besideHalmos(`bench/symbolic-tests, ${name}`, SYMBOLIC_TESTS, `${name}Test`),
  ),
  ...FAMILIES.flatMap((family) =>
    [family.size, 10 * family.size].map((size) => {
      const { name, command = ['prove'] } = family;
      const folder = generated(family, size);
      return command[0] === 'test'
        ? besideHalmos(`${size} ${name}`, folder)
        : afresh(`${command.join(' ')} ${size} ${name}`, ...command, folder);
    }),
  ),
  ...[behaviours.size, 10 * behaviours.size].flatMap(oneEdit),
];

const median = (numbers: number[]): number =>
  numbers.sort((a, b) => a - b)[Math.floor(numbers.length / 2)];
const row = (name: string, ...cells: string[]): void =>
  console.log([name.padEnd(58), ...cells.map((cell) => cell.padStart(7))].join(' '));

/** A time says nothing without what was achieved in it. */
function outcomeOf({ status, stdout, stderr }: Measurement): string {
  const tally = stdout
    .split('\n')
    .findLast((line) => /^\d+ [a-z]/.test(line))
    ?.replace(/ in [\d.]+ s.*/, '');
  return status === 2 ? stderr.split('\n')[0] : (tally ?? `exit ${status}`);
}

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')) as {
  version: string;
};
console.log(
  `kact ${version}, Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}\n`,
);
row('', 'wall s', 'CPU s', 'MB');

function showMedians(name: string, runs: readonly Measurement[], remark: string): void {
  const middle = (part: 'seconds' | 'cpuSeconds' | 'megabytes'): number =>
    median(runs.map((run) => run[part]));
  row(
    name,
    middle('seconds').toFixed(2),
    middle('cpuSeconds').toFixed(2),
    middle('megabytes').toFixed(0),
    ` ${remark}`,
  );
}

const overHalmos: number[] = [];
for (const { name, args, warmUp, beforeEach, peer: wanted } of CASES.filter(
  (one) => filters.length === 0 || filters.some((part) => one.name.includes(part)),
)) {
  const peer = wanted && isOnPath('forge') && isOnPath(wanted.program) ? wanted : undefined;
  if (peer) buildWithForge(peer.root);
  if (warmUp) await measure(process.execPath, warmUp, { cwd: ROOT });
  const [runs, peerRuns]: Measurement[][] = [[], []];
  while (runs.length < Number(values.runs)) {
    beforeEach?.();
    runs.push(await measure(process.execPath, args, { cwd: ROOT }));
    if (peer) peerRuns.push(await measure(peer.program, peer.args, { cwd: peer.root }));
  }
  showMedians(name, runs, outcomeOf(runs[0]));
  if (runs.some(({ status }) => status === 2 || status === null)) process.exitCode = 1;
  if (!peer) continue;
  const ratio = median(peerRuns.map(({ seconds }, i) => seconds / runs[i].seconds));
  showMedians(
    `  ${peer.program}`,
    peerRuns,
    `${tally([...outcomesIn(peerRuns[0].stdout).values()])}; ${ratio.toFixed(1)} times as long`,
  );
  if (peer.program === 'halmos') overHalmos.push(ratio);
}
if (overHalmos.length > 0)
  console.log(
    `\nHalmos takes ${geometricMean(overHalmos).toFixed(1)} times as long, as a geometric mean of ${overHalmos.length}`,
  );
