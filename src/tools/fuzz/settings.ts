// What foundry.toml, `forge-config:` comments and the command line say about a campaign.
import type { FuzzOptions } from '../../base/fuzz-options.ts';
import type { Datum } from '../../base/json.ts';
import { isInvariant, type Test } from '../../lang/foundry/discovery.ts';
import { inlineSettings } from '../../lang/foundry/inline-config.ts';

export interface FuzzSettings {
  readonly seed: bigint | undefined;
  readonly runs: number;
  readonly depth: number;
  /** If set, runs go on for this many seconds of work, however many they are. */
  readonly seconds: number | undefined;
  readonly failsOnRevert: boolean;
  readonly maxRejects: number;
  readonly maxShrinkRuns: number;
  /** Invariants are checked after every so many calls, and after the last. Zero means only then. */
  readonly checkInterval: number;
  readonly maxTimeDelay: number;
  readonly maxBlockDelay: number;
  /** In percent. */
  readonly dictionaryWeight: number;
  readonly learnsStorage: boolean;
  readonly learnsPushes: boolean;
  readonly usesSolver: boolean;
  readonly overridesCalls: boolean;
  /** A run that may have failed for kact's own words in a cheatcode's revert refutes nothing. */
  readonly doubtsCaughtRefusals?: boolean;
}

export interface Profile {
  readonly profileName: string;
  readonly profile?: Datum;
}

export function fuzzSettings(
  test: Test,
  { profileName, profile }: Profile,
  options: FuzzOptions,
): FuzzSettings {
  const inline = inlineSettings(test, profileName);
  const isStateful = isInvariant(test.abi);
  const find = (key: string, within = isStateful ? 'invariant' : 'fuzz'): Datum | undefined =>
    inline(`${within}.${key}`) ?? profile?.find(within)?.find(key);
  const count = (key: string, otherwise: number): number => find(key)?.count() ?? otherwise;
  const isOn = (key: string, otherwise: boolean): boolean => find(key)?.boolean() ?? otherwise;
  return {
    seed: options.seed === undefined ? find('seed', 'fuzz')?.natural() : BigInt(options.seed),
    runs: !isStateful && test.abi.inputs.length === 0 ? 1 : (options.runs ?? count('runs', 256)),
    depth: isStateful ? (options.depth ?? count('depth', 500)) : 1,
    seconds:
      options.runs === undefined && (isStateful || test.abi.inputs.length > 0)
        ? find('timeout')?.count()
        : undefined,
    failsOnRevert: isOn('fail_on_revert', !isStateful),
    maxRejects: count(isStateful ? 'max_assume_rejects' : 'max_test_rejects', 65536),
    maxShrinkRuns: count('shrink_run_limit', 5000),
    checkInterval: count('check_interval', 1),
    maxTimeDelay: count('max_time_delay', 0),
    maxBlockDelay: count('max_block_delay', 0),
    dictionaryWeight: count('dictionary_weight', 40),
    learnsStorage: isOn('include_storage', true),
    learnsPushes: isOn('include_push_bytes', true),
    usesSolver: options.solver ?? true,
    overridesCalls: isOn('call_override', false),
  };
}
