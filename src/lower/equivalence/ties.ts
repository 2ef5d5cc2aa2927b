// Guesses at what ties two loops together in each round. `rounds.ts` keeps those that it can prove.
import type { Frame, Path } from '../../kernel/evm/index.ts';
import { supposing, type SymbolicPath } from '../../kernel/proof/index.ts';
import {
  add,
  and,
  type Bool,
  chop,
  eq,
  type Int,
  isConstant,
  le,
  lt,
  mod,
  mul,
  ne,
  not,
  sub,
  unsignedRange,
  variable,
} from '../../kernel/term/index.ts';
import { forBoth, type Pair, SIDES } from '../../spec/equivalence.ts';

/** A guess at what holds of the two frames in each round. */
export interface Tie {
  readonly name: string;
  holds(frames: Pair<Frame>, path: Path): Bool;
  /** Makes it hold by its form, so that both compute with the same terms. */
  impose?(frames: Pair<Frame>, path: Path): void;
  /** Set where `holds` only says whether it could be shown, which is nothing to assume. */
  readonly isOnlyImposed?: boolean;
}

/** A counter and a pointer to words move by these multiples of each other. */
const STRIDES = [1n, 32n, -1n];
const WIDTHS = [8n, 32n, 64n, 128n, 160n];
const BOUNDS = { 'at most': le, below: lt, 'other than': ne };

function stackTies(entries: Pair<Frame>, heads: Pair<Frame>): Tie[] {
  const items = SIDES.flatMap((side) =>
    entries[side].stack.map((first, i) => ({
      name: `${side}.${i}`,
      side,
      i,
      first,
      varies: heads[side].stack[i] !== first,
      in: (frames: Pair<Frame>): Int => frames[side].stack[i],
    })),
  );
  const varying = items.filter(({ varies }) => varies);
  const limits = [
    ...new Map(
      items
        .filter(({ varies, first }) => !varies && !isConstant(first))
        .map((item) => [item.first, item]),
    ).values(),
  ];
  const inStep = varying.flatMap((item) =>
    varying.flatMap((leader) =>
      STRIDES.filter((stride) =>
        stride === 32n ? leader !== item : varying.indexOf(leader) < varying.indexOf(item),
      ).map((stride): Tie => {
        const expected = (frames: Pair<Frame>): Int =>
          chop(add(item.first, mul(stride, sub(leader.in(frames), leader.first))));
        return {
          name: `${item.name} moves ${stride} times ${leader.name}`,
          holds: (frames) => eq(item.in(frames), expected(frames)),
          impose(frames, path) {
            if (item.in(frames) === item.in(heads))
              frames[item.side].stack[item.i] = path.simplify(expected(frames));
          },
        };
      }),
    ),
  );
  const bounds = varying.flatMap((item): Tie[] => [
    { name: `${item.name} rises`, holds: (frames) => le(item.first, item.in(frames)) },
    ...WIDTHS.map((bits): Tie => ({
      name: `${item.name} has ${bits} bits`,
      holds: (frames) => lt(item.in(frames), 1n << bits),
    })),
    ...limits.flatMap(({ name, first }) =>
      Object.entries(BOUNDS).map(([bound, holdsOf]): Tie => ({
        name: `${item.name} is ${bound} ${name}`,
        holds: (frames) => holdsOf(item.in(frames), first),
      })),
    ),
  ]);
  return [...inStep, ...bounds];
}

/** The areas of memory that the two fill may hold the same. */
function memoryTies(entries: Pair<Frame>, heads: Pair<Frame>): Tie[] {
  const [first, second] = forBoth((side) =>
    heads[side].memory.areasWrittenSince(entries[side].memory),
  );
  const offset = mul(32n, variable('#tied word', unsignedRange(64)));
  return first.flatMap(([from, length], i) =>
    second.map(([to, otherLength], j): Tie => ({
      name: `area ${i} is area ${j}`,
      holds([a, b], path) {
        if (!path.holds(and(eq(length, otherLength), eq(mod(length, 32n), 0n)))) return false;
        const isInside = lt(offset, length);
        const wordsAgree = (): Bool =>
          path.holds(
            eq(a.memory.load(add(from, offset), path), b.memory.load(add(to, offset), path)),
          );
        return path.holds(not(isInside)) || supposing(path as SymbolicPath, isInside, wordsAgree);
      },
      impose: ([a, b], path) => b.memory.write(to, a.memory.read(from, length, path), path),
      isOnlyImposed: true,
    })),
  );
}

/** `entries` are the frames before the first round, and `heads` those before any round. */
export const guessTies = (entries: Pair<Frame>, heads: Pair<Frame>): Tie[] => [
  ...stackTies(entries, heads),
  ...memoryTies(entries, heads),
];
