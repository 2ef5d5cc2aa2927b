// That a loop ends, where that is plain: some word goes the same way in every round, and words are
// finite.
import type { Span } from '../../base/span.ts';
import { type Machine, NARROWING, type Path } from '../evm/index.ts';
import {
  all,
  bitField,
  bitLength,
  type Bool,
  constantDivisor,
  eq,
  gt,
  implies,
  type Int,
  intArgs,
  isConstant,
  isNode,
  linear,
  lt,
  type Node,
  not,
  signed,
  sub,
  subterms,
  type Term,
} from '../term/index.ts';
import type { Knowledge } from './knowledge.ts';
import type { Visit } from './loop-changes.ts';
import { varies } from './openings.ts';
import type { SymbolicPath } from './symbolic-path.ts';

/**
 * What one round adds to each quantity that may count the rounds. A name means one function of the
 * state, whose range is finite.
 */
export type Progress = ReadonlyMap<string, Int>;

/** Whether a round has moved one quantity in one direction. */
type Measure = (progress: Progress) => Bool;

/** The distances between this many words are tried, as for the bounds of a binary search. */
const MAX_PAIRED = 6;

/** A narrow counter is cleaned before it is used, which shows its width. */
function widthOf(before: Int, uses: readonly Term[]): number {
  const cleanings = subterms(uses).filter(
    (node) =>
      (constantDivisor(node, 'mod') ?? 0n) >= 256n &&
      linear(intArgs(node)[0]).atoms.includes(before as Node),
  );
  return Math.min(256, ...cleanings.map((node) => bitLength(constantDivisor(node, 'mod')! - 1n)));
}

/** Of two stacks, top first. */
export function stackProgress(before: readonly Int[], after: readonly Int[], path: Path): Progress {
  const changed = before.flatMap((_, depth) =>
    depth < after.length && after[depth] !== before[depth] ? [depth] : [],
  );
  const change = (depth: number, read = (word: Int): Int => word): Int =>
    sub(read(after[depth]), read(before[depth]));
  const items = changed.flatMap((depth): [string, Int][] => {
    const bits = widthOf(before[depth], [
      after[depth],
      ...(path as SymbolicPath).knowledge.conditions,
    ]);
    return [...new Set([bits, 256])].flatMap((width): [string, Int][] => [
      [`uint${width} at ${depth}`, change(depth, (word) => bitField(word, 0, width))],
      [`int${width} at ${depth}`, change(depth, (word) => signed(bitField(word, 0, width), width))],
    ]);
  });
  const unknown = before
    .flatMap((item, depth) => (depth < after.length && isNode(item) ? [depth] : []))
    .slice(0, MAX_PAIRED);
  const distances = unknown.flatMap((a, i) =>
    unknown
      .slice(i + 1)
      .map((b): [string, Int] => [`distance of ${a} and ${b}`, sub(change(a), change(b))]),
  );
  return new Map([...items, ...distances]);
}

/** Of the stack, and of the words of storage and memory whose place is the same in each round. */
export function progressOf({ entry, head }: Visit, now: Machine): Progress {
  const { path } = now;
  const [before, after] = [head.frame!, now.frame!];
  const slots = (now.account.storage.keysChangedSince(head.account.storage) ?? []).filter(
    (key) => !varies(key, entry.openValues),
  );
  const offsets = after.memory
    .areasWrittenSince(before.memory)
    .flatMap(([offset]) => (isConstant(offset) ? [offset] : []));
  return new Map([
    ...stackProgress(before.stack.toReversed(), after.stack.toReversed(), path),
    ...slots.map((key): [string, Int] => [
      `slot ${isNode(key) ? `#${key.id}` : key}`,
      sub(now.account.storage.read(key, path), head.account.storage.read(key, path)),
    ]),
    ...offsets.map((offset): [string, Int] => [
      `memory ${offset}`,
      sub(after.memory.load(offset, path), before.memory.load(offset, path)),
    ]),
  ]);
}

export const isFirstRound = ({ entry, head }: Visit): Bool =>
  all(entry.frame!.stack.map((item, i) => eq(item, head.frame!.stack[i])));

/** A quantity that a round does not list counts as one that it has not moved. */
const measuresFor = (round: Progress): Measure[] =>
  [...round.keys()].flatMap((name) =>
    [gt, lt].map(
      (goes): Measure =>
        (progress) =>
          goes(progress.get(name) ?? 0n, 0n),
    ),
  );

/** The rounds of one loop that have been seen. One measure has to serve them all. */
export class InferredMeasure {
  private readonly rounds: {
    readonly progress: Progress;
    readonly knowledge: Knowledge;
    readonly mustEnd: Bool;
  }[] = [];

  /**
   * Takes in a round. It need make progress only where `mustEnd` holds, which is the same in all
   * rounds of a run.
   */
  covers(progress: Progress, path: SymbolicPath, mustEnd: Bool = true): boolean {
    if (path.simplify(mustEnd) === false) return true;
    this.rounds.push({ progress, knowledge: path.knowledge, mustEnd });
    const measures = measuresFor(progress);
    const serves = (measure: Measure, isGuarded: boolean): boolean =>
      this.rounds.every(({ progress: own, knowledge, mustEnd: guard }) =>
        knowledge.entails(
          knowledge.simplifier.simplify(implies(!isGuarded || guard, measure(own))),
        ),
      );
    return [false, true].some((isGuarded) =>
      measures.some((measure) => serves(measure, isGuarded)),
    );
  }

  /**
   * The same, leaving a goal open if no measure is found. Where `isReached` holds, a real run takes
   * this round.
   */
  require(
    progress: Progress,
    path: SymbolicPath,
    mustEnd: Bool,
    span: Span,
    isReached: Bool = true,
  ): void {
    if (this.covers(progress, path, mustEnd)) return;
    // A run that never ends is likeliest where the first guess fails, as when a counter wraps.
    const stalls = not(measuresFor(progress)[0]?.(progress) ?? false);
    for (const hint of [stalls, isReached])
      if (path.knowledge.allows(path.simplify(hint), 'quick').kind === 'sat')
        path.assume(hint, NARROWING);
    path.require({
      holds: not(mustEnd),
      statement: 'the loop ends (say with `decreases` what goes down in each round)',
      span,
    });
  }
}
