// Loops, matched round for round. Both runs pause at the head of a loop. All that a round may change
// is made unknown there, but for what ties the two together, and a path on which both come back to
// such a pair of states ends.
import { getOrCompute } from '../../base/maps.ts';
import {
  type Extension,
  type Frame,
  InfeasiblePath,
  latestOf,
  type Machine,
  type Message,
  type Path,
  PROVED,
  returning,
  type World,
} from '../../kernel/evm/index.ts';
import {
  type ClaimPath,
  type CodeLoop,
  loopsIn,
  Restart,
  supposing,
  type SymbolicPath,
  type Visit,
} from '../../kernel/proof/index.ts';
import { LoopChanges } from '../../kernel/proof/loop-changes.ts';
import { hasSplitAt } from '../../kernel/proof/loops.ts';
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
  not,
  sub,
  unsignedRange,
  variable,
} from '../../kernel/term/index.ts';
import { forBoth, type Pair, type Side } from '../../spec/equivalence.ts';
import { SPACES } from './link.ts';
import { outgoingOf, withoutOutgoing } from './outgoing.ts';
import type { Relation } from './relation.ts';

/** A guess at what holds of the two frames in each round. */
interface Tie {
  readonly name: string;
  holds(frames: Pair<Frame>, path: Path): Bool;
  /** Makes it hold by its form, so that both compute with the same terms. */
  impose?(frames: Pair<Frame>, path: Path): void;
  /** Set where `holds` only says whether it could be shown, which is nothing to assume. */
  readonly isOnlyImposed?: boolean;
}

/** What is known of two loops that run side by side. It only grows, and outlives a restart. */
interface Guesses {
  readonly changes: Pair<LoopChanges>;
  readonly brokenTies: Set<string>;
  changesWorld: boolean;
}

/** The loops that a path has entered, by where the two runs stand at their heads. */
export type Visits = ReadonlyMap<
  string,
  { readonly visits: Pair<Visit>; readonly ties: readonly Tie[] }
>;

/** A counter and a pointer to words move by these multiples of each other. */
const STRIDES = [1n, 32n, -1n];
const WIDTHS = [8n, 32n, 64n, 128n, 160n];

export const isPaused = ({ frame }: Machine): boolean => frame !== undefined;

const originals = new WeakMap<Message, Message>();
const originalOf = (message: Message): Message => originals.get(message) ?? message;

/** The same message under a new identity, for another turn. */
export function continued<M extends Message>(message: M): M {
  const copy = { ...message };
  originals.set(copy, originalOf(message));
  return copy;
}

/** A head stands for one frame only, with its calldata and its callers as they were. */
const isInSameMessage = (a: Machine, b: Machine): boolean =>
  originalOf(a.frame!.message) === originalOf(b.frame!.message);

const loopAt = ({ frame, semantics }: Machine): CodeLoop | undefined =>
  loopsIn(frame!.code.opcodes, semantics.tables).find(({ head }) => head === frame!.pc);

/** The return address tells the calls of one function apart. */
function placeOf(machine: Machine): string {
  const { pc, stack, code, message } = machine.frame!;
  const caller = stack.at(-1 - (loopAt(machine)!.returnDepth ?? stack.length)) ?? 0n;
  const numbers = [caller, message.depth].filter(isConstant);
  return [code.opcodes.length, pc, stack.length, ...numbers].join(':');
}

