// Compiles a Foundry project as forge would: the same files, with the same compilers and settings.
import satisfies from 'semver/functions/satisfies.js';
import { host } from '#host';
import { realPath } from '../../base/disk.ts';
import { catching } from '../../base/input-error.ts';
import type { Datum } from '../../base/json.ts';
import { type Loading, isWithin, relativeName } from '../../base/loading.ts';
import { getOrCompute, groupBy } from '../../base/maps.ts';
import { readSourceFile } from '../../base/read-file.ts';
import type { Contract } from '../../contract/contract.ts';
import type { KactConfig } from '../kact-config.ts';
import { tidy } from '../remappings.ts';
import { filesBelow, isSolidity } from '../scan.ts';
import { librarySettings, readRemappings } from '../solc/build.ts';
import { compile, type CompileJob, neededUnits } from '../solc/compile.ts';
import { type CompilerSettings, DEFAULT_RUNS } from '../solc/compiler.ts';
import {
  closureOf,
  type Directive,
  findSource,
  ImportGraph,
  remap,
  type SourceUnit,
} from '../solc/imports.ts';
import { SolcFinder } from '../solc/solc-packages.ts';
import { EVM_VERSIONS, readEvmVersion } from '../solc/solc-versions.ts';
import { installedByForge } from './forge-compilers.ts';
import { matchesForgeGlob } from './forge-patterns.ts';
import { type FoundryConfig, foundryFolders } from './foundry-config.ts';
import { contractsInForgeOutput } from './foundry-out.ts';

const { join, resolve } = host.paths;

const namesFile = (glob: Datum, root: string, path: string): boolean =>
  [path, relativeName(root, path)].some((name) => matchesForgeGlob(glob, name));

/** The files that forge compiles from the folders that these keys name. */
export function foundrySources(foundry: FoundryConfig, root: string, ...keys: string[]): string[] {
  const foreign = foundryFolders(foundry, root, 'libs', 'out');
  const skipped = foundry.profile.find('skip')?.oneOrMore() ?? [];
  return foundryFolders(foundry, root, ...keys)
    .flatMap((folder) => filesBelow(folder, (below) => !foreign.includes(below)))
    .filter((path) => isSolidity(path) && !skipped.some((glob) => namesFile(glob, root, path)));
}

/** What a profile, or one of its `additional_compiler_profiles`, changes in the settings. */
function withOverrides(base: CompilerSettings, table: Datum): CompilerSettings {
  const [runs, evmVersion] = [table.find('optimizer_runs')?.count(), table.find('evm_version')];
  const enabled = table.find('optimizer')?.boolean() ?? (Boolean(runs) || base.optimizer?.enabled);
  return {
    ...base,
    optimizer: { ...base.optimizer, enabled, runs: runs ?? base.optimizer?.runs },
    viaIR: table.find('via_ir')?.boolean() ?? base.viaIR,
    evmVersion: evmVersion ? readEvmVersion(evmVersion) : base.evmVersion,
    metadata: {
      ...base.metadata,
      bytecodeHash: table.find('bytecode_hash')?.string() ?? base.metadata?.bytecodeHash,
    },
  };
}

export function foundrySettings({ profile }: FoundryConfig, root: string): CompilerSettings {
  const remappings = readRemappings(profile.find('remappings')).map(tidy);
  const linked = (profile.find('libraries')?.strings() ?? []).map((library) => {
    const [file] = library.split(':');
    return (
      relativeName(root, resolve(root, remap(file, '', remappings))) + library.slice(file.length)
    );
  });
  const appendCBOR = profile.find('cbor_metadata')?.boolean() ?? true;
  const revertStrings = profile.find('revert_strings')?.string();
  const base = {
    remappings,
    optimizer: {
      enabled: false,
      runs: DEFAULT_RUNS,
      details: profile.find('optimizer_details')?.record(),
    },
    viaIR: false,
    // forge targets the latest fork that the compiler knows, which may be later than the compiler's
    // own default.
    evmVersion: EVM_VERSIONS.at(-1),
    libraries: librarySettings(linked),
    metadata: {
      bytecodeHash: 'ipfs',
      appendCBOR,
      useLiteralContent: profile.find('use_literal_content')?.boolean() ?? false,
    },
    debug: revertStrings && { revertStrings },
  };
  const settings = withOverrides(base, profile);
  return appendCBOR
    ? settings
    : { ...settings, metadata: { ...settings.metadata, bytecodeHash: 'none' } };
}

