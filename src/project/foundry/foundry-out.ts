// Takes the code from forge's `out` folder, when that is what compiling now would give.
import { dequal } from 'dequal';
import { host } from '#host';
import { cacheKey } from '../../base/cache.ts';
import { recallMade } from '../../base/disk.ts';
import { catching } from '../../base/input-error.ts';
import { parseJson } from '../../base/json.ts';
import type { Loading } from '../../base/loading.ts';
import type { Contract } from '../../contract/contract.ts';
import { readArtifact } from '../artifacts.ts';
import { readArtifactFile } from '../file-roles.ts';
import {
  checkBuild,
  contractsAsBuilt,
  orNotify,
  pathsInState,
  type CheckedBuild,
} from '../prebuilt.ts';
import { tidy } from '../remappings.ts';
import { entriesOf, filesBelow } from '../scan.ts';
import { type Build, BUILD_FORMAT, type BuildSource } from '../solc/build.ts';
import { analyse, type CompileJob, neededUnits } from '../solc/compile.ts';
import type { Compiler } from '../solc/compiler.ts';
import { contractNamesIn, ImportGraph, type SourceUnit } from '../solc/imports.ts';
import { codeSettings } from '../solc/solc-versions.ts';

/** Undefined when `out` is missing, damaged, stale, incomplete, or built with other settings. */
export async function contractsInForgeOutput(
  out: string,
  infoFolder: string,
  job: CompileJob,
  loading: Loading,
): Promise<Contract[] | undefined> {
  // Source indexes and AST ids hold within one run of solc, so the leavings of several runs are not
  // put together.
  const [info, ...laterInfos] = entriesOf(infoFolder).files;
  if (info === undefined || laterInfos.length > 0) return undefined;
  const needed = [...neededUnits(job, new ImportGraph(job, loading).load(job.entries))];
  // All of `out` can be hundreds of megabytes, so the part that these files need is kept.
  const key = cacheKey(
    BUILD_FORMAT,
    info,
    JSON.stringify([job.version, job.settings]),
    ...needed.flatMap(({ name, file }) => [name, file.text]),
  );
  const { build } = await recallMade(`forge's build ${key}`, async () => {
    const stored = host.cache.read<Excerpt>('forge-builds', key);
    const excerpt = stored ?? (await excerptOf(out, info, needed, job, loading));
    if (!stored && !excerpt.lacksAnalysis) host.cache.write('forge-builds', key, excerpt);
    return excerpt;
  });
  return build && contractsAsBuilt(checkIn(out, build, job, loading));
}

/** What forge has built of some files. */
interface Excerpt {
  readonly build?: Build;
  /** Set if solc could not add the ASTs and layouts, as it may another time. */
  readonly lacksAnalysis?: boolean;
}

const checkIn = (out: string, build: Build, job: CompileJob, loading: Loading): CheckedBuild =>
  checkBuild({ build, origin: out, root: job.root, isOwn: job.isOwn }, loading);

async function excerptOf(
  out: string,
  info: string,
  needed: readonly SourceUnit[],
  job: CompileJob,
  loading: Loading,
): Promise<Excerpt> {
  const checked = catching(
    () => readSingleBuild(out, info, job, loading),
    () => undefined,
  );
  if (!checked || !isFreshFor(needed, checked)) return {};
  const paths = new Set(needed.map(({ file }) => file.path));
  const isNeeded = (name: string): boolean => paths.has(checked.sources.get(name)!.file.path);
  const neededOf = ({ compiler, sources, contracts }: Build): Build => ({
    compiler,
    sources: sources.filter(({ name }) => isNeeded(name)),
    contracts: contracts.filter(({ source }) => isNeeded(source)),
  });
  const { build } = checked;
  if (neededOf(build).sources.every(({ ast }) => ast)) return { build: neededOf(build) };
  // By default forge keeps no AST. solc gives it and the layouts without generating code, which is
  // the slow part.
  const files = new Map([...checked.sources].map(([name, { file }]) => [name, file]));
  const analysing = analyse(files, build.compiler as Compiler, job, loading);
  const analysis = await orNotify(analysing, out, loading);
  return {
    build: neededOf(analysis ? withAnalysis(build, analysis) : build),
    lacksAnalysis: !analysis,
  };
}

function isFreshFor(needed: readonly SourceUnit[], checked: CheckedBuild): boolean {
  const built = new Set(pathsInState(checked, 'same', 'unrecorded'));
  // A file without an artifact has no recorded hash. It may hold only what no artifact depends on,
  // and so no contract.
  const unrecorded = [...checked.sources.values()].filter(({ state }) => state === 'unrecorded');
  return (
    built.size === checked.sources.size &&
    needed.every(({ file }) => built.has(file.path)) &&
    unrecorded.every(({ file }) => contractNamesIn(file).length === 0)
  );
}

/** The code and the hashes of the sources stay forge's. */
function withAnalysis(build: Build, analysis: Build): Build {
  const idOf = ({ source, name }: Build['contracts'][number]): string => `${source}:${name}`;
  const analysed = new Map(analysis.contracts.map((contract) => [idOf(contract), contract]));
  const hashes = new Map(build.sources.map(({ name, keccak }) => [name, keccak]));
  return {
    ...build,
    sources: analysis.sources.map((source) => ({ ...source, keccak: hashes.get(source.name) })),
    contracts: build.contracts.map((one) => ({
      ...(analysed.get(idOf(one)) ?? one),
      runtime: one.runtime,
      creation: one.creation,
    })),
  };
}

function readSingleBuild(
  out: string,
  info: string,
  job: CompileJob,
  loading: Loading,
): CheckedBuild | undefined {
  const infoFolder = host.paths.dirname(info);
  const names = parseJson(readArtifactFile(info)).get('source_id_to_path').entries();
  const artifacts = filesBelow(out, (folder) => folder !== infoFolder).filter((path) =>
    /\.sol[\\/][^\\/]+(?<!\.(abi|metadata))\.json$/.test(path),
  );
  const builds = artifacts
    .map((path) => readArtifact(path))
    .filter((build) => build.compiler !== undefined);
  if (builds.length === 0 || !builds.every((build) => isBuiltAs(job, build.compiler as Compiler)))
    return undefined;
  const known = new Map<string, BuildSource>();
  for (const source of builds.flatMap((build) => build.sources)) {
    const earlier = known.get(source.name);
    if (earlier && earlier.keccak !== source.keccak) return undefined;
    if (!earlier?.ast) known.set(source.name, source);
  }
  const sources = names.map(([index, name]) => ({
    ...known.get(name.string()),
    name: name.string(),
    index: Number(index),
  }));
  const contracts = builds.flatMap((build) => build.contracts);
  if (contracts.some(({ source }) => !sources.some(({ name }) => name === source)))
    return undefined;
  return checkIn(out, { compiler: builds[0].compiler, sources, contracts }, job, loading);
}

/**
 * A remapping that has come or gone may lead an import elsewhere, and is in any case hashed into
 * the code's metadata.
 */
function isBuiltAs(job: CompileJob, built: Compiler): boolean {
  const wanted = { version: job.version ?? built.version, settings: job.settings };
  const describe = (compiler: Compiler): unknown => [
    compiler.version,
    codeSettings(compiler),
    (compiler.settings.remappings ?? [])
      .map((remapping) => tidy(remapping.replace(/^:/, '')))
      .sort(),
  ];
  return dequal(describe(wanted), describe(built));
}
