// Reads foundry.toml.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import type * as Toml from 'smol-toml';
import { librarySettings, readRemappings, readVersion, type CompilerSettings } from '../solidity/build.ts';
import { EVM_VERSIONS } from '../solidity/solc-versions.ts';
import { InputError } from '../source/input-error.ts';
import { Datum, isRecord, type DataPath } from '../source/json.ts';
import type { SourceFile, Span } from '../source/span.ts';
import { readEvmVersion } from './kact-config.ts';

type Table = Readonly<Record<string, unknown>>;

export interface FoundryConfig {
  /** `FOUNDRY_PROFILE`, or `default`. */
  readonly profileName: string;
  /** That profile over the default one, with `[fuzz]`, `[invariant]` and the like as tables in it. Keys are in snake case. */
  readonly profile: Datum;
}

/** Reads any TOML file as data whose errors are located. */
export function parseToml(file: SourceFile): Datum {
  const toml = createRequire(import.meta.url)('smol-toml') as typeof Toml;
  try {
    return new Datum(toml.parse(file.text, { integersAsBigInt: 'asNeeded' }), (path) => spanOfKey(file, path));
  } catch (error) {
    if (!(error instanceof toml.TomlError)) throw error;
    const start = file.text
      .split('\n')
      .slice(0, error.line - 1)
      .reduce((offset, line) => offset + line.length + 1, error.column - 1);
    const reason = error.message.split('\n')[0].replace(/^Invalid TOML document: /, '');
    throw new InputError(`this is not valid TOML: ${reason}`, { file, start, end: start + 1 });
  }
}

/** The parser keeps no positions, so the key is looked for in the text, from `from` on if it stands there. */
function spanOfKey(file: SourceFile, path: DataPath, from = 0): Span {
  const key = String(path.findLast((step) => typeof step === 'string') ?? '').replace(/[\W_]/g, '.');
  const matches = [...file.text.matchAll(new RegExp(`(?<=^[ \\t]*|[{,.[][ \\t]*)${key}(?=[ \\t]*[=\\].])`, 'gm'))];
  const match = matches.find(({ index }) => index >= from) ?? matches.at(0);
  return { file, start: match?.index ?? 0, end: (match?.index ?? 0) + key.length };
}

function merged(base: Table, over: Table): Table {
  const overrides = Object.entries(over).map(([written, value]) => {
    const key = written.replaceAll('-', '_');
    return [key, isRecord(value) && isRecord(base[key]) ? merged(base[key], value) : value];
  });
  return { ...base, ...Object.fromEntries(overrides) };
}

export function readFoundryConfig(file: SourceFile, profileName: string): FoundryConfig & { readonly hasProfile: boolean } {
  const toml = parseToml(file);
  const { profile: _profiles, ...sections } = toml.record();
  const profileCalled = (name: string): Table | undefined => (toml.find('profile')?.find(name) ?? toml.find(name))?.record();
  const chosen = profileCalled(profileName);
  const table = [sections, profileCalled('default') ?? {}, chosen ?? {}].reduce(merged, {});
  const from = file.text.indexOf(`[profile.${profileName}`);
  return { profileName, profile: new Datum(table, (path) => spanOfKey(file, path, from)), hasProfile: chosen !== undefined };
}

/** The folders that a key of the profile names. */
export function foundryFolders({ profile }: FoundryConfig, root: string, key: string, ...defaults: string[]): string[] {
  return (
    profile
      .find(key)
      ?.oneOrMore()
      .map((item) => item.string()) ?? defaults
  ).map((folder) => resolve(root, folder));
}

/** A `solc` that is the path of a program leaves the choice to the pragmas. */
export function foundrySolcVersion({ profile }: FoundryConfig): string | undefined {
  const solc = profile.find('solc_version') ?? profile.find('solc');
  return solc && /^[v=]?\d/.test(solc.string()) ? readVersion(solc) : undefined;
}

export function foundrySettings({ profile }: FoundryConfig): CompilerSettings {
  const [runs, evmVersion] = [profile.find('optimizer_runs')?.count(), profile.find('evm_version')];
  const enabled = profile.find('optimizer')?.boolean() ?? (runs === undefined ? undefined : runs > 0);
  const details = profile.find('optimizer_details')?.record();
  const libraries = profile
    .find('libraries')
    ?.items()
    .map((item) => item.string());
  const [bytecodeHash, revertStrings] = [profile.find('bytecode_hash')?.string(), profile.find('revert_strings')?.string()];
  const withoutCbor = profile.find('cbor_metadata')?.boolean() === false;
  return {
    remappings: readRemappings(profile.find('remappings')),
    optimizer: enabled === undefined && !details ? undefined : { enabled: enabled ?? false, runs: runs ?? 200, details },
    viaIR: profile.find('via_ir')?.boolean(),
    // forge targets the latest fork that the compiler knows, which may be later than the compiler's own default.
    evmVersion: evmVersion ? readEvmVersion(evmVersion) : EVM_VERSIONS.at(-1),
    libraries: libraries && librarySettings(libraries),
    metadata: withoutCbor ? { bytecodeHash: 'none', appendCBOR: false } : bytecodeHash && { bytecodeHash },
    debug: revertStrings && { revertStrings },
  };
}
