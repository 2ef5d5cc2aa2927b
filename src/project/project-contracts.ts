// Decides where each contract of a project comes from: an artifact, or the compiler.
import { host } from '#host';
import { exists } from '../base/disk.ts';
import { InputError } from '../base/input-error.ts';
import {
  findInPackages,
  foldersUpFrom,
  isWithin,
  readThrough,
  relativeName,
  type Loading,
} from '../base/loading.ts';
import type { Contract } from '../contract/contract.ts';
import { readArtifact } from './artifacts.ts';
import { BYTECODE_EXTENSION, isArtifact } from './file-roles.ts';
import { nativeSolc } from './foundry/forge-compilers.ts';
import { FoundryBuild, foundrySettings, foundrySources } from './foundry/foundry-build.ts';
import { foundryFolders, foundrySolcVersion } from './foundry/foundry-config.ts';
import { HardhatConfig } from './hardhat-config.ts';
import { hardhatBuilds, mayGetAnotherCompiler } from './hardhat.ts';
import { configuredSources, pathsIn, setsCompiler, type KactConfig } from './kact-config.ts';
import {
  checkBuild,
  describeStaleness,
  pathsInState,
  useBuilds,
  type CheckedBuild,
} from './prebuilt.ts';
import type { ProjectFiles } from './project-files.ts';
import { allRemappings, remappingsFileIn } from './remappings.ts';
import { filesBelow, isSolidity } from './scan.ts';
import type { Build } from './solc/build.ts';
import { compile, type CompileJob } from './solc/compile.ts';
import { contractNamesIn, ImportGraph, type SourceUnit } from './solc/imports.ts';
import { loadVyper } from './vyper/vyper-contracts.ts';

const { basename, dirname, join, resolve } = host.paths;

export interface ContractOptions extends Loading {
  /** Adds Hardhat 3's Solidity tests to the sources. */
  readonly isForTests?: boolean;
  /** Contracts that are wanted though no behaviour names them. */
  readonly names?: readonly string[];
  /** Given the project's Solidity files, tells which of them and of their imports to compile. */
  readonly needs?: (sources: readonly SourceUnit[], files: ProjectFiles) => readonly SourceUnit[];
}

export async function loadContracts(
  files: ProjectFiles,
  options: ContractOptions,
): Promise<Contract[]> {
  const { root, config, foundry } = files;
  const { isForTests } = options;
  const hardhat = files.kind === 'hardhat' ? new HardhatConfig(root, isForTests) : undefined;
  const whole = compileJob(files, hardhat && isForTests ? hardhatTests(files, hardhat) : []);
  const needed = options.needs?.(new ImportGraph(whole, options).load(whole.entries), files);
  const job = { ...whole, wanted: needed && new Set(needed.map(({ file }) => file.path)) };
  const named = namedArtifacts(files).map((path) => checkArtifact(path, root, () => true, options));
  // The user may mean the old code or the new, and a verdict on the other would mislead.
  const staleness = named.map((checked) => describeStaleness(checked, options)).find(Boolean);
  if (staleness)
    throw new InputError(
      `${staleness}. Build it again, or give the old code as bare bytecode with its ABI.`,
      config.artifacts?.span,
    );
  // A test holds the code that it deploys, which is known again only if both are compiled alike.
  const found = isForTests && hardhat?.isReadInFull ? [] : foundBuilds(files, job, options);
  for (const { build } of found) if (build.compiler) hardhat?.refuseOutdated(build.compiler);

  const fromArtifacts = await useBuilds(named, options);
  const isNamed = (name: string): boolean =>
    fromArtifacts.some((contract) => contract.name === name);
  const usable = found.filter(
    (checked) => !hardhat || hardhat.isUniform || !mayGetAnotherCompiler(checked),
  );
  fromArtifacts.push(...(await useBuilds(usable, options)).filter(({ name }) => !isNamed(name)));

  const covered = new Set(fromArtifacts.map(({ file, name }) => `${file.path}:${name}`));
  const isCovered = (path: string): boolean =>
    covered.size > 0 &&
    contractNamesIn(readThrough(options, path)).every((name) => covered.has(`${path}:${name}`));
  const uncovered = { ...job, entries: job.entries.filter((path) => !isCovered(path)) };
  const rest = hardhat ? asHardhatWould(uncovered, hardhat, found, config, options) : uncovered;
  const compiled = await (foundry
    ? new FoundryBuild(foundry, config, rest, options).contracts()
    : compile(rest, options));
  const specs = [...files.specFiles, ...files.otherSpecFiles].map(({ text }) => text);
  const aliased = [...config.aliases.values()].map((id) => id.string());
  const names = new Set([
    ...(options.names ?? []),
    ...[...specs, ...aliased].flatMap((text) => text.match(/[\w$]+/g) ?? []),
  ]);
  return [
    ...loadVyper(files, names, options),
    ...fromArtifacts,
    ...compiled.filter(({ file, name }) => !covered.has(`${file.path}:${name}`) && !isNamed(name)),
  ];
}

