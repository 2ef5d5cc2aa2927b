// A project's fuzz tests and invariants.
import { dequal } from 'dequal';
import type { FuzzOptions } from '../base/fuzz-options.ts';
import { DEFAULT_TIMEOUT, type Outcome } from '../kernel/proof/index.ts';
import { FUZZED_NAMES, isInvariant, type Test } from '../lang/foundry/discovery.ts';
import { fuzz } from '../tools/fuzz/campaign.ts';
import { fuzzSettings } from '../tools/fuzz/settings.ts';
import { selector } from './selection.ts';
import type { LoadOptions } from './specs.ts';
import type { Task } from './task.ts';
import {
  buildOfTest,
  type LoadedTests,
  loadTests,
  locationOf,
  profileOf,
  suitesOf,
} from './tests.ts';

/**
 * Invariants of one contract share their runs if their settings are alike, whichever were asked
 * for, so that a seed gives the same runs.
 */
export function fuzzTasks(
  loaded: LoadedTests,
  isWanted: (name: string) => boolean,
  options: FuzzOptions,
): Task[] {
  const wanted = loaded.tests.filter(({ name }) => isWanted(name));
  const [contracts, suiteOf] = [new Set(wanted.map(({ contract }) => contract)), suitesOf(loaded)];
  const settingsOf = new Map(
    loaded.tests
      .filter(({ contract }) => contracts.has(contract))
      .map((test) => [test, fuzzSettings(test, profileOf(loaded), options)]),
  );
  const outcomes = new Map<Test, Outcome>();
  return wanted.map((test): Task => ({
    name: test.name,
    kind: isInvariant(test.abi) ? 'invariant' : 'test',
    location: locationOf(test),
    build: buildOfTest(test, loaded),
    claims: [],
    sources: loaded.sources,
    isRandom: true,
    run({ timeout = DEFAULT_TIMEOUT }) {
      const settings = settingsOf.get(test)!;
      const shares = (other: Test): boolean =>
        other.contract === test.contract &&
        isInvariant(other.abi) &&
        dequal(settingsOf.get(other), settings);
      const group = isInvariant(test.abi) ? loaded.tests.filter(shares) : [test];
      if (!outcomes.has(test)) {
        fuzz(
          group,
          suiteOf(test),
          settings,
          settings.seed ?? BigInt(Math.floor(Math.random() * 2 ** 32)),
          timeout,
        ).forEach((outcome, i) => outcomes.set(group[i], outcome));
      }
      const outcome = outcomes.get(test)!;
      outcomes.delete(test);
      return outcome;
    },
  }));
}

export async function loadFuzzTasks(
  path: string,
  options: LoadOptions & FuzzOptions,
  only: readonly string[] | undefined,
): Promise<Task[]> {
  return fuzzTasks(await loadTests(path, options, only, FUZZED_NAMES), selector(only), options);
}
