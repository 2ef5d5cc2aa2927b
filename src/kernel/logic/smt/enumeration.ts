// A goal about one value of a small range, such as a tick or a count of basis points, is decided by
// computing it for each. That needs no insight into the code.
import {
  all,
  type Bool,
  contains,
  eq,
  Model,
  type Node,
  type Range,
  type Ranges,
} from '../../term/index.ts';
import { unlessTooLarge } from '../arithmetic/procedure.ts';
import { subjectsOf } from '../arithmetic/subject.ts';
import type { Budget } from '../budget.ts';

/** Few values take about as long as an attempt with Z3. Many wait until all of those have failed. */
export const COUNTS = {
  few: { lo: 1n, hi: 1n << 16n },
  many: { lo: (1n << 16n) + 1n, hi: 1n << 21n },
} as const;

/**
 * As `solveByPieces`, with a piece for each value, if their number is within `counts`. Nothing if the
 * budget ends before the last value.
 */
export function solveByEnumeration(
  conditions: readonly Bool[],
  goal: Node,
  ranges: Ranges,
  counts: Range,
  budget: Budget,
): Bool | undefined {
  const subject = subjectsOf(goal).at(0);
  const whole = subject?.wholeIn(ranges);
  if (!subject || !whole || !contains(counts, whole.hi - whole.lo + 1n)) return undefined;
  const stated = all([goal, ...conditions].flatMap((each) => subject.restate<Bool>(each) ?? []));
  return unlessTooLarge(() => {
    for (let value = whole.lo; value <= whole.hi; value++) {
      budget.check();
      const model = new Model(new Map([[subject.variable, value]]));
      if (model.holds(stated)) return eq(subject.term, value);
    }
    return false;
  });
}
