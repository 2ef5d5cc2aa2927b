import gte from 'semver/functions/gte.js';
import rcompare from 'semver/functions/rcompare.js';
import { host } from '#host';
import { processes } from '#host/processes';
import { cacheKey } from '../../base/cache.ts';
import { recallLater } from '../../base/disk.ts';
import { InputError } from '../../base/input-error.ts';
import type { Loading } from '../../base/loading.ts';
import { distinctBy, getOrCompute } from '../../base/maps.ts';
import type { SolcPackage } from '../../base/processes.ts';
import type { SourceFile } from '../../base/span.ts';
import type { Contract } from '../../contract/contract.ts';
import { spanOfBytes } from '../../contract/source-map.ts';
import { contractsOf } from './build-contracts.ts';
import { BUILD_FORMAT, readSolcOutput, storedDatum, type Build } from './build.ts';
import { type Compiler, type CompilerSettings, DEFAULT_RUNS } from './compiler.ts';
import { closureOf, ImportGraph, type ImportOptions, type SourceUnit } from './imports.ts';
import { SolcFinder, type VersionWish } from './solc-packages.ts';
import { supportedSettings } from './solc-versions.ts';

export interface CompileJob extends VersionWish, ImportOptions {
  /** Absolute paths. What they import is compiled too. */
  readonly entries: readonly string[];
  readonly settings: CompilerSettings;
  readonly isOwn: (path: string) => boolean;
}

interface SolcError {
  readonly severity: string;
  readonly message: string;
  readonly formattedMessage?: string;
  readonly sourceLocation?: { readonly file: string; readonly start: number; readonly end: number };
}

type Outcome = { readonly build: Build } | { readonly errors: readonly SolcError[] };

const CODE_OUTPUTS = ['bytecode', 'deployedBytecode'].flatMap((code) =>
  ['object', 'sourceMap', 'linkReferences'].map((part) => `evm.${code}.${part}`),
);
const ANALYSIS_OUTPUTS = ['abi', 'storageLayout', 'transientStorageLayout'];
const ALL_OUTPUTS = [
  ...ANALYSIS_OUTPUTS,
  ...CODE_OUTPUTS,
  'evm.deployedBytecode.immutableReferences',
];

/** Compiles each file with a compiler that its pragmas, and those of its imports, allow. */
export async function compile(job: CompileJob, loading: Loading): Promise<Contract[]> {
  if (job.entries.length === 0) return [];
  const graph = new ImportGraph(job, loading);
  const finder = new SolcFinder(job.root, loading);
  const groups = groupByCompiler(graph.load(job.entries), finder, job);
  const contracts: Contract[] = [];
  // A file that two compilers read gets the code of the newer, as it would alone.
  for (const [version, units] of [...groups].sort(([a], [b]) => rcompare(a, b))) {
    const solc = await finder.obtain(
      version,
      [...units].flatMap((unit) => unit.pragmas).at(0)?.span,
    );
    const files = new Map(
      [...units].sort((a, b) => (a.name < b.name ? -1 : 1)).map((unit) => [unit.name, unit.file]),
    );
    const build = await buildOrFail(
      solc,
      files,
      { ...job.settings, remappings: graph.remappings },
      loading,
    );
    const fileOf = (name: string): SourceFile => files.get(name) ?? { path: name, text: '' };
    contracts.push(
      ...contractsOf(build, {
        origin: `solc ${version}`,
        fileOf,
        isOwn: (name) => job.isOwn(fileOf(name).path),
      }),
    );
  }
  return distinctBy(contracts, ({ id }) => id);
}

/** The ASTs and layouts of exactly these sources, without their code. */
export async function analyse(
  files: ReadonlyMap<string, SourceFile>,
  compiler: Compiler,
  root: string,
  loading: Loading,
): Promise<Build> {
  const solc = await new SolcFinder(root, loading).obtain(compiler.version);
  const outcome = await cachedOutcome(solc, files, compiler.settings, loading, ANALYSIS_OUTPUTS);
  if ('errors' in outcome) throw compileError(outcome.errors, files, solc.version);
  return outcome.build;
}

/**
 * An imported file goes with its importers: a loose pragma does not mean that the newest compiler
 * accepts it.
 */
