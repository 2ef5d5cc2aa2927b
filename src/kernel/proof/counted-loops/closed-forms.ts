// The state of a counted loop after any number of rounds. Two rounds suggest the form. One round
// from the state after any number of rounds then proves it, so nothing is lost or assumed.
import {
  Bytes,
  type Frame,
  type Machine,
  type Memory,
  STANDING,
  unknownSource,
  withAccount,
  wordSource,
  type World,
} from '../../evm/index.ts';
import {
  add,
  all,
  type Bool,
  div,
  eq,
  ge,
  hasOp,
  iff,
  inRange,
  type Int,
  isConstant,
  isWithin,
  le,
  lt,
  max,
  mul,
  type Node,
  occursIn,
  sub,
  substitute,
  unknownsOf,
  unsignedRange,
  variable,
  WORDS,
} from '../../term/index.ts';
import { StoreChanges } from '../loop-stores.ts';
import { comparisonIn } from '../loops.ts';
import { supposing } from '../shortcut.ts';
import type { SymbolicPath } from '../symbolic-path.ts';
import { afterRound, expect, noSights, staying, type Test } from './round.ts';

/** A loop that the conditions keep this short is unrolled, which leaves plainer terms. */
const FEW_ROUNDS = 32n;
const MAX_EARLIER_ROUNDS = 4n;
/** All but a length from storage, which may be any word. */
const USUAL_ROUNDS = unsignedRange(64);
const MAX_WIDENINGS = 3;
const MOST_WRITES = 1n << 52n;

export interface Guess {
  /** What a round adds to each item of the stack. */
  readonly strides: readonly bigint[];
  /** The areas of memory that the first round writes. */
  readonly areas: readonly (readonly [Int, Int])[];
  readonly rounds: Int;
  /** Stands for any one of them, from 0. */
  readonly round: Node;
}

export function guess(machine: Machine, test: Test, path: SymbolicPath): Guess {
  const start = machine.frame!;
  const first = supposing(path, true, () => afterRound(machine, test, {}, noSights()));
  const strides = start.stack
    .slice(0, -2)
    .map((item, i) => sub(path.unwrapped(first.frame!.stack[i]), path.unwrapped(item)));
  const areas = first.frame!.memory.areasWrittenSince(start.memory);
  expect(strides.every(isConstant));
  const once = path.simplify(staying(first.frame!, test));
  const twice = supposing(path, once, () =>
    path.simplify(staying(afterRound(first, test, {}, noSights()).frame!, test)),
  );
  const [a, b] = [once, twice].map(comparisonIn);
  expect(a !== undefined && a.form === b?.form && a.limit !== b.limit);
  // After n rounds the loop goes on while `form > limit`, or `form <= limit`, and each round moves
  // the limit alike.
  const pace = b.limit - a.limit;
  const more = hasOp(once, 'not')
    ? div(add(sub(a.form, a.limit), pace - 1n), pace)
    : add(div(sub(a.limit, a.form), -pace), 1n);
  const rounds = path.simplify(add(path.holds(ge(more, 0n)) ? more : max(more, 0n), 1n));
  expect(
    path.range(rounds).hi > FEW_ROUNDS && path.holds(inRange(rounds, { lo: 1n, hi: WORDS.hi })),
  );
  const possible = path.holds(inRange(rounds, USUAL_ROUNDS)) ? USUAL_ROUNDS : WORDS;
  return {
    strides: strides as bigint[],
    areas,
    rounds,
    round: variable(`#round${machine.openValues}`, possible),
  };
}

export const stackAfter = ({ stack }: Frame, { strides }: Guess, rounds: Int): Int[] =>
  stack.map((item, i) => add(item, mul(strides[i] ?? 0n, rounds)));

/** The frame at the end of any round must be where the guess has it. */
function expectInStep(
  start: Frame,
  end: Frame,
  round: Int,
  test: Test,
  form: Guess,
  path: SymbolicPath,
): void {
  // The words are in range after each round, since they are equal to what the round left on the
  // stack.
  const expected = stackAfter(start, form, add(round, 1n));
  expect(
    end.stack.every(
      (item, i) =>
        i === expected.length - 2 || item === expected[i] || path.holds(eq(item, expected[i])),
    ),
  );
  expect(path.holds(iff(staying(end, test), lt(add(round, 1n), form.rounds))));
}

