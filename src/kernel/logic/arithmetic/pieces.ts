// Proof by cases on the one value that a term depends on. Its range is cut into pieces until ranges
// settle the question on each, which takes a few pieces for each bit of a scan.
import { uncounted } from '../../../base/work.ts';
import {
  bitLength,
  type Bool,
  constantDivisor,
  inRange,
  intArgs,
  isNode,
  magnitude,
  type Node,
  POW256,
} from '../../term/index.ts';
import { cuts, Enclosure, type Piece } from './enclosure.ts';
import { perNode, type Procedure, unlessTooLarge } from './procedure.ts';
import { hasScan, subjectsOf } from './subject.ts';

const MAX_PIECES = 100_000;
/** More pieces than this among numbers of one length mean that cutting does not help. */
const MAX_PIECES_OF_A_LENGTH = 1200;

/** Whether a statement holds on all of a piece, fails on all of it, or neither is known. */
export type Test = (enclosure: Enclosure) => boolean | undefined;

/** True if the test holds on all pieces, or else a number at which it fails, if one turns up. */
export function onAllPieces(
  whole: Piece,
  test: Test,
  cut = cuts.bySize,
): true | bigint | undefined {
  const waiting = [whole];
  const counts = new Map<number, number>();
  for (let total = 0, piece = waiting.pop(); piece; total++, piece = waiting.pop()) {
    const holds = unlessTooLarge(() => test(new Enclosure(piece)));
    if (holds === false) return piece.lo;
    if (holds) continue;
    const length = cut === cuts.bySize ? bitLength(magnitude(piece.hi)) : 0;
    counts.set(length, (counts.get(length) ?? 0) + 1);
    const isHopeless = total > MAX_PIECES || counts.get(length)! > MAX_PIECES_OF_A_LENGTH;
    if (isHopeless || piece.lo === piece.hi) return undefined;
    waiting.push(...cut(piece));
  }
  return true;
}

const answersAbout = perNode(() => new Map<string, boolean>());

/** Whether the test holds on all pieces. All paths share the answer, which `question` names. */
export function holdsThroughout(question: Node, whole: Piece, test: Test): boolean {
  const [answers, key] = [answersAbout(question), `${whole.lo} ${whole.hi}`];
  if (!answers.has(key)) answers.set(key, uncounted(() => onAllPieces(whole, test)) === true);
  return answers.get(key)!;
}

/** `z + x / z` does not wrap if z was chosen by the size of x, which one range for each misses. */
export const unwrappedScan: Procedure = (node, { range }) => {
  const [dividend] = intArgs(node);
  if (constantDivisor(node, 'mod') !== POW256 || !isNode(dividend) || !hasScan(dividend))
    return undefined;
  const subject = subjectsOf(dividend).at(0);
  const whole = subject?.wholeIn(range);
  if (!subject || !whole) return undefined;
  const fits: Bool = inRange(subject.restate(intArgs(node)[0])!, { lo: 0n, hi: POW256 - 1n });
  const neverWraps = isNode(fits)
    ? holdsThroughout(fits, whole, (enclosure) => enclosure.truth(fits))
    : fits;
  return neverWraps ? dividend : undefined;
};
