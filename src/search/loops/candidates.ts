// Facts that may hold at the head of a loop, about what has no closed form.
import type { Path } from '../../kernel/evm/index.ts';
import { foldOf } from '../../kernel/logic/smt/folds.ts';
import {
  add,
  bitLength,
  type Bool,
  eq,
  ge,
  hasOp,
  type Int,
  le,
  negate,
  type Node,
  not,
  or,
  type Range,
  sub,
  subterms,
  unsignedRange,
} from '../../kernel/term/index.ts';
import { dependsOn, inRound } from './closed-forms.ts';

/** Each two of so many numbers are compared. */
const MAX_PAIRED = 5;

/** A number that the rounds change. */
export interface Changing {
  readonly standIn: Node;
  readonly first: Int;
  /** What a round adds to it. */
  readonly change: Int;
  /** Of its first value and of those that a round gives it. */
  readonly range: Range;
}

/** It only rises or only falls, and keeps to the bytes of its type. */
export function boundsOf({ standIn, first, range: { hi } }: Changing): Bool[] {
  const width = typeof hi === 'bigint' && hi >= 0n ? [8 * Math.ceil(bitLength(hi) / 8)] : [];
  const fits = width.map((bits) => le(standIn, unsignedRange(bits).hi as bigint));
  return [ge(standIn, first), le(standIn, first), ...fits];
}

/** Two numbers move together, or against each other, or stay in order. */
export function relationsAmong(numbers: readonly Changing[]): Bool[] {
  return numbers.flatMap((a, i) =>
    numbers.slice(i + 1).flatMap((b) => {
      const [gainOfA, gainOfB] = [sub(a.standIn, a.first), sub(b.standIn, b.first)];
      if (a.change === b.change) return [eq(gainOfA, gainOfB)];
      if (a.change === negate(b.change)) return [eq(gainOfA, negate(gainOfB))];
      return numbers.length > MAX_PAIRED
        ? []
        : [le(a.standIn, b.standIn), le(b.standIn, a.standIn)];
    }),
  );
}

const isSumOver = (rounds: Node, node: Node): boolean =>
  (node.op === 'total' || foldOf(node) !== undefined) && dependsOn(rounds, node);

export const addsUpRounds = (condition: Bool, rounds: Node): boolean =>
  subterms([condition]).some((node) => isSumOver(rounds, node));

/** Whether the condition reads something else in each round, so that the last says little of the others. */
export const readsByRound = (condition: Bool, rounds: Node): boolean =>
  subterms([condition], (node) => !isSumOver(rounds, node)).some(
    (node) => node.op === 'apply' && !isSumOver(rounds, node) && dependsOn(rounds, node),
  );

/** What may be left at the head of a condition that each round meets: `i <= n` of `i < n`. */
export function weakenings(condition: Bool, rounds: Node, path: Path): Bool[] {
  const isDenied = hasOp(condition, 'not');
  const atom = isDenied ? not(condition) : condition;
  const [form, limit] = hasOp(atom, 'le') || hasOp(atom, 'eq') ? (atom.args as Int[]) : [];
  if (isDenied && hasOp(atom, 'eq')) return [le(form, limit), ge(form, limit)];
  if (dependsOn(rounds, condition)) {
    const last = inRound(condition, rounds, sub(rounds, 1n));
    return [path.holds(inRound(last, rounds, 0n)) ? last : or(eq(rounds, 0n), last)];
  }
  if (!hasOp(atom, 'le')) return [];
  return [isDenied ? ge(form, limit) : le(form, add(limit, 1n))];
}
