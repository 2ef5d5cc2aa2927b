// A count of the work that this thread has done. Unlike time, it is the same on every machine and under any load.

/** What each kind of work counts for: about the microseconds that it takes on an idle core. */
export const COST = {
  machineStep: 1,
  rewrite: 1,
  evaluation: 1,
  simplexEntry: 1,
  z3Character: 1,
  z3Resource: 1,
} as const;

const meter = { microseconds: 0 };

export function spend(microseconds: number): void {
  meter.microseconds += microseconds;
}

/** In seconds of work. */
export const workDone = (): number => meter.microseconds / 1e6;

/** For what is computed once and then shared. If it counted, a result would depend on whether it was the first to ask. */
export function uncounted<T>(compute: () => T): T {
  const { microseconds } = meter;
  try {
    return compute();
  } finally {
    meter.microseconds = microseconds;
  }
}