/** What the rounds do, shown by one that stands for any. */
export interface Rounds {
  /** Holds of the guess's `round` unless that round fails. */
  readonly check: Bool;
  /** Puts in place what the first `count` rounds write, if none of them fails. */
  readonly finish: (memory: Memory, count: Int) => World;
}

export type Body = (machine: Machine, test: Test, form: Guess, path: SymbolicPath) => Rounds;

export const fillingMemory: Body = (machine, test, form, path) => {
  const [[target, size] = [], ...otherAreas] = form.areas;
  expect(target !== undefined && size === 32n && otherAreas.length === 0);
  const [start, round, sights] = [machine.frame!, form.round, noSights()];
  const name = `#copied${machine.openValues}`;
  const [word, source] = supposing(path, lt(round, form.rounds), () => {
    const memory = start.memory.clone();
    memory.write(target, Bytes.window(unknownSource(name), 0n, mul(32n, round)), path);
    const stack = stackAfter(start, form, round).map((item) => path.simplify(item));
    const end = afterRound(machine, test, { stack, memory: memory.clone() }, sights).frame!;
    const [[offset, length] = [], ...others] = end.memory.areasWrittenSince(memory);
    expect(
      others.length === 0 &&
        length === 32n &&
        path.holds(eq(offset!, add(target, mul(32n, round)))),
    );
    expectInStep(start, end, round, test, form, path);
    const written = path.simplify(end.memory.load(offset!, path));
    const loads = sights.loads.map((load) => path.simplify(load));
    const from = loads.find((load) => path.simplify(memory.load(load, path)) === written);
    return [written, from === undefined ? undefined : sub(from, mul(32n, round))] as const;
  });
  const check = all(sights.checks);
  expect(
    check !== false &&
      [word, check].flatMap(unknownsOf).every(({ symbol }) => symbol.name !== name),
  );
  // A plain copy keeps the form of its data, which comparisons and hashes of it need.
  const isCopy = source !== undefined && !occursIn(round, source);
  const words = wordSource((index, reader) =>
    reader.simplify(substitute(word, new Map([[round, index]]))),
  );
  const written = (from: Int, length: Int): Bytes =>
    isCopy ? start.memory.read(add(source, from), length, path) : Bytes.window(words, from, length);
  // The path may have settled the first tests. Those rounds are taken in, so that all words read alike.
  const fitsAt = (offset: bigint): boolean =>
    !isCopy &&
    path.simplify(start.memory.load(add(target, offset), path)) === words.wordAt(offset, path);
  const finish = (memory: Memory, count: Int): World => {
    let earlier = 0n;
    while (
      earlier < 32n * MAX_EARLIER_ROUNDS &&
      path.holds(ge(target, earlier + 32n)) &&
      fitsAt(-earlier - 32n)
    )
      earlier += 32n;
    memory.write(sub(target, earlier), written(-earlier, add(mul(32n, count), earlier)), path);
    memory.touch(target, mul(32n, count));
    return machine.world;
  };
  return { check, finish };
};

export const fillingStorage: Body = (machine, test, form, path) => {
  expect(isWithin(form.round.range, USUAL_ROUNDS));
  const [start, round, changes] = [machine.frame!, form.round, new StoreChanges(WORDS)];
  const forgotten = (name: string): World =>
    withAccount(machine.world, start.account, {
      storage: changes.forget(
        machine.account.storage,
        { name: `#${name}${machine.openValues}`, valueOf: () => undefined },
        path,
      ),
    });
  const widens = (): boolean => {
    const head = Object.assign(machine.clone(path), { world: forgotten('before') });
    const end = afterRound(head, test, {
      stack: stackAfter(start, form, round).map((item) => path.simplify(item)),
    });
    expect(end.frame!.memory.areasWrittenSince(start.memory).length === 0);
    expectInStep(start, end.frame!, round, test, form, path);
    return changes.widen(head.account.storage, end.account.storage, machine.openValues, path);
  };
  for (let tries = 0; supposing(path, lt(round, form.rounds), widens); tries++)
    expect(tries < MAX_WIDENINGS);
  const finish = (_: Memory, count: Int): World => {
    if (!path.holds(le(count, MOST_WRITES))) path.assume(le(count, MOST_WRITES), STANDING.writes);
    return forgotten('filled');
  };
  return { check: true, finish };
};
