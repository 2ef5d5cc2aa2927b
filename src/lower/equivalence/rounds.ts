// Loops, matched round for round. Both runs pause at the head of a loop. All that a round may change
// is made unknown there, but for what ties the two together, and a path on which both come back to
// such a pair of states ends.
import { getOrCompute } from '../../base/maps.ts';
import {
  type Extension,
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
  JUMPDEST,
  loopsIn,
  Restart,
  type Visit,
} from '../../kernel/proof/index.ts';
import { LoopChanges } from '../../kernel/proof/loop-changes.ts';
import { hasSplitAt } from '../../kernel/proof/loops.ts';
import { isConstant } from '../../kernel/term/index.ts';
import { forBoth, type Pair, type Side } from '../../spec/equivalence.ts';
import { SPACES } from './linked.ts';
import { outgoingOf, withoutOutgoing } from './outgoing.ts';
import { loopHeadsIn } from './payable.ts';
import type { Relation } from './relation.ts';
import { guessTies, type Tie } from './ties.ts';

/** What is known of two loops that run side by side. It only grows, and outlives a restart. */
interface Guesses {
  readonly changes: Pair<LoopChanges>;
  readonly brokenTies: Set<string>;
  changesWorld: boolean;
  /** Set where the first round is unlike the rest. It is then run as it is, and the match begins after it. */
  readonly skipsFirstRound: boolean;
}

const noGuesses = (skipsFirstRound: boolean): Guesses => ({
  changes: forBoth(() => new LoopChanges()),
  brokenTies: new Set(),
  changesWorld: false,
  skipsFirstRound,
});

/** Two loops as a path has matched them. */
interface Match {
  readonly visits: Pair<Visit>;
  readonly ties: readonly Tie[];
}

/** Two loops whose first round a path is running as it is. */
interface FirstRound {
  readonly enteredBefore: Visits;
}

/** The loops that a path has entered, by where the two runs stand at their heads. */
export type Visits = ReadonlyMap<string, Match | FirstRound>;

export const isPaused = ({ frame }: Machine): boolean => frame !== undefined;

const originals = new WeakMap<Message, Message>();
const originalOf = (message: Message): Message => originals.get(message) ?? message;

/** The same message under a new identity, for another turn. */
export function continued<M extends Message>(message: M): M {
  const copy = { ...message };
  originals.set(copy, originalOf(message));
  return copy;
}

const loopAt = ({ frame, semantics }: Machine): CodeLoop | undefined =>
  loopsIn(frame!.code.opcodes, semantics.tables).find(({ head }) => head === frame!.pc);

/** The return addresses tell the calls of one function apart. */
function placeOf(machine: Machine): string {
  const { pc, stack, code, message } = machine.frame!;
  const ofCallers = stack.slice(0, stack.length - (loopAt(machine)!.returnDepth ?? stack.length));
  const returns = ofCallers
    .filter(isConstant)
    .filter((item) => code.opcodes[Number(item)] === JUMPDEST);
  const numbers = [...returns, message.depth].filter(isConstant);
  return [code.opcodes.length, pc, stack.length, ...numbers].join(':');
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
      stopsIn: loopHeadsIn,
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
    const guesses = getOrCompute(this.guesses, place, () => noGuesses(false));
    const earlier = entered.get(place);
    if (!earlier && guesses.skipsFirstRound)
      return { machines: paused, entered: new Map(entered).set(place, { enteredBefore: entered }) };
    if (earlier && 'visits' in earlier && isNextRound(earlier, paused)) {
      if (!guesses.skipsFirstRound && hasFlippedFlag(earlier, paused)) {
        this.guesses.set(place, noGuesses(true));
        throw new Restart();
      }
      comeBack(paused, earlier, guesses, path);
      if (guesses.changesWorld) requireMatch();
      throw new InfeasiblePath('both are back at the heads of their loops');
    }
    if (guesses.changesWorld) requireMatch();
    const match = matchAnyRound(paused, guesses, relation, path);
    const outer = earlier && 'enteredBefore' in earlier ? earlier.enteredBefore : entered;
    return {
      machines: forBoth((side) => match.visits[side].head),
      entered: new Map(outer).set(place, match),
    };
  }
}

/** A head stands for one frame only, with its calldata and its callers as they were. */
const isNextRound = ({ visits }: Match, now: Pair<Machine>): boolean =>
  visits.every(
    ({ head }, side) => originalOf(head.frame!.message) === originalOf(now[side].frame!.message),
  );

/**
 * Whether a round leaves one constant where the loop began with another, whatever it found there.
 * Through IR, a `do` loop has such a flag to pass over its first test.
 */
const hasFlippedFlag = ({ visits }: Match, now: Pair<Machine>): boolean =>
  visits.some(({ entry, head }, side) =>
    now[side].frame!.stack.some((item, i) => {
      const [first, inAnyRound] = [entry, head].map(({ frame }) => frame!.stack[i]);
      return isConstant(first) && !isConstant(inAnyRound) && isConstant(item) && item !== first;
    }),
  );

/** The states at the heads after any number of rounds, as far as the guesses tell. */
function matchAnyRound(
  paused: Pair<Machine>,
  guesses: Guesses,
  relation: Relation,
  path: Path,
): Match {
  const opened = latestOf(paused.map(({ openValues }) => openValues));
  const entries = forBoth((side) =>
    Object.assign(paused[side].clone(path), { openValues: opened.plus(side) }),
  );
  const heads = forBoth((side) => guesses.changes[side].forget(entries[side]));
  for (const head of heads) head.openValues = opened.plus(2);
  if (guesses.changesWorld) matchWorlds(heads, ` ${opened}`, relation, path);
  const ties = tie(entries, heads, guesses, path);
  return { visits: forBoth((side) => ({ entry: entries[side], head: heads[side] })), ties };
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
  const ties = guessTies(before, untied).filter(
    (guess) => !guesses.brokenTies.has(guess.name) && path.holds(guess.holds(before, path)),
  );
  for (const guess of ties) guess.impose?.(frames, path);
  for (const guess of ties.filter(({ isOnlyImposed }) => !isOnlyImposed))
    path.assume(guess.holds(frames, path), PROVED.induction);
  return ties;
}

/** Starts afresh unless the states are among those that the heads stand for. */
function comeBack(now: Pair<Machine>, { visits, ties }: Match, guesses: Guesses, path: Path): void {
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