/** Whether the settings meet one of the `compilation_restrictions`. */
function meets(
  { optimizer, viaIR, evmVersion, metadata }: CompilerSettings,
  restriction: Datum,
): boolean {
  const isWithinBounds = (key: string, value: number, read: (bound: Datum) => number): boolean => {
    const [least, most] = ['min', 'max'].map(
      (side) => restriction.find(key) ?? restriction.find(`${side}_${key}`),
    );
    return (!least || read(least) <= value) && (!most || value <= read(most));
  };
  const needsOptimizer = ['optimizer_runs', 'min_optimizer_runs'].some(
    (key) => (restriction.find(key)?.count() ?? 0) > 0,
  );
  return (
    (restriction.find('via_ir')?.boolean() ?? viaIR) === viaIR &&
    (restriction.find('bytecode_hash')?.string() ?? metadata?.bytecodeHash) ===
      metadata?.bytecodeHash &&
    (!needsOptimizer || optimizer?.enabled === true) &&
    isWithinBounds('optimizer_runs', optimizer?.runs ?? DEFAULT_RUNS, (bound) => bound.count()) &&
    isWithinBounds('evm_version', EVM_VERSIONS.indexOf(evmVersion ?? ''), (bound) =>
      EVM_VERSIONS.indexOf(readEvmVersion(bound)),
    )
  );
}

/** The entries that share a compiler and its settings. */
interface ProfileJob extends CompileJob {
  readonly entries: string[];
  /** The paths of the entries and of all that they import. */
  readonly reads: Set<string>;
}

export class FoundryBuild {
  private readonly restrictions: readonly Datum[];

  constructor(
    private readonly foundry: FoundryConfig,
    private readonly config: KactConfig,
    private readonly job: CompileJob,
    private readonly loading: Loading,
  ) {
    this.restrictions = foundry.profile.find('compilation_restrictions')?.items() ?? [];
  }

  async contracts(): Promise<Contract[]> {
    const { foundry, config, job, loading } = this;
    if (job.wanted?.size === 0) return [];
    const entries = this.load(job.entries);
    const needed = neededUnits(job, entries);
    const program = job.version === undefined ? foundry.profile.find('solc') : undefined;
    if (program && !entries.filter((entry) => needed.has(entry)).every(hasExactPragma))
      program.fail(
        'kact does not run a program that a project names. Give the version of this compiler as `solc` in kact.json',
      );
    const [out] = foundryFolders(foundry, job.root, 'out');
    const [infos = join(out, 'build-info')] = foundryFolders(foundry, job.root, 'build_info_path');
    // With no version set, any will do, unless it is known which one forge would take now.
    const version =
      job.version ?? (installedByForge().length > 0 ? this.sharedVersion() : undefined);
    const mayReuse = !config.sources && this.restrictions.length === 0;
    const contracts =
      (mayReuse && (await contractsInForgeOutput(out, infos, { ...job, version }, loading))) ||
      (await this.compileAll(entries, needed));
    this.tellOfTies(contracts);
    return contracts;
  }

  /**
   * A file that is compiled several ways, for the sake of its importers, stands for the code that
   * it gives by itself.
   */
  private async compileAll(
    entries: readonly SourceUnit[],
    needed: ReadonlySet<SourceUnit>,
  ): Promise<Contract[]> {
    const contracts = new Map<string, Contract>();
    const jobs = this.jobs(entries, needed);
    const jobsWith = (path: string): ProfileJob[] => jobs.filter(({ reads }) => reads.has(path));
    const homeOf = (path: string): ProfileJob | undefined =>
      jobs.find((job) => job.entries.includes(path)) ?? jobsWith(path).at(0);
    const paths = [...needed].map(({ file }) => file.path);
    for (const [job, wanted] of groupBy(paths, homeOf)) {
      if (!job) continue;
      for (const contract of await compile({ ...job, wanted: new Set(wanted) }, this.loading)) {
        const { path } = contract.file;
        if (jobsWith(path).length > 1) Object.assign(contract, { hasOtherBuilds: true });
        if (homeOf(path) === job) contracts.set(contract.id, contract);
      }
    }
    return [...contracts.values()];
  }

