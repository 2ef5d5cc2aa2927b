// The contracts of a klab project: from its compiler output, or compiled as its build would have.
import { dequal } from 'dequal';
import { host } from '#host';
import { exists } from '../../base/disk.ts';
import type { Datum } from '../../base/json.ts';
import { isWithin, relativeName, type Loading } from '../../base/loading.ts';
import { didYouMean } from '../../base/suggest.ts';
import { compilerVersionIn, sameCodeButMetadata } from '../../contract/bytecode.ts';
import type { Contract } from '../../contract/contract.ts';
import { readArtifact } from '../artifacts.ts';
import {
  checkBuild,
  type CheckedBuild,
  contractsAsBuilt,
  pathsInState,
  useBuilds,
  withCode,
} from '../prebuilt.ts';
import type { ProjectFiles } from '../project-files.ts';
import { allRemappings, remappingsFileIn } from '../remappings.ts';
import { filesBelow, isSolidity } from '../scan.ts';
import { bareRuntime, bytesOf } from '../solc/build-contracts.ts';
import { type Build, readCode } from '../solc/build.ts';
import { compile, type CompileJob } from '../solc/compile.ts';
import { DEFAULT_RUNS } from '../solc/compiler.ts';
import { codeSettings } from '../solc/solc-versions.ts';
import { ownCopyRemappings } from './dapp-packages.ts';
import type { StatedCompiler } from './dapp-scripts.ts';
import { statedCompiler } from './klab-compiler.ts';
import type { KlabConfig } from './klab-config.ts';

const { join, resolve } = host.paths;

/**
 * The compilers of klab's time. An open-ended pragma from then does not mean that a later one
 * accepts the code.
 */
const KLAB_ERA = '<0.6.0';

interface Implementation {
  readonly alias: string;
  readonly json: Datum;
  readonly source?: string;
  readonly output: string;
}

interface Dapp extends Pick<CompileJob, 'root' | 'isOwn'> {
  readonly stated: StatedCompiler;
}

/** Code that the sources should give, which tells the compiler and whether it optimized. */
interface KnownCode {
  readonly one: Implementation;
  readonly bytes: Uint8Array;
}

export async function loadKlabContracts(
  files: ProjectFiles,
  { json }: KlabConfig,
  loading: Loading,
): Promise<{ contracts: Contract[]; aliases: Map<string, Contract> }> {
  const dappRoot = resolve(files.root, json.find('dapp_root')?.string() ?? '.');
  const sharedOutput = resolve(
    dappRoot,
    json.find('solc_output_path')?.string() ?? 'out/dapp.sol.json',
  );
  const implementations = json
    .get('implementations')
    .entries()
    .map(([alias, item]): Implementation => {
      const [source, output] = [item.find('src')?.string(), item.find('solc_output')?.string()];
      return {
        alias,
        json: item,
        source: source && resolve(dappRoot, source),
        output: output ? resolve(files.root, output) : sharedOutput,
      };
    });
  const isOwn = (path: string): boolean =>
    implementations.some(({ source }) => source === path) ||
    (isWithin(dappRoot, path) && !isWithin(join(dappRoot, 'lib'), path));

  const outputs = [...new Set(implementations.map(({ output }) => output).filter(exists))];
  const hasCode = implementations.every(
    ({ json: item, output }) => item.find('bin_runtime') ?? outputs.includes(output),
  );
  const dapp = { root: dappRoot, isOwn, stated: statedCompiler(files, dappRoot, hasCode, loading) };

  const byOutput = new Map<string, Contract[]>();
  for (const origin of outputs) {
    const users = implementations.filter(({ output }) => output === origin);
    const checked = checkBuild(
      { build: readArtifact(origin), origin, root: dappRoot, isOwn },
      loading,
    );
    byOutput.set(origin, await currentContracts(checked, users, dapp, files, loading));
  }
  const unbuilt = implementations.filter(({ output }) => !byOutput.has(output));
  const compiled = unbuilt.length > 0 ? await compileAsDapp(unbuilt, dapp, files, loading) : [];

  const aliases = new Map(
    implementations.map((one) => [
      one.alias,
      codeToProve(one, contractFor(one, byOutput.get(one.output) ?? compiled), loading),
    ]),
  );
  const named = [...aliases.values()];
  const all = new Map(
    [...compiled, ...[...byOutput.values()].flat(), ...named].map((contract) => [
      contract.id,
      contract,
    ]),
  );
  return { contracts: [...all.values()], aliases };
}

/**
 * Whether the output's compiler, as far as it is recorded, is the one that the project states now.
 */
function isBuiltAsStated({ compiler }: Build, { version, settings }: StatedCompiler): boolean {
  if (!compiler) return true;
  const withStated = { version: compiler.version, settings: { ...compiler.settings, ...settings } };
  const recordsSettings = Object.keys(compiler.settings).length > 0;
  return (
    (version ?? compiler.version) === compiler.version &&
    (!recordsSettings || dequal(codeSettings(withStated), codeSettings(compiler)))
  );
}

