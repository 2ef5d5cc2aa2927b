// Runs solc on the files whose code is not in the cache, and keeps what it gives for each file.
import { host } from '#host';
import { processes } from '#host/processes';
import { cacheKey } from '../../base/cache.ts';
import { recallMade } from '../../base/disk.ts';
import type { Loading } from '../../base/loading.ts';
import { getOrCompute, groupBy } from '../../base/maps.ts';
import type { SolcPackage } from '../../base/processes.ts';
import type { SourceFile } from '../../base/span.ts';
import { BUILD_FORMAT, readSolcOutput, storedDatum, type Build } from './build.ts';
import type { CompilerSettings } from './compiler.ts';
import { closureOf, filesOf, type SourceUnit } from './imports.ts';
import { supportedSettings } from './solc-versions.ts';

export interface SolcError {
  readonly severity: string;
  readonly message: string;
  readonly formattedMessage?: string;
  readonly sourceLocation?: { readonly file: string; readonly start: number; readonly end: number };
}

export type Outcome = { readonly builds: readonly Build[] } | { readonly errors: SolcError[] };

export interface Compilation {
  readonly solc: SolcPackage;
  readonly settings: CompilerSettings;
  readonly loading: Loading;
}

const CODE_OUTPUTS = ['bytecode', 'deployedBytecode'].flatMap((code) =>
  ['object', 'sourceMap', 'linkReferences'].map((part) => `evm.${code}.${part}`),
);
const ANALYSIS_OUTPUTS = ['abi', 'storageLayout', 'transientStorageLayout'];
const ALL_OUTPUTS = [
  ...ANALYSIS_OUTPUTS,
  ...CODE_OUTPUTS,
  'evm.deployedBytecode.immutableReferences',
];

/** Each further solc reads the shared imports again, which pays only for this much source. */
const CHARACTERS_PER_BATCH = 200_000;
const BYTES_PER_SOLC = 2 ** 31;

export const isStackTooDeep = (outcome: Outcome): boolean =>
  'errors' in outcome &&
  outcome.errors.some((error) =>
    /stack too deep|too deep in(side)? the stack/i.test(error.message),
  );

/** Text that is not on disk is one of many versions, and will not be seen again. */
const isPassing = (files: ReadonlyMap<string, SourceFile>, { overlay }: Loading): boolean =>
  [...files.values()].some(({ path }) => overlay?.has(path));

/** The folder is in the key so that one project's package cannot answer for another's. */
const keyOf = (digest: string, { solc }: Compilation): string => cacheKey(digest, solc.folder);

function inputFor(
  files: ReadonlyMap<string, SourceFile>,
  outputs: ReadonlyMap<string, readonly string[]>,
  { solc, settings }: Compilation,
): string {
  const sources = [...files].map(([name, file]) => [name, { content: file.text }] as const);
  const selections = [...files.keys()].map(
    (name) => [name, { '': ['ast'], '*': outputs.get(name) }] as const,
  );
  return JSON.stringify({
    language: 'Solidity',
    sources: Object.fromEntries(sources),
    settings: {
      ...supportedSettings(settings, solc.version),
      outputSelection: Object.fromEntries(selections),
    },
  });
}

const digestOf = (input: string, { solc }: Compilation): string =>
  cacheKey(BUILD_FORMAT, solc.version, input);

/** One run of solc, unless its outcome is in the cache. */
async function outcomeOf(input: string, isKept: boolean, how: Compilation): Promise<Outcome> {
  const { version } = how.solc;
  const key = keyOf(digestOf(input, how), how);
  const stored = host.cache.read<Outcome>('builds', key);
  if (stored) return stored;
  const output = JSON.parse(
    await processes.runSolc(how.solc, input, !isKept || how.loading.keepsCompiler),
  ) as {
    errors?: SolcError[];
  };
  const errors = (output.errors ?? []).filter((error) => error.severity === 'error');
  const compiler = { version, settings: supportedSettings(how.settings, version) };
  const outcome =
    errors.length > 0
      ? { errors }
      : { builds: [{ ...readSolcOutput(storedDatum(output, `solc ${version}`)), compiler }] };
  // Any other failure may be one of the machine, such as a lack of memory.
  if (isKept && ('builds' in outcome || isStackTooDeep(outcome)))
    host.cache.write('builds', key, outcome);
  return outcome;
}

