// The contracts of a klab project: from its compiler output, or compiled as its build would have.
import { join, resolve } from 'node:path';
import { readCode, readVersion, type CompilerSettings } from '../solidity/build.ts';
import { bytesOf } from '../solidity/build-contracts.ts';
import { compilerVersionIn } from '../solidity/bytecode.ts';
import { compile, type CompileJob } from '../solidity/compile.ts';
import type { Contract } from '../solidity/contract.ts';
import { isWithin, relativeName, type Host } from '../solidity/host.ts';
import { exists } from '../source/disk.ts';
import { parseJson, type Datum } from '../source/json.ts';
import { readSourceFile } from '../source/read-file.ts';
import { didYouMean } from '../source/suggest.ts';
import { readArtifact } from './artifacts.ts';
import type { KlabConfig } from './klab-config.ts';
import { checkBuild, useBuilds, withCode } from './prebuilt.ts';
import type { ProjectFiles } from './project-files.ts';
import { allRemappings, remappingsFileIn } from './remappings.ts';
import { filesBelow, isSolidity } from './scan.ts';

/** The compilers of klab's time. An open-ended pragma from then does not mean that a later one accepts the code. */
const KLAB_ERA = '<0.6.0';

interface Implementation {
  readonly alias: string;
  readonly json: Datum;
  readonly source?: string;
  readonly output: string;
}

export async function loadKlabContracts(
  files: ProjectFiles,
  { json }: KlabConfig,
  host: Host,
): Promise<{ contracts: Contract[]; aliases: Map<string, Contract> }> {
  const dappRoot = resolve(files.root, json.find('dapp_root')?.string() ?? '.');
  const sharedOutput = resolve(dappRoot, json.find('solc_output_path')?.string() ?? 'out/dapp.sol.json');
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
    implementations.some(({ source }) => source === path) || (isWithin(dappRoot, path) && !isWithin(join(dappRoot, 'lib'), path));

  const byOutput = new Map<string, Contract[]>();
  for (const origin of new Set(implementations.map(({ output }) => output).filter(exists))) {
    byOutput.set(
      origin,
      await useBuilds([checkBuild({ build: readArtifact(origin), origin, root: dappRoot, isOwn }, host)], host),
    );
  }
  const unbuilt = implementations.filter(({ output }) => !byOutput.has(output));
  const compiled = unbuilt.length > 0 ? await compileAsDapp(unbuilt, { root: dappRoot, isOwn }, files, host) : [];

  const aliases = new Map(
    implementations.map((one) => [one.alias, codeToProve(one, contractFor(one, byOutput.get(one.output) ?? compiled), host)]),
  );
  const named = [...aliases.values()];
  const all = new Map([...compiled, ...[...byOutput.values()].flat(), ...named].map((contract) => [contract.id, contract]));
  return { contracts: [...all.values()], aliases };
}

function contractFor({ alias, json, source }: Implementation, contracts: readonly Contract[]): Contract {
  const name = json.find('name')?.string() ?? alias;
  const inSource = contracts.filter((contract) => source === undefined || contract.file.path === source);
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

/** `bin_runtime` is what klab proves. A mutant or an unsaved edit is about the sources, so there they count. */
function codeToProve({ alias, json }: Implementation, compiled: Contract, host: Host): Contract {
  const given = json.find('bin_runtime');
  if (!given || [...compiled.sources.values()].some(({ file }) => host.overlay?.has(file.path))) return compiled;
  const code = readCode(given);
  const matched = withCode(compiled, code);
  if (matched) return matched;
  host.notify?.(
    `the bin_runtime of ${alias} is not the code of ${compiled.id}. It is proved as given, without source lines or storage names`,
  );
  const runtime = { bytes: bytesOf(code), immutables: [], links: [] };
  return { ...compiled, runtime, creation: undefined, storage: undefined, transientStorage: undefined };
}

async function compileAsDapp(
  implementations: readonly Implementation[],
  place: Pick<CompileJob, 'root' | 'isOwn'>,
  { root, config }: ProjectFiles,
  host: Host,
): Promise<Contract[]> {
  const entries = implementations.flatMap(({ json, source, output }) => {
    const paths = source === undefined ? filesBelow(join(place.root, 'src')).filter(isSolidity) : [source].filter(exists);
    const [noOutput, noSource] = [output, source ?? join(place.root, 'src')].map((path) => relativeName(root, path));
    return paths.length > 0
      ? paths
      : json.fail(`found neither the compiler output ${noOutput} nor ${noSource}. Is a git submodule missing?`);
  });
  const given = implementations.flatMap((one) => {
    const code = one.json.find('bin_runtime');
    return code ? [{ one, code: readCode(code) }] : [];
  });
  const stated = statedCompiler(place.root);
  const remappings = allRemappings(
    place.root,
    [...config.remappings, ...remappingsFileIn(place.root)],
    [join(place.root, 'lib')],
  );
  const settings = { ...stated.settings, ...config.settings, remappings };
  const preferred = given.map(({ code }) => compilerVersionIn(bytesOf(code))).find(Boolean) ?? stated.version ?? KLAB_ERA;
  const job = { ...place, entries: [...new Set(entries)], version: config.solc, preferred, settings };
  const plain = await compile(job, host);
  const explains = (contracts: readonly Contract[]): boolean =>
    given.some(({ one, code }) => withCode(contractFor(one, contracts), code));
  if (given.length === 0 || settings.optimizer !== undefined || explains(plain)) return plain;
  const optimized = await compile({ ...job, settings: { ...settings, optimizer: { enabled: true, runs: 200 } } }, host);
  return explains(optimized) ? optimized : plain;
}

/** What the build's own configuration, dapp's or Waffle's, says of the compiler. */
function statedCompiler(dappRoot: string): { version?: string; settings: CompilerSettings } {
  const [waffle, dapprc] = [['.waffle.json', 'waffle.json'], ['.dapprc']].map((names) =>
    names.map((name) => join(dappRoot, name)).find(exists),
  );
  if (waffle !== undefined) {
    const json = parseJson(readSourceFile(waffle));
    const { optimizer, evmVersion } = (json.find('compilerOptions')?.record() ?? {}) as CompilerSettings;
    const version = json.find('compilerVersion');
    return {
      version: version && /^v?\d/.test(version.string()) ? readVersion(version) : undefined,
      settings: { optimizer, evmVersion },
    };
  }
  const script = dapprc === undefined ? '' : readSourceFile(dapprc).text;
  const variable = (name: string): string | undefined =>
    new RegExp(`^\\s*(?:export\\s+)?${name}=["']?([\\w.]+)`, 'm').exec(script)?.[1];
  const isOptimized = ['1', 'true', 'yes'].includes(variable('DAPP_BUILD_OPTIMIZE') ?? '');
  const optimizer = isOptimized ? { enabled: true, runs: Number(variable('DAPP_BUILD_OPTIMIZE_RUNS') ?? 200) } : undefined;
  return { version: variable('DAPP_SOLC_VERSION'), settings: { optimizer } };
}
