// A count of the work that this thread has done. Unlike time, it is the same on every machine and
// under any load.

/**
 * What each kind of work counts for: about the nanoseconds that it takes on an idle core, fitted on
 * the shipped specs.
 */
export const COST = {
  machineStep: 400,
  /** A call of a campaign, beside its steps: most take a shortcut and have none. */
  fuzzedCall: 4000,
  rewrite: 2700,
  evaluation: 300,
  /** Of a key that is read with one that was written. A read after many writes makes many. */
  slotComparison: 3000,
  enclosure: 700,
  simplexEntry: 300,
  z3Character: 1100,
  z3Resource: 400,
} as const;

/** Whom the present work is for: the result itself at depth 0, or one call of `uncounted`. */
export interface WorkScope {
  readonly depth: number;
}

const meter = { count: 0, millisecondsOff: 0, scope: { depth: 0 } };

export const workScope = (): WorkScope => meter.scope;

/** In milliseconds. Time limits go by this. */
export const clock = (): number => performance.now() - meter.millisecondsOff;

export function spend(cost: number): void {
  meter.count += cost;
}

/** Gives the seconds of work that have been done since it was made. */
export function workMeter(): () => number {
  const start = meter.count;
  return () => (meter.count - start) / 1e9;
}

/**
 * For what is computed once and then shared. If it counted, a result would depend on whether it was
 * the first to ask.
 */
export function uncounted<T>(compute: () => T): T {
  const { count, scope } = meter;
  meter.scope = { depth: scope.depth + 1 };
  try {
    return compute();
  } finally {
    meter.count = count;
    meter.scope = scope;
  }
}

/** For watching a proof, which must bring it no nearer to any of its limits. */
export function offTheClock(watch: () => void): void {
  const started = performance.now();
  uncounted(watch);
  meter.millisecondsOff += performance.now() - started;
}
