// Guesses at what a quantity or a store holds after any number of rounds, from what one round does.
import { type Machine, PROVED, type Store } from '../../kernel/evm/index.ts';
import {
  type Conjecture,
  storesOf,
  supposing,
  type SymbolicPath,
  unlessImpossible,
} from '../../kernel/proof/index.ts';
import type { StoredField } from '../../kernel/proof/loop-stores.ts';
import {
  add,
  and,
  type Bool,
  constantDivisor,
  div,
  eq,
  exists,
  expand,
  hasOp,
  indicator,
  type Int,
  isConstant,
  ite,
  le,
  linear,
  lt,
  mod,
  mul,
  ne,
  negate,
  type Node,
  occursIn,
  ownRange,
  POW256,
  type SameSort,
  sub,
  substitute,
  type Term,
  total,
  transformer,
} from '../../kernel/term/index.ts';
import { inRun, type Rehearsal } from './rehearsal.ts';

export const inRound = <T extends Term>(term: T, rounds: Node, round: Int): T =>
  substitute(term, new Map([[rounds, round]]));

export const dependsOn = (rounds: Node, term: Term): boolean => occursIn(rounds, term);

/** Of a word, or of a count of words, which wraps at 2^251. */
export const isWrap = (node: Node): boolean =>
  (constantDivisor(node, 'mod') ?? 0n) >= POW256 / 32n && hasOp(node.args[0], 'sum');

/** The term as if no sum in it wrapped, which is how most code is meant. */
export const withoutWraps = <T extends Term>(term: T): SameSort<T> =>
  transformer((node, image) => (isWrap(node) ? image(node.args[0]) : undefined))(term);

/**
 * What has been added to a value, if no sum wraps. Where a write may be to the same slot, the two
 * old values cancel only once that is supposed.
 */
export function increase(before: Int, after: Int, path: SymbolicPath): Int {
  const difference = (value: Int, from: Int): Int => withoutWraps(path.simplify(sub(value, from)));
  const byCases = transformer((node, image) => {
    if (node.op !== 'ite') return node.op === 'sum' ? undefined : node;
    const [condition, ifTrue, ifFalse] = node.args as [Bool, Int, Int];
    const gain = unlessImpossible(() =>
      supposing(path, condition, () => difference(ifTrue, ifFalse)),
    );
    return ifFalse === 0n ? node : add(image(ifFalse) as Int, ite(condition, gain ?? 0n, 0n));
  });
  const plain = difference(after, before);
  const { atoms } = linear(before);
  const hasCancelled = !linear(plain).atoms.some((atom) => atoms.includes(atom));
  return hasCancelled ? plain : byCases(plain);
}

/** What the rounds so far have added, if each adds `change`. */
export function sumOverRounds(change: Int, rounds: Node): Int {
  if (!dependsOn(rounds, change)) return expand(mul(rounds, change));
  if (ownRange(change).hi <= 0n) return negate(sumOverRounds(negate(change), rounds));
  return total(rounds, (round) => inRound(change, rounds, round));
}

/** Where each round writes one value at one key, if `writes` holds of it. */
function overwritten(
  writes: Bool,
  at: Int,
  value: Int,
  { rounds, key, old }: Conjecture['standIns'],
): Int[] {
  const first = inRound(at, rounds, 0n);
  const stride = sub(inRound(at, rounds, add(rounds, 1n)), at);
  if (isConstant(stride) && stride !== 0n) {
    const [distance, step] = stride > 0n ? [sub(key, first), stride] : [sub(first, key), -stride];
    const round = div(distance, step);
    const isWritten = and(
      le(0n, distance),
      lt(round, rounds),
      eq(mod(distance, step), 0n),
      inRound(writes, rounds, round),
    );
    return [ite(isWritten, inRound(value, rounds, round), old)];
  }
  if (dependsOn(rounds, value)) return [];
  return [
    ite(
      exists(rounds, (round) => inRound(and(writes, eq(at, key)), rounds, round)),
      value,
      old,
    ),
  ];
}

/**
 * A store whose rounds add to some entries, write the elements of an array in turn, or write one
 * value to some entries. The guesses may still speak of what is unknown at the head.
 */
export function contentsGuesses(
  store: string,
  apart: readonly StoredField[],
  rehearsal: Rehearsal,
  standIns: Conjecture['standIns'],
): { guesses: Int[]; written: Int[] } {
  const { rounds, key, old } = standIns;
  const storeIn = ({ world }: Machine): Store => storesOf(world).get(store)!;
  const before = storeIn(rehearsal.start.machine);
  const change = rehearsal.atEnd((now) => {
    for (const field of apart) now.path.assume(ne(key, field.key), PROVED.case);
    return increase(
      before.read(key, now.path),
      storeIn(now).read(key, now.path),
      now.path as SymbolicPath,
    );
  });
  const keysIn = (now: Machine): Int[] =>
    (storeIn(now).keysChangedSince(before) ?? [])
      .filter((changed) => apart.every((field) => field.key !== changed))
      .map((changed) => withoutWraps(now.path.simplify(changed)));
  const written = [...new Set(rehearsal.ends.flatMap((end) => inRun(end, keysIn) ?? []))];
  const [at] = written;
  const added = add(old, sumOverRounds(change, rounds));
  if (written.length !== 1) return { guesses: [added], written };
  const writer = rehearsal.ends.find((end) => inRun(end, keysIn)?.length)!;
  const value = inRun(writer, (now) => storeIn(now).read(at, now.path))!;
  const writes = eq(
    rehearsal.atEnd((now) => indicator(keysIn(now).length > 0)),
    1n,
  );
  return { guesses: [added, ...overwritten(writes, at, value, standIns)], written };
}