/** The ASTs and layouts of exactly these sources, without their code. */
export function analysisOf(
  files: ReadonlyMap<string, SourceFile>,
  how: Compilation,
): Promise<Outcome> {
  const outputs = new Map([...files.keys()].map((name) => [name, ANALYSIS_OUTPUTS]));
  const input = inputFor(files, outputs, how);
  return recallMade(`build ${digestOf(input, how)}`, () =>
    outcomeOf(input, !isPassing(files, how.loading), how),
  );
}

/** A file's code depends on the compiler, its settings, and the files that it imports. */
function digestsOf(units: readonly SourceUnit[], how: Compilation): Map<SourceUnit, string> {
  const texts = new Map(units.map((unit) => [unit, cacheKey(unit.name, unit.file.text)]));
  const common = digestOf(inputFor(new Map(), new Map(), how), how);
  const digestFor = (unit: SourceUnit): string =>
    cacheKey(common, [...closureOf([unit])].map((part) => texts.get(part)).join());
  return new Map(units.map((unit) => [unit, digestFor(unit)]));
}

/** A stored build may also hold files that have changed since, or that are not wanted now. */
function narrowed(build: Build, units: readonly SourceUnit[]): Build {
  const [names, read] = [new Set(units.map(({ name }) => name)), filesOf(closureOf(units))];
  return {
    ...build,
    sources: build.sources.filter(({ name }) => read.has(name)),
    contracts: build.contracts.filter(({ source }) => names.has(source)),
  };
}

/** Neighbours stay together, since they import much the same. */
function inBatches(
  units: readonly SourceUnit[],
  weightOf: (unit: SourceUnit) => number,
  { jobs = processes.cores() }: Loading,
): SourceUnit[][] {
  const total = units.reduce((sum, unit) => sum + weightOf(unit), 0);
  const most = Math.min(jobs, processes.memory() / BYTES_PER_SOLC, total / CHARACTERS_PER_BATCH);
  const share = (total + 1) / Math.max(1, Math.floor(most));
  let reached = 0;
  const batchOf = (unit: SourceUnit): number => {
    reached += weightOf(unit);
    return Math.floor(reached / share);
  };
  return [...groupBy(units, batchOf).values()];
}

async function buildBatch(
  batch: readonly SourceUnit[],
  digests: ReadonlyMap<SourceUnit, string>,
  how: Compilation,
): Promise<Outcome> {
  const files = filesOf(closureOf(batch));
  const input = inputFor(files, new Map(batch.map(({ name }) => [name, ALL_OUTPUTS])), how);
  const isKept = !isPassing(files, how.loading);
  const outcome = await outcomeOf(input, isKept, how);
  if ('errors' in outcome) return outcome;
  const key = keyOf(digestOf(input, how), how);
  for (const unit of isKept ? batch : [])
    host.cache.write('units', keyOf(digests.get(unit)!, how), key);
  return outcome;
}

/**
 * The code of these files, among which are all that they import. Each file is in one of the builds.
 * The cache tells for each file which earlier build has it, and solc makes code for the rest.
 */
export function buildsOf(
  wanted: ReadonlySet<SourceUnit>,
  isOwn: (path: string) => boolean,
  how: Compilation,
): Promise<Outcome> {
  const units = [...wanted].sort((a, b) => (a.name < b.name ? -1 : 1));
  const digests = digestsOf(units, how);
  return recallMade(`build ${cacheKey([...digests.values()].join())}`, async () => {
    const stored = new Map<string, Outcome | undefined>();
    const homes = groupBy(units, (unit) => {
      const key = host.cache.read<string>('units', keyOf(digests.get(unit)!, how));
      return key && getOrCompute(stored, key, () => host.cache.read<Outcome>('builds', key));
    });
    const known = [...homes].flatMap(([home, held]) =>
      home && 'builds' in home ? [narrowed(home.builds[0], held)] : [],
    );
    const weightOf = ({ file }: SourceUnit): number => (isOwn(file.path) ? file.text.length : 0);
    const batches = inBatches(homes.get(undefined) ?? [], weightOf, how.loading);
    const fresh = await Promise.all(batches.map((batch) => buildBatch(batch, digests, how)));
    const made = fresh.flatMap((outcome, i) =>
      'builds' in outcome ? [narrowed(outcome.builds[0], batches[i])] : [],
    );
    return fresh.find((outcome) => 'errors' in outcome) ?? { builds: [...known, ...made] };
  });
}
