// What differs between releases of solc.
import gte from 'semver/functions/gte.js';
import type { Datum } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import { type Compiler, type CompilerSettings, DEFAULT_RUNS } from './compiler.ts';

/** The first release with standard JSON and the compact AST. */
export const OLDEST_SOLC = '0.4.12';
const NEWEST_KNOWN_SOLC = '0.8.39';

/** The last patch of each finished series. */
const LAST_PATCH: Readonly<Record<number, number>> = { 4: 26, 5: 17, 6: 12, 7: 6 };

/**
 * Each EVM version, the release from which solc can target it, and the one that made it the
 * default.
 */
const TARGETS: readonly (readonly [name: string, since: string, defaultSince?: string])[] = [
  ['homestead', '0.4.21'],
  ['tangerineWhistle', '0.4.21'],
  ['spuriousDragon', '0.4.21'],
  ['byzantium', '0.4.21', '0.0.0'],
  ['constantinople', '0.4.21'],
  ['petersburg', '0.5.5', '0.5.5'],
  ['istanbul', '0.5.13', '0.5.14'],
  ['berlin', '0.8.5', '0.8.5'],
  ['london', '0.8.7', '0.8.7'],
  ['paris', '0.8.18', '0.8.18'],
  ['shanghai', '0.8.20', '0.8.20'],
  ['cancun', '0.8.24', '0.8.25'],
  ['prague', '0.8.27', '0.8.30'],
  ['osaka', '0.8.29', '0.8.31'],
];

export const EVM_VERSIONS = TARGETS.map(([name]) => name);

/** The releases from OLDEST_SOLC up to `latest`, newest first. */
export function releasesUpTo(latest: string): string[] {
  const [, lastMinor, lastPatch] = latest.split('.').map(Number);
  const series = Object.entries({ ...LAST_PATCH, [lastMinor]: lastPatch });
  const all = series.flatMap(([minor, last]) =>
    Array.from({ length: last + 1 }, (_, patch) => `0.${minor}.${patch}`),
  );
  return all.filter((version) => gte(version, OLDEST_SOLC)).reverse();
}

export function readEvmVersion(name: Datum): string {
  const written = name.string();
  const known = EVM_VERSIONS.find((version) => version.toLowerCase() === written.toLowerCase());
  if (known) return known;
  const advice =
    didYouMean(written, EVM_VERSIONS) || ` The latest that kact knows is ${EVM_VERSIONS.at(-1)}.`;
  return name.fail(`unknown EVM version \`${written}\`.${advice}`);
}

/** A later release may default to a later fork. */
const hasKnownDefault = (solc: string): boolean => gte(NEWEST_KNOWN_SOLC, solc);

export function defaultEvmVersion(solc: string): string | undefined {
  if (!hasKnownDefault(solc)) return `the default of solc ${solc}`;
  return TARGETS.findLast(
    ([, , defaultSince]) => defaultSince !== undefined && gte(solc, defaultSince),
  )?.[0];
}

/**
 * The settings without those that this compiler would refuse as unknown, which forge leaves out
 * too.
 */
export function supportedSettings(
  { evmVersion, viaIR, debug, metadata, ...rest }: CompilerSettings,
  solc: string,
): CompilerSettings {
  const since = <T>(version: string, value: T): T | undefined =>
    gte(solc, version) ? value : undefined;
  return {
    ...rest,
    evmVersion: evmVersion
      ? supportedEvmVersion(evmVersion, solc)
      : hasKnownDefault(solc)
        ? undefined
        : EVM_VERSIONS.at(-1),
    viaIR: since('0.7.5', viaIR || undefined),
    debug: since('0.6.3', debug),
    metadata: metadata && {
      ...metadata,
      bytecodeHash: since('0.6.0', metadata.bytecodeHash),
      appendCBOR: since('0.8.18', metadata.appendCBOR),
    },
  };
}

/**
 * The settings that bear on code, in one spelling: the optimizer and the target always, and the
 * rest where they are not solc's defaults.
 */
export function codeSettings({ version, settings }: Compiler): CompilerSettings {
  const stated = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== null));
  const {
    optimizer = {},
    viaIR,
    evmVersion,
    metadata = {},
    debug,
    libraries = {},
  } = supportedSettings(stated, version);
  const { revertStrings = 'default' } = (debug ?? {}) as { revertStrings?: string };
  const unusualMetadata = {
    ...((metadata.bytecodeHash ?? 'ipfs') !== 'ipfs' && { bytecodeHash: metadata.bytecodeHash }),
    ...(metadata.appendCBOR === false && { appendCBOR: false }),
    ...(metadata.useLiteralContent === true && { useLiteralContent: true }),
  };
  const { enabled = false, runs = DEFAULT_RUNS, details } = optimizer;
  return {
    optimizer: { enabled, runs, ...(details !== undefined && { details }) },
    ...(viaIR && { viaIR }),
    evmVersion: evmVersion ?? defaultEvmVersion(version),
    ...(Object.keys(unusualMetadata).length > 0 && { metadata: unusualMetadata }),
    ...(revertStrings !== 'default' && { debug: { revertStrings } }),
    ...(Object.keys(libraries as object).length > 0 && { libraries }),
  };
}

/**
 * `wanted`, or the latest before it that this compiler knows; undefined when it has no such
 * setting.
 */
export function supportedEvmVersion(wanted: string, solc: string): string | undefined {
  return TARGETS.slice(0, EVM_VERSIONS.indexOf(wanted) + 1).findLast(([, since]) =>
    gte(solc, since),
  )?.[0];
}
