// Reads kontrol.toml.
import { host } from '#host';
import { exists } from '../../base/disk.ts';
import type { Datum } from '../../base/json.ts';
import { type Loading, readThrough } from '../../base/loading.ts';
import { parseToml } from '../../base/toml.ts';
import { FORK_NAMES } from '../../kernel/evm/fork.ts';

const { join } = host.paths;

export interface KontrolConfig {
  readonly lemmas?: Datum;
  readonly fork?: string;
  /** Regular expressions for the tests to prove. */
  readonly tests?: Datum;
  readonly chainId?: Datum;
  /** Tests are judged as hevm judges them: a revert is no failure. */
  readonly followsHevm: boolean;
  /** A key that is set, changes what the tests start from, and is not supported. */
  readonly unfollowedKey?: string;
}

const UNFOLLOWED = [
  'symbolic-caller',
  'symbolic-immutables',
  'init-node-from',
  'init-node-from-diff',
  'init-node-from-dump',
  'env-file',
];

function readSchedule(schedule: Datum): string {
  const name = schedule
    .string()
    .toLowerCase()
    .replace(/^merge$/, 'paris');
  return (
    FORK_NAMES.find((fork) => fork === name) ??
    schedule.expected(`one of ${FORK_NAMES.join(', ').toUpperCase()}`)
  );
}

/** The sections of the given profile lie over the default ones. */
export function readKontrolConfig(
  root: string,
  profile: string,
  loading: Loading,
): KontrolConfig | undefined {
  const path = join(root, 'kontrol.toml');
  if (!exists(path)) return undefined;
  const toml = parseToml(readThrough(loading, path));
  const find = (command: string, key: string): Datum | undefined => {
    const section = toml.find(command);
    const tables = [section?.find(profile), section?.find('default'), section];
    return tables
      .map((table) => table?.find(key) ?? table?.find(key.replaceAll('-', '_')))
      .find(Boolean);
  };
  const schedule = find('prove', 'schedule');
  return {
    lemmas: find('build', 'require'),
    fork: schedule && readSchedule(schedule),
    tests: find('prove', 'match-test'),
    chainId: find('prove', 'chainid'),
    followsHevm: find('prove', 'hevm')?.boolean() ?? false,
    unfollowedKey: UNFOLLOWED.find((key) => Boolean(find('prove', key)?.value)),
  };
}
