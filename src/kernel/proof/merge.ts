// Paths that have come from one split to one instruction become one path, whose values depend on
// the case.
import { is } from 'immutable';
import {
  type Account,
  type Frame,
  InfeasiblePath,
  latestOf,
  type Machine,
  PROVED,
  type Store,
  type World,
} from '../evm/index.ts';
import {
  add,
  all,
  any,
  type Bool,
  chop,
  hasOp,
  implies,
  indicator,
  inRange,
  type Int,
  isConstant,
  isWithin,
  ite,
  linear,
  magnitude,
  mul,
  type Node,
  not,
  signed,
  sub,
  WORDS,
} from '../term/index.ts';
import { comparisonIn } from './loops.ts';
import type { PathState, SymbolicPath } from './symbolic-path.ts';

/** An instruction in one frame, with the height of the stack there. */
export interface Join {
  readonly message: Frame['message'];
  readonly pc: number;
  readonly height: number;
}

export function isAt({ frame, task }: Machine, { message, pc, height }: Join): boolean {
  return (
    frame !== undefined &&
    frame.pc === pc &&
    frame.stack.length === height &&
    frame.message === message &&
    !task
  );
}

export interface Branch {
  readonly machine: Machine;
  readonly state: PathState;
  /** The nodes of the proof's tree that it stands for. */
  readonly nodes: readonly number[];
}

const STORES = ['storage', 'transient', 'warmSlots'] as const;
const WORLD_STORES = ['balances', 'nonces', 'warmAccounts'] as const;

const storesOf = (world: World): Store[] => [
  ...WORLD_STORES.map((name) => world[name]),
  ...world.accounts.flatMap((account) => STORES.map((name) => account[name])),
];

/** Whether a world differs from the one at the split only in what was written to its stores. */
function onlyWroteSince(start: World, world: World): boolean {
  const isSame = (a: Account, b: Account): boolean =>
    a.code === b.code &&
    a.original === b.original &&
    a.isNew === b.isNew &&
    a.isDestroyed === b.isDestroyed;
  if (world.unknownCode !== start.unknownCode || world.accounts.length !== start.accounts.length)
    return false;
  const before = storesOf(start);
  return (
    world.accounts.every((account, i) => isSame(account, start.accounts[i])) &&
    storesOf(world).every((store, i) => store.sharesStartWith(before[i]))
  );
}

function areAlike(
  start: Branch,
  { machine: a, state: stateA }: Branch,
  { machine: b, state: stateB }: Branch,
): boolean {
  return (
    a.environment === b.environment &&
    a.world.ghosts === b.world.ghosts &&
    is(a.notes, b.notes) &&
    a.hasArrived === b.hasArrived &&
    stateA.callees === stateB.callees &&
    stateA.isStarved === stateB.isStarved &&
    a.frame!.returnData === b.frame!.returnData &&
    a.frame!.hiddenItems === b.frame!.hiddenItems &&
    onlyWroteSince(start.machine.world, a.world) &&
    onlyWroteSince(start.machine.world, b.world)
  );
}

/**
 * What the two differ by is kept apart from what they share, so that sums stay sums. Where the
 * condition is about the shared part, each branch that follows would test a longer sum, and a plain
 * choice is also how a spec states it.
 */
function either(condition: Bool, a: Int, b: Int): Int {
  const differing = linear(sub(a, b)).atoms;
  const shared = linear(a).atoms.filter((atom) => !differing.includes(atom));
  const tested = comparisonIn(condition);
  const isTested = (atom: Node): boolean =>
    tested !== undefined && linear(tested.form).atoms.includes(atom);
  return shared.length === 0 || shared.every(isTested)
    ? ite(condition, a, b)
    : add(b, ite(condition, sub(a, b), 0n));
}

const simplifiedOn = ({ state }: Branch, word: Int): Int =>
  state.knowledge.simplifier.simplify(word);

/**
 * Words that are at most one apart, as after a carry or a rounding, become what code without the
 * jump computes.
 */
function stepBetween(condition: Bool, a: Int, b: Int): Int | undefined {
  const step = signed(sub(a, b));
  if (isConstant(a) || !isConstant(step) || magnitude(step) > 1n) return undefined;
  const stepped = add(b, mul(step, indicator(condition)));
  return sub(a, b) === step ? stepped : chop(stepped);
}

/** A term that allows the word `condition ? a : b` and maybe more, or nothing to keep it exact. */
export type StandIn = (condition: Bool, a: Int, b: Int) => Int | undefined;