/** The output's contracts, unless the sources would give others today. */
async function currentContracts(
  checked: CheckedBuild,
  users: readonly Implementation[],
  dapp: Dapp,
  files: ProjectFiles,
  loading: Loading,
): Promise<Contract[]> {
  const name = relativeName(files.root, checked.origin);
  const hasSources = pathsInState(checked, 'same', 'changed', 'unrecorded').some(dapp.isOwn);
  if (!hasSources || users.every(({ json }) => json.find('bin_runtime')))
    return useBuilds([checked], loading);
  if (!isBuiltAsStated(checked.build, dapp.stated)) {
    loading.notify?.(
      `${name} was built with another compiler or other settings than the project now states, so the sources are compiled`,
    );
    return compileAsDapp(users, dapp, files, loading);
  }
  if (!pathsInState(checked, 'unrecorded').some(dapp.isOwn)) return useBuilds([checked], loading);

  // Output without metadata does not say what it was compiled from, so only compiling tells.
  const built = users.map((one) => ({
    one,
    bytes: contractFor(one, contractsAsBuilt(checked)).runtime.bytes,
  }));
  const stated = {
    ...dapp.stated,
    version: dapp.stated.version ?? checked.build.compiler?.version,
  };
  const compiled = await compileAsDapp(users, { ...dapp, stated }, files, loading, built);
  if (!built.every((known) => explains(compiled, known)))
    loading.notify?.(`${name} is not the code that the sources give, so they are compiled`);
  return compiled;
}

const explains = (contracts: readonly Contract[], { one, bytes }: KnownCode): boolean =>
  sameCodeButMetadata(contractFor(one, contracts).runtime.bytes, bytes);

function contractFor(
  { alias, json, source }: Implementation,
  contracts: readonly Contract[],
): Contract {
  const name = json.find('name')?.string() ?? alias;
  const inSource = contracts.filter(
    (contract) => source === undefined || contract.file.path === source,
  );
  const found = inSource
    .filter((contract) => contract.name === name)
    .sort((a, b) => Number(b.kind === 'contract') - Number(a.kind === 'contract'));
  const where = json.find('src')?.string() ?? 'the compiler output';
  return (
    found.at(0) ??
    json.fail(
      `there is no contract \`${name}\` in ${where}.${didYouMean(
        name,
        inSource.map((one) => one.name),
      )}`,
    )
  );
}

/**
 * `bin_runtime` is what klab proves. A mutant or an unsaved edit is about the sources, so there
 * they count.
 */
function codeToProve(
  { alias, json }: Implementation,
  compiled: Contract,
  loading: Loading,
): Contract {
  const given = json.find('bin_runtime');
  if (!given || [...compiled.sources.values()].some(({ file }) => loading.overlay?.has(file.path)))
    return compiled;
  const code = readCode(given);
  const matched = withCode(compiled, code);
  if (matched) return matched;
  loading.notify?.(
    `the bin_runtime of ${alias} is not the code of ${compiled.id}. It is proved as given, without source lines or storage names`,
  );
  const runtime = bareRuntime(given);
  return {
    ...compiled,
    runtime,
    solcVersion: compilerVersionIn(runtime.bytes),
    settings: undefined,
    creation: undefined,
    storage: undefined,
    transientStorage: undefined,
  };
}

async function compileAsDapp(
  implementations: readonly Implementation[],
  { stated, ...place }: Dapp,
  { root, config }: ProjectFiles,
  loading: Loading,
  built: readonly KnownCode[] = [],
): Promise<Contract[]> {
  const entries = implementations.flatMap(({ json, source, output }) => {
    const paths =
      source === undefined
        ? filesBelow(join(place.root, 'src')).filter(isSolidity)
        : [source].filter(exists);
    const [noOutput, noSource] = [output, source ?? join(place.root, 'src')].map((path) =>
      relativeName(root, path),
    );
    return paths.length > 0
      ? paths
      : json.fail(
          `found neither the compiler output ${noOutput} nor ${noSource}. Is a git submodule missing?`,
        );
  });
  const given = implementations.flatMap((one) => {
    const code = one.json.find('bin_runtime');
    return code ? [{ one, bytes: bytesOf(readCode(code)) }] : [];
  });
  const known = [...given, ...built];
  const written = [
    ...config.remappings,
    ...(stated.settings.remappings ?? []),
    ...remappingsFileIn(place.root),
  ];
  const shared = allRemappings(place.root, written, [join(place.root, 'lib')]);
  // Older releases of dapp share one copy among all packages. A bin_runtime is proved whichever it
  // came from.
  const ownCopies = given.length > 0 ? [] : ownCopyRemappings(place.root, shared, written);
  const remappings = [...shared, ...ownCopies];
  const versionOf = (codes: readonly KnownCode[]): string | undefined =>
    codes.map(({ bytes }) => compilerVersionIn(bytes)).find(Boolean);
  // A bin_runtime is what is proved, whatever the scripts would build.
  const version = config.solc ?? (versionOf(given) === undefined ? stated.version : undefined);
  const settings = { ...stated.settings, remappings };
  const job = {
    ...place,
    entries: [...new Set(entries)],
    version,
    preferred: versionOf(known) ?? KLAB_ERA,
    settings,
  };
  const asStated = await compile(job, loading);
  const isOpen =
    config.settings.optimizer === undefined &&
    (given.length > 0 || settings.optimizer === undefined);
  if (known.length === 0 || !isOpen || known.some((code) => explains(asStated, code)))
    return asStated;
  const optimizer = { enabled: !settings.optimizer?.enabled, runs: DEFAULT_RUNS };
  const otherwise = await compile({ ...job, settings: { ...settings, optimizer } }, loading);
  return known.some((code) => explains(otherwise, code)) ? otherwise : asStated;
}
