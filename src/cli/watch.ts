// Runs a command again whenever anything that it read has changed. Results that a change does not
// touch come from the cache.
import { isAbsolute } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { askAgain, exists, type Observations, observe, probeOf } from '../base/disk.ts';
import { InputError } from '../base/input-error.ts';
import { notify } from './terminal.ts';

const LEAST_PAUSE_MS = 100;
/** Looking takes at most about a twentieth of a core, however large the project. */
const PAUSE_PER_LOOK = 20;
/** Editors save in several steps. */
const SETTLING_MS = 80;

/**
 * Polls, since the system's notifications are limited in number and miss links, network disks and
 * folders that do not exist yet.
 */
async function changeIn(observations: Observations): Promise<void> {
  const questionsByPath = new Map<string, string[]>();
  for (const question of observations.keys()) {
    const [, subject = ''] = probeOf(question) ?? [];
    if (isAbsolute(subject))
      questionsByPath.set(subject, [...(questionsByPath.get(subject) ?? []), question]);
  }
  // No stamp is known at first, so a change during the run is found too.
  const stamps = new Map<string, unknown>();
  const hasChanged = ([path, questions]: [string, string[]]): boolean => {
    const stamp = observe('stamp', path);
    if (isDeepStrictEqual(stamp, stamps.get(path))) return false;
    stamps.set(path, stamp);
    return questions.some(
      (question) => !isDeepStrictEqual(askAgain(question), observations.get(question)),
    );
  };
  for (
    let started = performance.now();
    ![...questionsByPath].some(hasChanged);
    started = performance.now()
  )
    await sleep(
      Math.max(LEAST_PAUSE_MS, Math.min(2000, PAUSE_PER_LOOK * (performance.now() - started))),
    );
}

/** `run` fills the observations that it is given, even if it fails. */
export async function watching(
  path: string,
  run: (observations: Observations) => Promise<unknown>,
): Promise<never> {
  for (let isFirst = true; ; isFirst = false) {
    const observations: Observations = new Map();
    await run(observations).catch((error: unknown) => {
      const canBeMended = observations.size > 0 && (!isFirst || exists(path));
      if (!(error instanceof InputError && canBeMended)) throw error;
      notify(error.render());
    });
    notify('Watching for changes. Press Ctrl+C to stop.');
    await changeIn(observations);
    await sleep(SETTLING_MS);
  }
}
