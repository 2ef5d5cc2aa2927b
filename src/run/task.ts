import type { Outcome, ProofSettings, Result } from '../prove/index.ts';
import { InputError } from '../source/input-error.ts';

/** One result to be had: a behaviour, an invariant, a property, a lemma or a test. */
export interface Task extends Pick<Result, 'name' | 'kind' | 'location' | 'claims'> {
  run(settings: ProofSettings): Outcome;
}

/** A fault of kact's own costs one result, and can only make it `unknown`. */
export function runTask(task: Task, settings: ProofSettings): Result {
  const { name, kind, location, claims } = task;
  const started = performance.now();
  let outcome: Outcome;
  try {
    outcome = task.run(settings);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const reason = `internal error: ${error instanceof Error ? (process.env.KACT_DEBUG ? error.stack : error.message) : String(error)}`;
    outcome = { verdict: 'unknown', reason, assumptions: [], lemmas: [], trustedLemmas: [], paths: 0 };
  }
  const { verdict, ...details } = outcome;
  return { name, verdict, kind, location, claims, ...details, time: Math.round(performance.now() - started) / 1000 };
}
