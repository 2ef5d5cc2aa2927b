// What a prover hands back for a task.
import { type Details, type Result, UNEXPLORED } from '../base/result.ts';
import type { Trace } from '../base/trace.ts';

export type Heading = Pick<Result, 'name' | 'package' | 'kind' | 'location' | 'build' | 'claims'>;

export interface Attempt {
  readonly result: Result;
  /** False where the clock or a fault had a part in it, so that another try may end otherwise. */
  readonly isLasting: boolean;
  readonly trace?: Trace;
}

const rounded = (seconds: number): number => Math.round(1000 * seconds) / 1000;

export function resultFrom(
  { name, package: folder, kind, location, build, claims }: Heading,
  { verdict, ...details }: Details & Pick<Result, 'verdict'>,
  seconds: number,
  work = 0,
): Result {
  const assumptions = details.restsOn.map(({ statement }) => statement);
  return {
    name,
    ...(folder !== undefined && { package: folder }),
    verdict,
    kind,
    location,
    ...(build && { build }),
    claims,
    assumptions,
    ...details,
    time: rounded(seconds),
    work: rounded(work),
  };
}

export function giveUp(heading: Heading, reason: string, seconds: number): Attempt {
  return {
    result: resultFrom(heading, { verdict: 'unknown', reason, ...UNEXPLORED }, seconds),
    isLasting: false,
  };
}
