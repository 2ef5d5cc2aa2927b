// The parts of a result, each with its own verdict and time. The time is only shown.
import type { PartResult } from '../base/result.ts';
import { clock } from '../base/work.ts';
import { type Outcome, reported } from '../kernel/proof/index.ts';

/** The outcome of one claim among several. */
export interface Checked {
  readonly name: string;
  readonly outcome: Outcome;
  readonly seconds: number;
}

export function checked(name: string, check: () => Outcome): Checked {
  const started = clock();
  const outcome = check();
  return { name, outcome, seconds: (clock() - started) / 1000 };
}

export function partResultOf({ name, outcome, seconds }: Checked): PartResult {
  const { verdict, reason, counterexample, open } = reported(outcome);
  const failed = counterexample?.failure && `fails: ${counterexample.failure.statement}`;
  const time = Math.round(1000 * seconds) / 1000;
  if (verdict === 'proved') return { name, verdict, time };
  return { name, verdict, time, reason: reason ?? failed, source: open?.[0].source };
}