function mergeTwo(
  start: Branch,
  first: Branch,
  second: Branch,
  path: SymbolicPath,
  standIn: StandIn | undefined,
): Branch | undefined {
  const shared = first.state.cases.findIndex((condition, i) => condition !== second.state.cases[i]);
  if (shared < 0 || shared >= second.state.cases.length || !areAlike(start, first, second))
    return undefined;
  const branches = [first, second];
  const [casesA, casesB] = branches.map(({ state }) => state.cases.slice(shared));
  const isFirst = casesA[0] === not(casesB[0]) ? casesA[0] : all(casesA);
  const words: Int[] = [];
  const pick = (a: Int, b: Int): Int => {
    if (a === b) return a;
    const word =
      stepBetween(isFirst, simplifiedOn(first, a), simplifiedOn(second, b)) ??
      standIn?.(isFirst, a, b) ??
      either(isFirst, a, b);
    words.push(word);
    return word;
  };
  const [a, b] = branches.map(({ machine }) => machine.frame!);
  const memory = a.memory.mergedWith(b.memory, pick);
  if (!memory) return undefined;

  // A store is read on its own branch, since what reading teaches a path holds only there.
  const stores = branches.map(({ machine }) => storesOf(machine.world));
  const before = storesOf(start.machine.world);
  const keys = before.map((store, i) =>
    stores[0][i] === stores[1][i] && stores[0][i] === store
      ? []
      : [...new Set(stores.flatMap((own) => own[i].writtenKeys()))],
  );
  const [[valuesA, factsA], [valuesB, factsB]] = branches.map(({ state }, side) => {
    path.state = state;
    const values = keys.map((written, i) =>
      written.map((key) => stores[side][i].read(path.simplify(key), path)),
    );
    return [
      values,
      path.knowledge.conditions.slice(start.state.knowledge.conditions.length),
    ] as const;
  });

  const cases = [...first.state.cases.slice(0, shared), any([all(casesA), all(casesB)])].filter(
    (condition) => condition !== true,
  );
  const { visits, callees, isStarved } = first.state;
  path.state = { ...start.state, visits, callees, isStarved, cases };
  const common = factsA.filter((fact) => factsB.includes(fact));
  const own = (facts: readonly Bool[], selector: Bool): Bool =>
    implies(selector, all(facts.filter((fact) => fact !== selector && !common.includes(fact))));
  path.assume(
    all([...common, own(factsA, isFirst), own(factsB, not(isFirst))]),
    PROVED.case,
    first.state.knowledge.model ?? second.state.knowledge.model,
  );
  const machine = first.machine.clone(path);
  const frame = Object.assign(machine.frame!, {
    memory,
    stack: a.stack.map((item, i) => pick(item, b.stack[i])),
  });
  Object.assign(frame, {
    billed: either(isFirst, a.gasSpent, b.gasSpent),
    unbilled: 0,
    budget: Math.max(a.budget - a.unbilled, b.budget - b.unbilled),
  });
  const values = keys.map((written, i) =>
    written.map((_, j) => pick(valuesA[i][j], valuesB[i][j])),
  );
  // A quotient that both cases share may fit in a word for a different reason in each.
  for (const word of new Set([...words, ...frame.stack.filter((item) => hasOp(item, 'div'))]))
    if (!isWithin(path.range(word), WORDS)) path.learn(inRange(word, WORDS), PROVED.consequence);
  const merged = before.map((store, i) =>
    keys[i].reduce(
      (written, key, j) => written.write(path.simplify(key), path.simplify(values[i][j]), path),
      store,
    ),
  );

  const [worldA, worldB] = branches.map((branch) => branch.machine.world);
  const take = <Name extends string>(names: readonly Name[]): Record<Name, Store> =>
    Object.fromEntries(names.map((name) => [name, merged.shift()])) as Record<Name, Store>;
  machine.world = {
    ...worldA,
    ...take(WORLD_STORES),
    accounts: worldA.accounts.map((account) => ({ ...account, ...take(STORES) })),
    logs:
      worldA.logs === worldB.logs
        ? worldA.logs
        : { last: 'unknown', earlier: start.machine.world.logs },
    refund: either(isFirst, worldA.refund, worldB.refund),
  };
  machine.openValues = latestOf([first.machine.openValues, second.machine.openValues]);
  return {
    machine,
    state: path.state,
    nodes: [...first.nodes, ...second.nodes],
  };
}

/** Each merge restates the facts of all before it, as for the many exits of a loop over bits. */
const MAX_MERGED = 64;

/** As few branches as can stand for the given ones. `path` is left in no particular state. */
export function mergeBranches(
  start: Branch,
  arrivals: readonly Branch[],
  path: SymbolicPath,
  standIn?: StandIn,
): Branch[] {
  if (arrivals.length > MAX_MERGED) return [...arrivals];
  const merged: Branch[] = [];
  for (const arrival of arrivals) {
    const isMerged = merged.some((earlier, i) => {
      try {
        const both = mergeTwo(start, earlier, arrival, path, standIn);
        if (both) merged[i] = both;
        return both !== undefined;
      } catch (error) {
        // One of the two may have turned out to be impossible. Left apart, each finds that out for
        // itself.
        if (error instanceof InfeasiblePath) return false;
        throw error;
      }
    });
    if (!isMerged) merged.push(arrival);
  }
  return merged;
}