function groupByCompiler(
  entries: readonly SourceUnit[],
  finder: SolcFinder,
  wish: VersionWish,
): Map<string, Set<SourceUnit>> {
  const groups = new Map<string, Set<SourceUnit>>();
  const closures = entries.map((entry) => ({ entry, closure: [...closureOf([entry])] }));
  const versionByPragmas = new Map<string, string>();
  for (const { entry, closure } of closures.sort((a, b) => b.closure.length - a.closure.length)) {
    if (!wish.choices && [...groups.values()].some((group) => group.has(entry))) continue;
    const pragmas = closure.flatMap((unit) => unit.pragmas);
    const key = [...new Set(pragmas.map(({ text }) => text))].sort().join(';');
    const version = getOrCompute(versionByPragmas, key, () => finder.chooseVersion(pragmas, wish));
    groups.set(version, new Set([...(groups.get(version) ?? []), ...closure]));
  }
  return groups;
}

const isStackTooDeep = (outcome: Outcome): boolean =>
  'errors' in outcome &&
  outcome.errors.some((error) =>
    /stack too deep|too deep in(side)? the stack/i.test(error.message),
  );

async function buildOrFail(
  solc: SolcPackage,
  files: ReadonlyMap<string, SourceFile>,
  settings: CompilerSettings,
  loading: Loading,
): Promise<Build> {
  let outcome = await cachedOutcome(solc, files, settings, loading);
  // The advice that solc gives is followed only where the user has chosen nothing.
  if (isStackTooDeep(outcome) && settings.optimizer === undefined && settings.viaIR === undefined) {
    const viaIR = gte(solc.version, '0.8.13');
    const retried = await cachedOutcome(
      solc,
      files,
      {
        ...settings,
        optimizer: { enabled: true, runs: DEFAULT_RUNS },
        ...(viaIR && { viaIR }),
      },
      loading,
    );
    if ('build' in retried) {
      loading.notify?.(
        `the stack is too deep for solc's defaults, so the code is compiled with the optimizer${viaIR ? ' and viaIR' : ''}`,
      );
      outcome = retried;
    }
  }
  if ('errors' in outcome) throw compileError(outcome.errors, files, solc.version);
  return outcome.build;
}

async function cachedOutcome(
  solc: SolcPackage,
  files: ReadonlyMap<string, SourceFile>,
  wanted: CompilerSettings,
  loading: Loading,
  outputs = ALL_OUTPUTS,
): Promise<Outcome> {
  const { version } = solc;
  const settings = supportedSettings(wanted, version);
  const outputSelection = { '*': { '': ['ast'], '*': outputs } };
  const sources = Object.fromEntries(
    [...files].map(([name, file]) => [name, { content: file.text }]),
  );
  const input = JSON.stringify({
    language: 'Solidity',
    sources,
    settings: { ...settings, outputSelection },
  });
  const digest = cacheKey(BUILD_FORMAT, version, input);
  // Text that is not on disk is one of many versions, and will not be seen again.
  const isPassing = [...files.values()].some(({ path }) => loading.overlay?.has(path));
  return recallLater(`build ${digest}`, () =>
    outcomeOf(solc, input, settings, digest, isPassing, loading),
  );
}

async function outcomeOf(
  solc: SolcPackage,
  input: string,
  settings: CompilerSettings,
  digest: string,
  isPassing: boolean,
  { keepsCompiler }: Loading,
): Promise<Outcome> {
  const { version } = solc;
  // The folder is in the key so that one project's package cannot answer for another's.
  const key = cacheKey(digest, solc.folder);
  const stored = host.cache.read<Outcome>('builds', key);
  if (stored) return stored;
  const output = JSON.parse(await processes.runSolc(solc, input, isPassing || keepsCompiler)) as {
    errors?: SolcError[];
  };
  const errors = (output.errors ?? []).filter((error) => error.severity === 'error');
  const compiler = { version, settings };
  const outcome =
    errors.length > 0
      ? { errors }
      : { build: { ...readSolcOutput(storedDatum(output, `solc ${version}`)), compiler } };
  // Any other failure may be one of the machine, such as a lack of memory.
  if (!isPassing && ('build' in outcome || isStackTooDeep(outcome)))
    host.cache.write('builds', key, outcome);
  return outcome;
}

function compileError(
  [first, ...others]: readonly SolcError[],
  files: ReadonlyMap<string, SourceFile>,
  version: string,
): InputError {
  const { file: name = '', start = -1, end = -1 } = first.sourceLocation ?? {};
  const file = files.get(name);
  const more =
    others.length === 0 ? '' : `, and ${others.length} more error${others.length === 1 ? '' : 's'}`;
  const span = file && spanOfBytes(file, start, end);
  return new InputError(
    `${(span ? first.message : (first.formattedMessage ?? first.message)).trim()} (solc ${version}${more})`,
    span,
  );
}
