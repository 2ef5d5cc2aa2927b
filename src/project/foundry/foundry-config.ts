// The configuration of a Foundry project: forge's own word where it is installed, and else kact's
// reading of the same sources.
import { dequal } from 'dequal';
import { host } from '#host';
import { observeList, realPath } from '../../base/disk.ts';
import type { Datum } from '../../base/json.ts';
import type { Loading } from '../../base/loading.ts';
import { readVersion } from '../solc/build.ts';
import { EVM_VERSIONS, supportedEvmVersion } from '../solc/solc-versions.ts';
import { bearsOnProofs, FORGE_RELEASE, isKnownKey, refuseUnfollowed } from './forge-keys.ts';
import {
  type ForgeEnvironment,
  forgeEnvironment,
  type Layer,
  layerAt,
  layersOf,
  profileOf,
} from './forge-profile.ts';
import { forgeRemappings, type Tie } from './forge-remappings.ts';
import { isUnknown } from './forge-variables.ts';
import { configOfInstalledForge, versionOfCompiler } from './installed-forge.ts';

const { isAbsolute, join, resolve } = host.paths;

export interface FoundryConfig {
  /** `FOUNDRY_PROFILE`, or `default`. */
  readonly profileName: string;
  /**
   * All sources of settings together, with `[fuzz]` and `[invariant]` as tables and every
   * remapping. Keys are in snake case.
   */
  readonly profile: Datum;
  readonly ties: readonly Tie[];
}

/** forge has a default for each of these, but kact's fuzzer has its own. */
const OWN_TO_KACT = ['fuzz', 'invariant'];

export function loadFoundryConfig(
  root: string,
  chosenProfile: string | undefined,
  loading: Loading,
): FoundryConfig {
  const environment = forgeEnvironment(root, chosenProfile, loading);
  const { profileName, variables } = environment;
  const written = layersOf(root, environment);
  if (profileName !== 'default' && !written.some(({ hasProfile }) => hasProfile))
    loading.notify?.(`foundry.toml has no profile \`${profileName}\`, so the default one is used`);

  // This also looks at all that forge's answer depends on, which is how a later run knows that the
  // answer still holds.
  const { remappings, ties } = forgeRemappings(root, profileOf(written), environment);
  const ownReading = [
    ...written,
    layerAt(join(root, 'foundry.toml'), { remappings }),
    ...compilerNamedByUser(root, written, environment),
  ];
  const forgeSays = loading.overlay?.has(join(root, 'foundry.toml'))
    ? undefined
    : configOfInstalledForge(root, profileName, loading);
  const profile = profileOf(
    forgeSays ? [...ownReading, correctionsBy(forgeSays, profileOf(ownReading), root)] : ownReading,
  );

  refuseUnfollowed(profile, (key) => forgeSays !== undefined && !(key in forgeSays));
  const ignored = [
    ...Object.keys(profile.record()).filter((key) => !isKnownKey(key)),
    ...variables.filter(isUnknown).map(({ name }) => name),
  ];
  if (ignored.length > 0)
    loading.notify?.(
      `forge ${FORGE_RELEASE} has no such settings, so these are not read: ${ignored.join(', ')}`,
    );
  return { profileName, profile, ties };
}

/** Where forge agrees, the written setting stays, so that an error can point at it. */
function correctionsBy(forgeSays: Record<string, unknown>, own: Datum, root: string): Layer {
  const differing = Object.entries(forgeSays).filter(
    ([key, value]) =>
      bearsOnProofs(key) &&
      !OWN_TO_KACT.includes(key) &&
      !isSameSetting(value, own.find(key)?.value),
  );
  const table = Object.fromEntries(differing);
  // forge lowers its default target to what the pinned compiler knows, which it was not told.
  const [target, pinned] = [
    EVM_VERSIONS.find((name) => name === table.evm_version),
    pinnedVersion(own),
  ];
  if (target && pinned && !own.find('evm_version'))
    table.evm_version = supportedEvmVersion(target, pinned) ?? target;
  // forge prints the name of a chain that it knows, whichever way it was written.
  if (typeof table.chain_id === 'string' && own.find('chain_id')) delete table.chain_id;
  return layerAt(join(root, 'foundry.toml'), table);
}

const isSameSetting = (a: unknown, b: unknown): boolean =>
  dequal(a, b) ||
  (typeof a === 'string' && typeof b === 'string' && a.toLowerCase() === b.toLowerCase());

/**
 * A compiler that the user's own environment or foundry.toml names as a program is asked for its
 * version.
 */
function compilerNamedByUser(
  root: string,
  layers: readonly Layer[],
  { userLayer, variables }: ForgeEnvironment,
): Layer[] {
  const profile = profileOf(layers);
  const program = profile.find('solc')?.string();
  const isUsers =
    userLayer.table.solc === program ||
    variables.some(({ text, place }) => text === program && !place);
  if (program === undefined || pinnedVersion(profile) || !isUsers) return [];
  const path = /[\\/]/.test(program)
    ? resolve(root, program)
    : observeList('programs', program).find(isAbsolute);
  const solc = path && versionOfCompiler(path, root);
  return solc ? [layerAt(path, { solc })] : [];
}

/** The folders that these keys of the profile name. */
export function foundryFolders(
  { profile }: FoundryConfig,
  root: string,
  ...keys: string[]
): string[] {
  return keys
    .flatMap((key) => profile.find(key)?.strings() ?? [])
    .map((folder) => resolve(root, folder));
}

/**
 * A version, or the path of a program that is named after its version, as svm and Nix name them.
 */
function pinnedVersion(profile: Datum): string | undefined {
  const solc = profile.find('solc');
  if (!solc) return undefined;
  if (/^[v=]?\d[^\\/]*$/.test(solc.string())) return readVersion(solc);
  const path = isAbsolute(solc.string()) ? realPath(solc.string()) : solc.string();
  return /solc[a-z\d-]*?[-_]v?(0\.\d+\.\d+)(?:[^\\/]*|[\\/]bin[\\/]solc)$/.exec(path)?.[1];
}

export const foundrySolcVersion = ({ profile }: FoundryConfig): string | undefined =>
  pinnedVersion(profile);
