// Reads foundry.toml.
import { dirname, resolve } from 'node:path';
import { librarySettings, readRemappings, readVersion, type CompilerSettings } from '../solidity/build.ts';
import { type Host, readThrough } from '../solidity/host.ts';
import { EVM_VERSIONS } from '../solidity/solc-versions.ts';
import { Datum, isRecord } from '../source/json.ts';
import type { SourceFile } from '../source/span.ts';
import { parseToml, spanOfKey } from '../source/toml.ts';
import { readEvmVersion } from './kact-config.ts';

type Table = Readonly<Record<string, unknown>>;

export interface FoundryConfig {
  /** `FOUNDRY_PROFILE`, or `default`. */
  readonly profileName: string;
  /** That profile over the default one, with `[fuzz]`, `[invariant]` and the like as tables in it. Keys are in snake case. */
  readonly profile: Datum;
}

/** forge takes `via-ir` and `viaIR` for `via_ir`. The keys in `optimizer_details` are solc's, and stay as they are. */
function inSnakeCase(table: Table): Table {
  return Object.fromEntries(
    Object.entries(table).map(([written, value]) => {
      const key = written
        .replaceAll('-', '_')
        .replace(/(?<=[a-z\d])(?=[A-Z])/g, '_')
        .toLowerCase();
      return [key, isRecord(value) && key !== 'optimizer_details' ? inSnakeCase(value) : value];
    }),
  );
}

function merged(base: Table, over: Table, joinsLists = false): Table {
  const valueOf = (key: string): unknown => {
    const [old, value] = [base[key], over[key]];
    if (isRecord(old) && isRecord(value)) return merged(old, value, joinsLists);
    return joinsLists && Array.isArray(old) && Array.isArray(value) ? [...old, ...value] : value;
  };
  return { ...base, ...Object.fromEntries(Object.keys(over).map((key) => [key, valueOf(key)])) };
}

const profileIn = (toml: Datum, name: string): Datum | undefined => toml.find('profile')?.find(name) ?? toml.find(name);

/** The file that a profile extends, and whether lists in both are joined. */
function inheritance(
  profile: Datum | undefined,
  { path }: SourceFile,
  host: Host,
): { file: SourceFile; joinsLists: boolean } | undefined {
  const written = profile?.find('extends');
  if (!written) return undefined;
  const [name, strategy] = isRecord(written.value) ? [written.get('path'), written.find('strategy')?.string()] : [written];
  return {
    file: readThrough(host, resolve(dirname(path), name.string()), () => name.span),
    joinsLists: (strategy ?? 'extend-arrays') === 'extend-arrays',
  };
}

export function readFoundryConfig(
  file: SourceFile,
  profileName: string,
  host: Host = {},
): FoundryConfig & { readonly hasProfile: boolean } {
  const own = parseToml(file);
  const base = inheritance(profileIn(own, profileName), file, host);
  const tomls = base ? [parseToml(base.file), own] : [own];
  const tableAt = (find: (toml: Datum) => Datum | undefined): Table =>
    tomls
      .map((toml) => inSnakeCase(find(toml)?.record() ?? {}))
      .reduce((inherited, table) => merged(inherited, table, base?.joinsLists));
  const [fuzz, invariant] = ['fuzz', 'invariant'].map((name) => tableAt((toml) => toml.find(name)));
  const [defaults, chosen] = ['default', profileName].map((name) => tableAt((toml) => profileIn(toml, name)));
  // Outside a profile, `[invariant]` takes what it lacks from `[fuzz]`. Both lie over the default profile and under the chosen one.
  const table = merged(merged(defaults, { fuzz, invariant: { ...fuzz, ...invariant } }), chosen);
  const from = file.text.indexOf(`[profile.${profileName}`);
  const profile = new Datum(
    table,
    (path) => spanOfKey(file, path, from) ?? (base && spanOfKey(base.file, path)) ?? { file, start: 0, end: 1 },
  );
  return { profileName, profile, hasProfile: profileIn(own, profileName) !== undefined };
}

/** The folders that a key of the profile names. */
export function foundryFolders({ profile }: FoundryConfig, root: string, key: string, ...defaults: string[]): string[] {
  return (profile.find(key)?.strings() ?? defaults).map((folder) => resolve(root, folder));
}

/** A `solc` that is the path of a program leaves the choice to the pragmas. */
export function foundrySolcVersion({ profile }: FoundryConfig): string | undefined {
  const solc = profile.find('solc') ?? profile.find('solc_version');
  return solc && /^[v=]?\d/.test(solc.string()) ? readVersion(solc) : undefined;
}

export function foundrySettings({ profile }: FoundryConfig): CompilerSettings {
  const [runs, evmVersion] = [profile.find('optimizer_runs')?.count(), profile.find('evm_version')];
  const enabled = profile.find('optimizer')?.boolean() ?? (runs === undefined ? undefined : runs > 0);
  const details = profile.find('optimizer_details')?.record();
  const libraries = profile.find('libraries')?.strings();
  const [bytecodeHash, revertStrings] = [profile.find('bytecode_hash')?.string(), profile.find('revert_strings')?.string()];
  const withoutCbor = profile.find('cbor_metadata')?.boolean() === false;
  return {
    remappings: readRemappings(profile.find('remappings')),
    optimizer: enabled === undefined && !details ? undefined : { enabled: enabled ?? false, runs: runs ?? 200, details },
    viaIR: profile.find('via_ir')?.boolean(),
    // forge targets the latest fork that the compiler knows, which may be later than the compiler's own default.
    evmVersion: evmVersion ? readEvmVersion(evmVersion) : EVM_VERSIONS.at(-1),
    libraries: libraries && librarySettings(libraries),
    metadata: withoutCbor
      ? { bytecodeHash: 'none', appendCBOR: false }
      : bytecodeHash === undefined
        ? undefined
        : { bytecodeHash },
    debug: revertStrings && { revertStrings },
  };
}
