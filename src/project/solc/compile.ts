import gte from 'semver/functions/gte.js';
import rcompare from 'semver/functions/rcompare.js';
import { catching, InputError } from '../../base/input-error.ts';
import type { Loading } from '../../base/loading.ts';
import { distinctBy, getOrCompute } from '../../base/maps.ts';
import type { SolcPackage } from '../../base/processes.ts';
import type { SourceFile } from '../../base/span.ts';
import type { Contract } from '../../contract/contract.ts';
import { spanOfBytes } from '../../contract/source-map.ts';
import { contractsOf } from './build-contracts.ts';
import type { Build } from './build.ts';
import { type Compiler, type CompilerSettings, DEFAULT_RUNS } from './compiler.ts';
import {
  closureOf,
  filesOf,
  ImportGraph,
  type ImportOptions,
  soundClosureOf,
  type SourceUnit,
} from './imports.ts';
import { SolcFinder, type VersionWish } from './solc-packages.ts';
import {
  analysisOf,
  buildsOf,
  type Compilation,
  isStackTooDeep,
  type SolcError,
} from './unit-builds.ts';

export interface CompileJob extends VersionWish, ImportOptions {
  /** Absolute paths. What they import is compiled too. */
  readonly entries: readonly string[];
  /**
   * Of the entries and their imports, the files whose code is needed; by default all. The others
   * still have their say in the choice of a compiler.
   */
  readonly wanted?: ReadonlySet<string>;
  readonly settings: CompilerSettings;
  readonly isOwn: (path: string) => boolean;
  /** A native compiler of this version, to take in place of a package. */
  readonly nativeSolc?: (version: string) => SolcPackage | undefined;
}

/** The files that the job is to compile, given the units of its entries. */
export function neededUnits({ wanted }: CompileJob, entries: SourceUnit[]): Set<SourceUnit> {
  return soundClosureOf(
    wanted ? [...closureOf(entries)].filter(({ file }) => wanted.has(file.path)) : entries,
  );
}

/** Compiles each file with a compiler that its pragmas, and those of its imports, allow. */
export async function compile(job: CompileJob, loading: Loading): Promise<Contract[]> {
  if (job.entries.length === 0) return [];
  const graph = new ImportGraph(job, loading);
  const finder = new SolcFinder(job.root, loading);
  const entries = graph.load(job.entries);
  const left = neededUnits(job, entries);
  const groups = groupByCompiler(entries, left, finder, job);
  const settings = { ...job.settings, remappings: graph.remappings };
  const contracts: Contract[] = [];
  // A file that two compilers read gets the code of the newer, as it would alone.
  for (const [version, group] of [...groups].sort(([a], [b]) => rcompare(a, b))) {
    const units = closureOf([...group].filter((unit) => left.has(unit)));
    if (units.size === 0) continue;
    for (const unit of units) left.delete(unit);
    const asking = [...units].flatMap((unit) => unit.pragmas).at(0)?.span;
    const solc = job.nativeSolc?.(version) ?? (await finder.obtain(version, asking));
    const builds = await buildOrFail(units, job, { solc, settings, loading });
    const files = filesOf(units);
    const fileOf = (name: string): SourceFile => files.get(name) ?? { path: name, text: '' };
    const isOwn = (name: string): boolean => job.isOwn(fileOf(name).path);
    const made = builds.flatMap((build) =>
      contractsOf(build, { origin: `solc ${version}`, fileOf, isOwn }),
    );
    // The order of the builds depends on what was in the cache.
    contracts.push(...made.sort((a, b) => (a.id < b.id ? -1 : 1)));
  }
  return distinctBy(contracts, ({ id }) => id);
}

/** The ASTs and layouts of exactly these sources, without their code. */
export async function analyse(
  files: ReadonlyMap<string, SourceFile>,
  { version, settings }: Compiler,
  job: CompileJob,
  loading: Loading,
): Promise<Build> {
  const solc =
    job.nativeSolc?.(version) ?? (await new SolcFinder(job.root, loading).obtain(version));
  const outcome = await analysisOf(files, { solc, settings, loading });
  if ('errors' in outcome) throw compileError(outcome.errors, files, version);
  return outcome.builds[0];
}

/**
 * An imported file goes with its importers: a loose pragma does not mean that the newest compiler
 * accepts it.
 */
function groupByCompiler(
  entries: readonly SourceUnit[],
  needed: ReadonlySet<SourceUnit>,
  finder: SolcFinder,
  wish: VersionWish,
): Map<string, Set<SourceUnit>> {
  const groups = new Map<string, Set<SourceUnit>>();
  const versionByPragmas = new Map<string, string>();
  const isGrouped = (unit: SourceUnit): boolean =>
    [...groups.values()].some((group) => group.has(unit));
  const add = (closure: ReadonlySet<SourceUnit>): void => {
    const pragmas = [...closure].flatMap((unit) => unit.pragmas);
    const key = [...new Set(pragmas.map(({ text }) => text))].sort().join(';');
    const version = getOrCompute(versionByPragmas, key, () => finder.chooseVersion(pragmas, wish));
    groups.set(version, new Set([...(groups.get(version) ?? []), ...closure]));
  };
  const closures = entries.map((entry) => ({ entry, closure: closureOf([entry]) }));
  for (const { entry, closure } of closures.sort((a, b) => b.closure.size - a.closure.size)) {
    if (!wish.choices && isGrouped(entry)) continue;
    // An entry that no compiler fits stops the run below, if it is needed.
    catching(
      () => add(closure),
      () => {},
    );
  }
  for (const unit of needed) if (!isGrouped(unit)) add(closureOf([unit]));
  return groups;
}

async function buildOrFail(
  units: ReadonlySet<SourceUnit>,
  { isOwn }: CompileJob,
  how: Compilation,
): Promise<readonly Build[]> {
  const { solc, settings, loading } = how;
  const outcome = await buildsOf(units, isOwn, how);
  if ('builds' in outcome) return outcome.builds;
  // The advice that solc gives is followed only where the user has chosen nothing.
  if (isStackTooDeep(outcome) && settings.optimizer === undefined && settings.viaIR === undefined) {
    const viaIR = gte(solc.version, '0.8.13');
    const advised = { optimizer: { enabled: true, runs: DEFAULT_RUNS }, ...(viaIR && { viaIR }) };
    const retried = await buildsOf(units, isOwn, { ...how, settings: { ...settings, ...advised } });
    if ('builds' in retried) {
      loading.notify?.(
        `the stack is too deep for solc's defaults, so the code is compiled with the optimizer${viaIR ? ' and viaIR' : ''}`,
      );
      return retried.builds;
    }
  }
  throw compileError(outcome.errors, filesOf(units), solc.version);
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
