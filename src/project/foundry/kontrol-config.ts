// Reads kontrol.toml.
import { host } from '#host';
import { exists } from '../../base/disk.ts';
import { type Datum, isRecord } from '../../base/json.ts';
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
  /** A key that is set, may change what the tests mean, and is not supported. */
  readonly unfollowedKey?: string;
}

/**
 * The keys for `kontrol prove` that kact follows, and those that only steer Kontrol's search, its
 * solver, its servers or its output.
 */
const ACCOUNTED_FOR = new RegExp(
  `^(${[
    'schedule|match-test|chainid|hevm|foundry-project-root|run-constructor|setup-version|lemmas|enum-constraints',
    'max-.*|bmc-depth|break-.*|no-break-.*|cse|include-summary|reinit|fail-fast|(no-)?stack-checks|auto-abstract(-gas)?|assume-defined',
    'smt-.*|kore-.*|haskell-.*|(use-|no-use-)?booster(-.*)?|port|workers|force-sequential|maintenance-rate|fallback-on|interim-simplification',
    '(no-)?post-exec-simplify|fast-check-subsumption|always-check-subsumption|direct-subproof-rules|optimize-.*|step-timeout',
    'verbose|debug(-.*)?|(no-)?log-.*|bug-report|(no-)?failure-info(rmation)?|(no-)?counterexample-info(rmation)?|generate-counterexample',
    'minimize-proofs|remove-old-proofs|xml-test-report.*|hide-status-bar',
  ].join('|')})$`,
);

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
  const settingsOf = (command: string): Map<string, Datum> => {
    const section = toml.find(command);
    return new Map(
      [section, section?.find('default'), section?.find(profile)]
        .flatMap((table) => table?.entries() ?? [])
        .filter(([, { value }]) => !isRecord(value))
        .map(([key, setting]) => [key.replaceAll('_', '-'), setting]),
    );
  };
  const prove = settingsOf('prove');
  const schedule = prove.get('schedule');
  return {
    lemmas: settingsOf('build').get('require'),
    fork: schedule && readSchedule(schedule),
    tests: prove.get('match-test'),
    chainId: prove.get('chainid'),
    followsHevm: prove.get('hevm')?.boolean() ?? false,
    unfollowedKey: [...prove].find(([key, { value }]) => value && !ACCOUNTED_FOR.test(key))?.[0],
  };
}
