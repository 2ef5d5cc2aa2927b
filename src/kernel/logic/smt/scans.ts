// Goals about one value that code scans or takes a root of, decided piece by piece of its range.
import { all, type Bool, eq, isNode, type Node, type Ranges, subterms } from '../../term/index.ts';
import { cuts, Enclosure, type Piece } from '../arithmetic/enclosure.ts';
import { onAllPieces, type Test } from '../arithmetic/pieces.ts';
import { hasScan, subjectsOf } from '../arithmetic/subject.ts';

const MAX_SUBJECTS = 2;
/** The size of the term `x / 2^i mod 2 != 0`. */
const BIT_TEST_SIZE = 5;

const readsLowBits = ({ op, args }: Node): boolean => op === 'bitAnd' && args.every(isNode);

/** A loop over bits has tested them in turn, and each test leaves one half of the piece. */
function withTestedBits(whole: Piece, conditions: readonly Bool[]): Piece {
  return conditions.reduce((piece, condition) => {
    if (!isNode(condition) || condition.size > BIT_TEST_SIZE) return piece;
    const halves = cuts.byLowBit(piece);
    const left = halves.filter((half) => new Enclosure(half).truth(condition) !== false);
    return left.length === 1 ? left[0] : piece;
  }, whole);
}

/**
 * A condition that makes the goal hold, as far as the conditions on the same value go: `false` if
 * nothing does. Nothing if that stays open.
 */
export function solveByPieces(
  conditions: readonly Bool[],
  goal: Node,
  ranges: Ranges,
): Bool | undefined {
  // The goal may read a few bits of a value, of which the path knows only what a scan gave.
  const scans = conditions.filter((condition) => isNode(condition) && hasScan(condition));
  const question = all([goal, ...(hasScan(goal) ? [] : scans)]);
  const subjects = new Set([question, goal].filter(isNode).flatMap(subjectsOf));
  for (const subject of [...subjects].slice(0, MAX_SUBJECTS)) {
    const whole = subject.wholeIn(ranges);
    if (!whole) continue;
    const stated = [goal, ...conditions.toReversed()].flatMap(
      (condition) => subject.restate<Bool>(condition) ?? [],
    );
    const isExcluded: Test = (enclosure) => {
      if (stated.some((condition) => enclosure.truth(condition) === false)) return true;
      return stated.every((condition) => enclosure.truth(condition)) ? false : undefined;
    };
    const order = subterms([question]).some(readsLowBits)
      ? [cuts.byLowBit, cuts.bySize]
      : [cuts.bySize, cuts.byLowBit];
    const start = withTestedBits(whole, stated.toReversed());
    for (const cut of order) {
      const answer = onAllPieces(start, isExcluded, cut);
      if (answer !== undefined) return answer !== true && eq(subject.term, answer);
    }
  }
  return undefined;
}
