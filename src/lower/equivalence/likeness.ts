// The respects in which two runs must be alike, and how they are required.
import type { Span } from '../../base/span.ts';
import { Blame } from '../../contract/blame.ts';
import { type Bytes, InfeasiblePath, type Path, PROVED } from '../../kernel/evm/index.ts';
import {
  type ClaimPath,
  type Explanation,
  pathWith,
  type RunSoFar,
} from '../../kernel/proof/index.ts';
import {
  and,
  type Bool,
  eq,
  flag,
  isNode,
  lt,
  mul,
  unsignedRange,
  variable,
} from '../../kernel/term/index.ts';
import { forBoth, type Pair, type Side } from '../../spec/equivalence.ts';
import { demand } from '../protocol/goals.ts';
import { settled } from '../protocol/logic.ts';
import type { LinkedEquivalence } from './linked.ts';

export interface Likeness {
  readonly holds: Bool;
  /** Bytes that must be equal as well. */
  readonly data?: Pair<Bytes>;
  readonly statement: string;
  readonly span?: Span;
  /** In a replay, what one of them has there. */
  readonly shown?: (side: Side) => string;
}

/** Says in each statement when it is required. */
export const during = (moment: string, likenesses: readonly Likeness[]): Likeness[] =>
  likenesses.map((likeness) => ({ ...likeness, statement: `${likeness.statement} ${moment}` }));

/** Item by item, and then by their number. */
export function listsAlike<T>(
  lists: Pair<readonly T[]>,
  statement: string,
  alike: (a: T, b: T) => Bool,
  show: (item: T, side: Side) => string,
  dataOf: (item: T) => Bytes,
): Likeness[] {
  return Array.from({ length: Math.max(...lists.map(({ length }) => length)) }, (_, i) => {
    const [a, b] = forBoth((side) => lists[side].at(i));
    return {
      holds: a !== undefined && b !== undefined && alike(a, b),
      data: a && b ? [dataOf(a), dataOf(b)] : undefined,
      statement,
      shown: (side) => (i < lists[side].length ? show(lists[side][i], side) : 'no more'),
    };
  });
}

export const isShown = ({ holds, data }: Likeness, path: Path): boolean =>
  path.holds(settled(and(holds, data?.[0].equals(data[1], path) ?? true), path));

/**
 * Data of unknown length is compared at any one word, on a path of its own. That path splits on
 * where the word lies, which spares the goal the cases of each write that may have reached it.
 */
function requireSameData(
  [a, b]: Pair<Bytes>,
  require: (holds: Bool) => void,
  path: ClaimPath,
): void {
  if (a === b) return;
  require(eq(a.length, b.length));
  const whole = path.simplify(a.equals(b, path));
  if (!isNode(whole) || (a.words(path) && b.words(path))) return require(whole);
  if (!path.decide(flag(`#compares ${whole.id}`))) return;
  const offset = mul(32n, variable('#compared word', unsignedRange(64)));
  path.assume(lt(offset, a.length), PROVED.case);
  const splitting = pathWith(path, { holds: (condition) => path.decide(condition) });
  require(eq(a.wordAt(offset, splitting), b.wordAt(offset, splitting)));
  throw new InfeasiblePath('the data is the same');
}

export function requireAll(
  likenesses: Iterable<Likeness>,
  { names, settings }: LinkedEquivalence,
  path: ClaimPath,
): void {
  for (const { holds, data, shown, statement, span } of likenesses) {
    const told = (side: Side): string => `${names[side]}: ${shown!(side)}`;
    const explain = (run: RunSoFar): Explanation => {
      const blame = new Blame(run, settings[0].context.sources);
      return {
        ...(shown && { expected: told(0), actual: told(1) }),
        ...(blame.failedCheck() ?? (data ? blame.result() : blame.brokenState())),
      };
    };
    const require = (goal: Bool): void =>
      demand({ holds: goal, statement, span, explain }, settings[0], path);
    require(holds);
    if (data) requireSameData(data, require, path);
  }
}
