// Puts compiler output that was found on disk to use, and keeps stale output from standing for
// newer sources.
import { host } from '#host';
import { utf8ToBytes } from '../base/bytes.ts';
import { exists } from '../base/disk.ts';
import { InputError } from '../base/input-error.ts';
import { readThrough, relativeName, type Loading } from '../base/loading.ts';
import { getOrCompute, groupBy } from '../base/maps.ts';
import type { SourceFile } from '../base/span.ts';
import { cachedKeccakHex } from '../contract/abi.ts';
import { sameCodeButMetadata } from '../contract/bytecode.ts';
import type { Bytecode, Contract } from '../contract/contract.ts';
import { bytesOf, contractsOf } from './solc/build-contracts.ts';
import type { Build, BuildCode, BuildSource } from './solc/build.ts';
import { compile } from './solc/compile.ts';
import { findSource } from './solc/imports.ts';

const { dirname, resolve } = host.paths;

export interface Prebuilt {
  readonly build: Build;
  /** The file that it was read from. */
  readonly origin: string;
  /** The folder that the names of its sources start from. */
  readonly root: string;
  readonly isOwn: (path: string) => boolean;
}

/** `unrecorded`: the file is there, but the build does not say what it held. */
type SourceState = 'same' | 'changed' | 'absent' | 'unrecorded';

export interface CheckedBuild extends Prebuilt {
  readonly sources: ReadonlyMap<string, { readonly file: SourceFile; readonly state: SourceState }>;
}

export function checkBuild(prebuilt: Prebuilt, loading: Loading): CheckedBuild {
  const sources = new Map(
    prebuilt.build.sources.map((source) => [
      source.name,
      checkSource(source, prebuilt.root, loading),
    ]),
  );
  // Where the sources are kept, one that is gone from its folder has been deleted.
  if (
    [...sources.values()].some(({ file, state }) => state !== 'absent' && prebuilt.isOwn(file.path))
  ) {
    for (const source of sources.values()) {
      const folder = dirname(source.file.path);
      if (source.state === 'absent' && exists(folder) && prebuilt.isOwn(source.file.path))
        source.state = 'changed';
    }
  }
  return { ...prebuilt, sources };
}

/** The artifacts of one project repeat the same imports. */
const hashes = new Map<string, string>();

const hashOf = (text: string): string =>
  getOrCompute(hashes, text, () => cachedKeccakHex(utf8ToBytes(text)));

function checkSource(
  { name, content, keccak }: BuildSource,
  root: string,
  loading: Loading,
): { file: SourceFile; state: SourceState } {
  const path = findSource(name, { root });
  if (path === undefined || !path.endsWith('.sol'))
    return { file: { path: path ?? resolve(root, name), text: content ?? '' }, state: 'absent' };
  const file = readThrough(loading, path);
  if (content === undefined && keccak === undefined)
    return { file, state: loading.overlay?.has(path) ? 'changed' : 'unrecorded' };
  // A checkout may have changed the line ends. Offsets in the build count those that were compiled.
  const spellings = [
    file.text,
    file.text.replace(/\r\n/g, '\n'),
    file.text.replace(/\r?\n/g, '\r\n'),
  ];
  const text = spellings.find((spelling) =>
    content === undefined ? hashOf(spelling) === keccak : spelling === content,
  );
  return text === undefined ? { file, state: 'changed' } : { file: { path, text }, state: 'same' };
}

export function pathsInState(
  { sources }: CheckedBuild,
  ...states: readonly SourceState[]
): string[] {
  return [...sources.values()]
    .filter(({ state }) => states.includes(state))
    .map(({ file }) => file.path);
}

function fileIn({ sources, origin }: CheckedBuild, name: string): SourceFile {
  return sources.get(name)?.file ?? { path: origin, text: '' };
}

/** The files that define the build's own contracts. */
function ownPathsOf(checked: CheckedBuild): string[] {
  return [
    ...new Set(checked.build.contracts.map(({ source }) => fileIn(checked, source).path)),
  ].filter(checked.isOwn);
}

export function contractsAsBuilt(checked: CheckedBuild): Contract[] {
  const fileOf = (name: string): SourceFile => fileIn(checked, name);
  return contractsOf(checked.build, {
    origin: checked.origin,
    fileOf,
    isOwn: (name) => checked.isOwn(fileOf(name).path),
  });
}

/**
 * The contracts of these builds. Those that share a compiler and settings are compiled together,
 * when they must be.
 */
