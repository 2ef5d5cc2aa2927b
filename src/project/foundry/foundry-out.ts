// Takes the code from forge's `out` folder, when that is what compiling now would give.
import { dequal } from 'dequal';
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
import type { Build, BuildSource } from '../solc/build.ts';
import { analyse, type CompileJob, neededUnits } from '../solc/compile.ts';
import type { Compiler } from '../solc/compiler.ts';
import { contractNamesIn, ImportGraph } from '../solc/imports.ts';
import { codeSettings } from '../solc/solc-versions.ts';

/** Undefined when `out` is missing, damaged, stale, incomplete, or built with other settings. */
export async function contractsInForgeOutput(
  out: string,
  infoFolder: string,
  job: CompileJob,
  loading: Loading,
): Promise<Contract[] | undefined> {
  const checked = catching(
    () => readSingleBuild(out, infoFolder, job, loading),
    () => undefined,
  );
  if (!checked) return undefined;
  const built = new Set(pathsInState(checked, 'same', 'unrecorded'));
  const needed = neededUnits(job, new ImportGraph(job, loading).load(job.entries));
  if (built.size < checked.sources.size || ![...needed].every((unit) => built.has(unit.file.path)))
    return undefined;
  // A file without an artifact has no recorded hash. It may hold only what no artifact depends on,
  // and so no contract.
  const unrecorded = [...checked.sources.values()].filter(({ state }) => state === 'unrecorded');
  if (unrecorded.some(({ file }) => contractNamesIn(file).length > 0)) return undefined;

  // By default forge keeps no AST. solc gives it and the layouts without generating code, which is
  // the slow part.
  const { build } = checked;
  if (build.sources.every((source) => source.ast)) return contractsAsBuilt(checked);
  const files = new Map([...checked.sources].map(([name, { file }]) => [name, file]));
  const analysis = await orNotify(
    analyse(files, build.compiler as Compiler, job, loading),
    out,
    loading,
  );
  if (!analysis) return contractsAsBuilt(checked);
  const analysed = new Map(
    analysis.contracts.map((contract) => [`${contract.source}:${contract.name}`, contract]),
  );
  const contracts = build.contracts.map((one) => ({
    ...(analysed.get(`${one.source}:${one.name}`) ?? one),
    runtime: one.runtime,
    creation: one.creation,
  }));
  return contractsAsBuilt({
    ...checked,
    build: { ...build, sources: analysis.sources, contracts },
  });
}

/**
 * Source indexes and AST ids hold within one run of solc, so the leavings of several runs are not
 * put together.
 */
function readSingleBuild(
  out: string,
  infoFolder: string,
  job: CompileJob,
  loading: Loading,
): CheckedBuild | undefined {
  const infos = entriesOf(infoFolder).files;
  if (infos.length !== 1) return undefined;
  const names = parseJson(readArtifactFile(infos[0])).get('source_id_to_path').entries();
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
  const build: Build = { compiler: builds[0].compiler, sources, contracts };
  return checkBuild({ build, origin: out, root: job.root, isOwn: job.isOwn }, loading);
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