function stackTies(entries: Pair<Frame>, heads: Pair<Frame>): Tie[] {
  const items = ([0, 1] as const).flatMap((side) =>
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
      [le, lt].map((isBelow, i): Tie => ({
        name: `${item.name} below ${name} ${i}`,
        holds: (frames) => isBelow(item.in(frames), first),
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

const sameEffects = (a: World, b: World): boolean =>
  (['logs', 'balances', 'nonces'] as const).every((part) => a[part] === b[part]) &&
  a.accounts.every((account, i) =>
    SPACES.every((space) => account[space] === b.accounts[i][space]),
  );

/** The loops of one claim. */
export class Rounds {
  /** Those that some path could both stay in and leave. Any other is unrolled. */
  private readonly open = forBoth(() => new Set<CodeLoop>());
  private readonly guesses = new Map<string, Guesses>();

  get hasMatched(): boolean {
    return this.guesses.size > 0;
  }

  /** Rules that end a run's stage at the head of a loop, with its frame still there. */
  pausing(side: Side, mayPause: boolean): Extension {
    const isDue = (_: unknown, machine: Machine): boolean => {
      const loop = loopAt(machine);
      if (!loop || !mayPause) return false;
      if (this.open[side].has(loop)) return true;
      if (!hasSplitAt(loop, machine)) return false;
      this.open[side].add(loop);
      throw new Restart();
    };
    return {
      stopsIn: ({ opcodes }, tables) => new Set(loopsIn(opcodes, tables).map(({ head }) => head)),
      arrive: [
        {
          name: 'loop.pause',
          when: isDue,
          effect: (_, { frame }) => ({ outcome: returning(frame!.message, 'success') }),
        },
      ],
    };
  }

  /**
   * Both have paused. Gives the states from which they go on, unless they have come back.
   * `requireMatch` requires that all that they have done so far is alike.
   */
  meet(
    paused: Pair<Machine>,
    entered: Visits,
    relation: Relation,
    requireMatch: () => void,
    path: ClaimPath,
  ): { machines: Pair<Machine>; entered: Visits } {
    const place = paused.map(placeOf).join(' ');
    const guesses = getOrCompute(this.guesses, place, () => ({
      changes: forBoth(() => new LoopChanges()),
      brokenTies: new Set<string>(),
      changesWorld: false,
    }));
    const earlier = entered.get(place);
    if (earlier?.visits.every(({ head }, side) => isInSameMessage(head, paused[side]))) {
      comeBack(paused, earlier.visits, earlier.ties, guesses, path);
      if (guesses.changesWorld) requireMatch();
      throw new InfeasiblePath('both are back at the heads of their loops');
    }
    if (guesses.changesWorld) requireMatch();
    const opened = latestOf(paused.map(({ openValues }) => openValues));
    const entries = forBoth((side) =>
      Object.assign(paused[side].clone(path), { openValues: opened.plus(side) }),
    );
    const heads = forBoth((side) => guesses.changes[side].forget(entries[side]));
    for (const head of heads) head.openValues = opened.plus(2);
    if (guesses.changesWorld) matchWorlds(heads, ` ${opened}`, relation, path);
    const ties = tie(entries, heads, guesses, path);
    const visits = forBoth((side) => ({ entry: entries[side], head: heads[side] }));
    return { machines: heads, entered: new Map(entered).set(place, { visits, ties }) };
  }
}

/** What came before has been required to be alike, so the two share it from here on. */
function matchWorlds(heads: Pair<Machine>, label: string, relation: Relation, path: Path): void {
  const [first, second] = heads;
  first.world = { ...first.world, logs: { last: 'unknown', earlier: undefined } };
  const own = { ...second.world.accounts[0] };
  for (const space of SPACES)
    own[space] = relation.mirror(1, space, first.world.accounts[0][space], label);
  second.world = { ...first.world, accounts: first.world.accounts.with(0, own) };
  relation.assumeLines([first.world, second.world], path, PROVED.induction);
  for (const head of heads) head.notes = withoutOutgoing(head);
}

/** Assumes of the heads each tie that holds on entry and that no round has broken. */
function tie(entries: Pair<Machine>, heads: Pair<Machine>, guesses: Guesses, path: Path): Tie[] {
  const before = forBoth((side) => entries[side].frame!);
  const frames = forBoth((side) => heads[side].frame!);
  const untied = forBoth((side) => frames[side].clone());
  const ties = [...stackTies(before, untied), ...memoryTies(before, untied)].filter(
    (guess) => !guesses.brokenTies.has(guess.name) && path.holds(guess.holds(before, path)),
  );
  for (const guess of ties) guess.impose?.(frames, path);
  for (const guess of ties.filter(({ isOnlyImposed }) => !isOnlyImposed))
    path.assume(guess.holds(frames, path), PROVED.induction);
  return ties;
}

/** Starts afresh unless the states are among those that the heads stand for. */
function comeBack(
  now: Pair<Machine>,
  visits: Pair<Visit>,
  ties: readonly Tie[],
  guesses: Guesses,
  path: Path,
): void {
  const hasGrown = forBoth((side) => {
    const machine = Object.assign(now[side].clone(path), { notes: visits[side].head.notes });
    return guesses.changes[side].widen(visits[side], machine);
  });
  const hasEffects = visits.some(
    ({ head }, side) =>
      !sameEffects(head.world, now[side].world) ||
      outgoingOf(head).length < outgoingOf(now[side]).length,
  );
  const isNews = hasEffects && !guesses.changesWorld;
  guesses.changesWorld ||= hasEffects;
  if (isNews || hasGrown.includes(true)) throw new Restart();
  const frames = forBoth((side) => now[side].frame!);
  const broken = ties.filter((guess) => !path.holds(guess.holds(frames, path)));
  for (const { name } of broken) guesses.brokenTies.add(name);
  if (broken.length > 0) throw new Restart();
}