export async function useBuilds(
  builds: readonly CheckedBuild[],
  loading: Loading,
): Promise<Contract[]> {
  const groups = groupBy(builds, ({ root, build }) => JSON.stringify([root, build.compiler]));
  const contracts: Contract[] = [];
  for (const group of groups.values()) {
    const stale = group.filter((checked) => pathsInState(checked, 'changed').length > 0);
    const fresh = group.filter((checked) => !stale.includes(checked));
    const partial = fresh.filter(lacksWhatSourcesGive);
    for (const checked of fresh) warnIfUnrecorded(checked, loading);
    contracts.push(
      ...fresh.filter((checked) => !partial.includes(checked)).flatMap(contractsAsBuilt),
    );
    if (stale.length > 0) contracts.push(...(await rebuildStale(stale, loading)));
    if (partial.length > 0) contracts.push(...(await completeFromSources(partial, loading)));
  }
  return contracts;
}

function warnIfUnrecorded(checked: CheckedBuild, loading: Loading): void {
  const path = pathsInState(checked, 'unrecorded').find((one) => ownPathsOf(checked).includes(one));
  if (path === undefined) return;
  const [origin, source] = [checked.origin, path].map((one) => relativeName(checked.root, one));
  loading.notify?.(
    `${origin} does not record what it was compiled from: its code is proved, whether or not ${source} has changed since`,
  );
}

function recompile(
  builds: readonly CheckedBuild[],
  entries: readonly string[],
  loading: Loading,
): Promise<Contract[]> {
  const [{ root, build }] = builds;
  const absent = builds.flatMap(({ sources }) =>
    [...sources].filter(([, { file, state }]) => state === 'absent' && file.text !== ''),
  );
  const embedded = new Map(absent.map(([name, { file }]) => [name, file.text]));
  const isOwn = (path: string): boolean => builds.some((checked) => checked.isOwn(path));
  const { version: preferred, settings = {} } = build.compiler ?? {};
  return compile(
    { root, entries: [...new Set(entries)], preferred, settings, embedded, isOwn },
    loading,
  );
}

/**
 * Says how a build is behind the files on disk, if it is. An overlay is a change that the caller
 * knows of.
 */
export function describeStaleness(checked: CheckedBuild, loading: Loading): string | undefined {
  const changed = pathsInState(checked, 'changed').find((path) => !loading.overlay?.has(path));
  return (
    changed &&
    `${relativeName(checked.root, changed)} has changed since ${relativeName(checked.root, checked.origin)} was built`
  );
}

function rebuildStale(stale: readonly CheckedBuild[], loading: Loading): Promise<Contract[]> {
  const staleness = stale.map((checked) => describeStaleness(checked, loading)).find(Boolean);
  if (staleness)
    loading.notify?.(
      `${staleness}, so the sources are compiled${stale[0].build.compiler ? ' with the same settings' : ''}`,
    );
  return recompile(stale, stale.flatMap(ownPathsOf).filter(exists), loading);
}

/**
 * Layouts, immutables and source lines need the AST of every source, which the artifact of one
 * contract lacks.
 */
function lacksWhatSourcesGive({ build, sources }: CheckedBuild): boolean {
  const isAtHand = [...sources.values()].every(({ file }) => file.text !== '');
  return (
    build.compiler !== undefined &&
    isAtHand &&
    build.sources.some((source) => source.ast === undefined)
  );
}

async function completeFromSources(
  partial: readonly CheckedBuild[],
  loading: Loading,
): Promise<Contract[]> {
  const entries = partial.flatMap((checked) =>
    checked.build.contracts.map(({ source }) => fileIn(checked, source).path),
  );
  const compiled = await orNotify(recompile(partial, entries, loading), partial[0].origin, loading);
  return partial.flatMap((checked) =>
    contractsAsBuilt(checked).map((contract, position) => {
      const { runtime, creation } = checked.build.contracts[position];
      const twin = compiled?.find(
        (one) => one.name === contract.name && one.file.path === contract.file.path,
      );
      const explained = twin && withCode(twin, runtime, creation);
      return explained ? { ...explained, id: contract.id, isOwn: contract.isOwn } : contract;
    }),
  );
}

/** The code of an artifact can be proved without what its sources would add. */
export async function orNotify<T>(
  details: Promise<T>,
  origin: string,
  loading: Loading,
): Promise<T | undefined> {
  try {
    return await details;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    loading.notify?.(
      `${origin} is used without the storage names and source lines that its sources would give: ${error.message}`,
    );
    return undefined;
  }
}

/** The compiled contract with the given bytes, if they are its own but for metadata. */
export function withCode(
  compiled: Contract,
  runtime: BuildCode,
  creation?: BuildCode,
): Contract | undefined {
  const replaced = (code: Bytecode, given: BuildCode): Bytecode | undefined =>
    sameCodeButMetadata(code.bytes, bytesOf(given))
      ? { ...code, bytes: bytesOf(given) }
      : undefined;
  const newRuntime = replaced(compiled.runtime, runtime);
  const newCreation =
    compiled.creation && creation ? replaced(compiled.creation, creation) : compiled.creation;
  return newRuntime && { ...compiled, runtime: newRuntime, creation: newCreation };
}