  /**
   * Each file gets the first profile that meets the restrictions on it and on all that it imports.
   */
  private jobs(entries: readonly SourceUnit[], needed: ReadonlySet<SourceUnit>): ProfileJob[] {
    const { foundry, config, job } = this;
    const additional = foundry.profile.find('additional_compiler_profiles')?.items() ?? [];
    const base = foundrySettings(foundry, job.root);
    const profiles = [
      base,
      ...additional
        .toSorted((a, b) => (a.get('name').string() < b.get('name').string() ? -1 : 1))
        .map((table) => withOverrides(base, table)),
    ];
    const shared = job.version ?? this.sharedVersion();
    const jobs = new Map<string, ProfileJob>();
    const add = (entry: SourceUnit): void => {
      const units = [...closureOf([entry])];
      const restrictions = this.restrictionsOn(units);
      const index = profiles.findIndex((settings) =>
        restrictions.every((restriction) => meets(settings, restriction)),
      );
      const version = shared ?? this.versionFor(units);
      const unmet =
        index < 0
          ? restrictions[0]
          : restrictions.find((one) => !satisfies(version, rangeIn(one)?.text ?? '*'));
      unmet?.fail(
        `no compiler profile meets all the restrictions on ${entry.name} and its imports`,
      );
      const settings = {
        ...profiles[index],
        ...config.settings,
        remappings: job.settings.remappings,
      };
      const alike = getOrCompute(jobs, `${index} ${version}`, () => ({
        ...job,
        version,
        settings,
        entries: [],
        reads: new Set<string>(),
      }));
      alike.entries.push(entry.file.path);
      for (const { file } of units) alike.reads.add(file.path);
    };
    for (const entry of entries) {
      catching(
        () => add(entry),
        (fault) => {
          if (needed.has(entry)) throw fault;
        },
      );
    }
    return [...jobs.values()];
  }

  private load(paths: readonly string[]): SourceUnit[] {
    return new ImportGraph(this.job, this.loading).load(paths);
  }

  private restrictionsOn(units: readonly SourceUnit[]): Datum[] {
    return this.restrictions.filter((one) =>
      units.some(({ file }) => namesFile(one.get('paths'), this.job.root, file.path)),
    );
  }

  private versionFor(units: readonly SourceUnit[]): string {
    const finder = new SolcFinder(this.job.root, this.loading);
    const pragmas = [
      ...units.flatMap((unit) => unit.pragmas),
      ...this.restrictionsOn(units).flatMap((one) => rangeIn(one) ?? []),
    ];
    const isChosen = (preferred: string): boolean =>
      finder.chooseVersion(pragmas, { preferred }) === preferred;
    return installedByForge().find(isChosen) ?? finder.chooseVersion(pragmas, {});
  }

  /**
   * forge compiles everything with one version if it can, so one file's pragma decides for files
   * that never import it.
   */
  private sharedVersion(): string | undefined {
    const { foundry, job } = this;
    const paths = [...job.entries, ...foundrySources(foundry, job.root, 'src', 'test', 'script')];
    // A fault in a file that is not needed must not stop the run.
    return catching<string | undefined>(
      () => this.versionFor([...closureOf(this.load(paths))]),
      () => undefined,
    );
  }

  /** Another checkout of the same project may settle a tie the other way. */
  private tellOfTies(contracts: readonly Contract[]): void {
    const { foundry, job, loading } = this;
    if (foundry.ties.length === 0) return;
    const top = realPath(job.root);
    const files = new Map(contracts.map(({ file }) => [realPath(file.path), file.text]));
    const notices = foundry.ties.flatMap(({ prefix, chosen, rival }) => {
      const differs = ([path, text]: [string, string]): boolean => {
        const twin =
          isWithin(chosen, path) && findSource(relativeName(chosen, path), { root: rival });
        return Boolean(twin) && readSourceFile(twin as string).text !== text;
      };
      if (![...files].some(differs)) return [];
      const [taken, left] = [chosen, rival].map((folder) => relativeName(top, folder));
      return `${prefix} could be ${taken} or ${left}. Like forge, kact takes the first that the disk lists, ${taken}. Settle it in remappings.txt`;
    });
    for (const notice of new Set(notices)) loading.notify?.(notice);
  }
}

const hasExactPragma = (entry: SourceUnit): boolean =>
  [...closureOf([entry])].some(({ pragmas }) =>
    pragmas.some(({ text }) => /^=?\s*\d+\.\d+\.\d+$/.test(text)),
  );

/** Cargo separates the parts of a range by commas. */
function rangeIn(restriction: Datum): Directive | undefined {
  const version = restriction.find('version');
  return version && { text: version.string().replaceAll(',', ' '), span: version.span };
}