/**
 * The job for files without a current artifact. They get the settings of a build only if the
 * configuration has no others.
 */
function asHardhatWould(
  job: CompileJob,
  hardhat: HardhatConfig,
  found: readonly CheckedBuild[],
  config: KactConfig,
  loading: Loading,
): CompileJob {
  if (job.entries.length === 0) return job;
  const folder = join(job.root, 'contracts');
  // A test, or a harness beside a spec, is never deployed, so any build may lend it settings.
  const own = job.entries.find(
    (path) =>
      found.length === 0 || !exists(folder) || (isWithin(folder, path) && !isTestFile(path)),
  );
  const built =
    own === undefined || hardhat.isUniform
      ? found.find(({ build }) => build.compiler)?.build.compiler
      : undefined;
  if (own !== undefined && !built && !setsCompiler(config)) {
    hardhat.refuseUnread(relativeName(job.root, own));
    loading.notify?.(
      'there are no Hardhat artifacts of some sources, so they are compiled with what the configuration plainly states. `npx hardhat compile` applies all of it',
    );
  }
  const { settings } = built ?? hardhat.compiler;
  const versions = built ? [built.version] : hardhat.compiler.versions;
  const remappings = [...(job.settings.remappings ?? []), ...(settings.remappings ?? [])];
  const wish = own === undefined ? { preferred: versions.join(' || ') } : { choices: versions };
  return {
    ...job,
    ...(versions.length > 0 && wish),
    settings: { ...settings, ...job.settings, remappings },
  };
}

const isTestFile = (path: string): boolean => path.endsWith('.t.sol');

function hardhatTests({ root, config }: ProjectFiles, { testFolder }: HardhatConfig): string[] {
  return [
    ...filesBelow(join(root, 'contracts')).filter(isTestFile),
    ...filesBelow(resolve(root, testFolder)).filter(isSolidity),
  ].filter((path) => !config.excludes(path));
}

/** Hardhat 3 knows that forge-std keeps its sources in `src`. */
function packageRemappings(root: string): string[] {
  const hasForgeStd = findInPackages(root, 'forge-std/src') !== undefined;
  return hasForgeStd ? ['forge-std/=forge-std/src/', 'forge-std/src/=forge-std/src/'] : [];
}

function compileJob(files: ProjectFiles, tests: readonly string[]): CompileJob {
  const { root, config, foundry } = files;
  const sources = configuredSources(config, root) ?? [
    ...new Set([...conventionalSources(files), ...tests]),
  ];
  const { remappings: ofForge, ...settings } = foundry ? foundrySettings(foundry, root) : {};
  const remappings = ofForge
    ? allRemappings(root, [...config.remappings, ...ofForge], [])
    : allRemappings(
        root,
        [
          ...config.remappings,
          ...remappingsFileIn(root),
          ...(tests.length > 0 ? packageRemappings(root) : []),
        ],
        [join(root, 'lib')],
      );
  const own = new Set([...sources, ...files.scan.files]);
  const ownFolders = new Set([...own].filter(isSolidity).map(dirname));
  return {
    root,
    entries: sources,
    nativeSolc: foundry && ((version) => nativeSolc(version, root)),
    version: config.solc ?? (foundry && foundrySolcVersion(foundry)),
    settings: { ...settings, ...config.settings, remappings },
    includePaths: foundry && foundryFolders(foundry, root, 'include_paths', 'libs'),
    // A deleted file, or one that only an artifact remembers, is the project's own if it lay among
    // the project's files.
    isOwn: (path) =>
      own.has(path) ||
      (!exists(path) && (ownFolders.has(dirname(path)) || isWithin(join(root, 'contracts'), path))),
  };
}

/**
 * Frameworks compile certain folders. A Solidity file beside a spec, or one that the user points
 * at, counts too.
 */
