// Goals about one value that code scans or takes a root of, decided piece by piece of its range.
import { type Bool, eq, isNode, type Node, type Ranges, subterms } from '../../term/index.ts';
import { cuts } from '../arithmetic/enclosure.ts';
import { onAllPieces, type Test } from '../arithmetic/pieces.ts';
import { subjectsOf } from '../arithmetic/subject.ts';

const MAX_SUBJECTS = 2;

const readsLowBits = ({ op, args }: Node): boolean => op === 'bitAnd' && args.every(isNode);

/**
 * A condition that makes the goal hold, as far as the conditions on the same value go: `false` if
 * nothing does. Nothing if that stays open.
 */
export function solveByPieces(
  conditions: readonly Bool[],
  goal: Node,
  ranges: Ranges,
): Bool | undefined {
  for (const subject of subjectsOf(goal).slice(0, MAX_SUBJECTS)) {
    const whole = subject.wholeIn(ranges);
    if (!whole) continue;
    const stated = [goal, ...conditions.toReversed()].flatMap(
      (condition) => subject.restate<Bool>(condition) ?? [],
    );
    const isExcluded: Test = (enclosure) => {
      if (stated.some((condition) => enclosure.truth(condition) === false)) return true;
      return stated.every((condition) => enclosure.truth(condition)) ? false : undefined;
    };
    const order = subterms([goal]).some(readsLowBits)
      ? [cuts.byLowBit, cuts.bySize]
      : [cuts.bySize, cuts.byLowBit];
    for (const cut of order) {
      const answer = onAllPieces(whole, isExcluded, cut);
      if (answer !== undefined) return answer !== true && eq(subject.term, answer);
    }
  }
  return undefined;
}