function conventionalSources({
  root,
  kind,
  target,
  foundry,
  config,
  scan,
  specFiles,
  otherSpecFiles,
}: ProjectFiles): string[] {
  const all = scan.files.filter(isSolidity);
  const hardhatFolder = join(root, 'contracts');
  if (!foundry && !(kind === 'hardhat' && exists(hardhatFolder))) return all;
  const built = foundry
    ? foundrySources(foundry, root, 'src', 'test')
    : filesBelow(hardhatFolder).filter((path) => isSolidity(path) && !isTestFile(path));
  const specFolders = new Set([...specFiles, ...otherSpecFiles].map((file) => dirname(file.path)));
  const isAsked = (path: string): boolean =>
    (target !== root && isWithin(target, path)) || specFolders.has(dirname(path));
  return [...new Set([...built.filter((path) => !config.excludes(path)), ...all.filter(isAsked)])];
}

/**
 * The artifacts in kact.json, and the one given as PATH. They are proved even where there is a
 * source of the same name.
 */
function namedArtifacts({ root, target, config }: ProjectFiles): string[] {
  const listed = config.artifacts ? pathsIn(config.artifacts, root, 'artifacts', isArtifact) : [];
  const isAsked =
    target !== root &&
    (BYTECODE_EXTENSION.test(target) || (target.endsWith('.json') && isArtifact(target)));
  return onePerContract(isAsked ? [target, ...listed] : listed);
}

/** X.bin and X.bin-runtime are one artifact. */
function onePerContract(paths: readonly string[]): string[] {
  return [...new Map(paths.map((path) => [path.replace(BYTECODE_EXTENSION, ''), path])).values()];
}

/** The artifacts that lie in the project, but for those that its sources must replace. */
function foundBuilds(files: ProjectFiles, job: CompileJob, loading: Loading): CheckedBuild[] {
  const { root, kind, scan, config } = files;
  if (config.artifacts ?? config.sources) return [];
  const outputs =
    kind === 'plain'
      ? scan.outputFolders.flatMap((folder) =>
          filesBelow(folder, (below) => basename(below) !== 'build-info'),
        )
      : [];
  const loose =
    kind === 'plain'
      ? [...scan.files, ...outputs]
      : scan.files.filter((path) => BYTECODE_EXTENSION.test(path));
  const builds = [
    ...(kind === 'hardhat' ? hardhatBuilds(root, job.isOwn, loading) : []),
    ...onePerContract(loose.filter(isArtifact)).map((path) =>
      checkArtifact(path, root, (source) => !/[\\/]node_modules[\\/]/.test(source), loading),
    ),
  ];
  if (builds.length === 0) return [];
  const defined = new Set(
    job.entries.flatMap((path) => contractNamesIn(readThrough(loading, path))),
  );
  return builds.filter((checked) => {
    const isTiedToSources = pathsInState(checked, 'same', 'changed').some(job.isOwn);
    if (isTiedToSources) return !setsCompiler(config);
    const twin = checked.build.contracts.find(({ name }) => defined.has(name));
    if (twin)
      loading.notify?.(
        `${twin.name} is compiled from its source. To prove ${relativeName(root, checked.origin)} instead, list it under "artifacts" in kact.json`,
      );
    return twin === undefined;
  });
}

function checkArtifact(
  origin: string,
  projectRoot: string,
  isOwn: (path: string) => boolean,
  loading: Loading,
): CheckedBuild {
  const build = readArtifact(origin);
  const root = sourceRootOf(build, origin) ?? projectRoot;
  const defining = new Set(build.contracts.map(({ source }) => resolve(root, source)));
  return checkBuild(
    {
      build,
      origin,
      root,
      isOwn: (path) => (path === origin || defining.has(path)) && isOwn(path),
    },
    loading,
  );
}

/** The nearest folder above an artifact that has its source, within the artifact's package. */
function sourceRootOf({ contracts }: Build, origin: string): string | undefined {
  const reach = foldersUpFrom(dirname(origin), ['package.json', '.git', 'kact.json']);
  const found = reach.find((folder) =>
    contracts.some(({ source }) => isSolidity(source) && exists(join(folder, source))),
  );
  // The sources of a package's artifact are never the project's, whatever their names.
  return found ?? (/[\\/]node_modules[\\/]/.test(origin) ? reach.at(-1) : undefined);
}
