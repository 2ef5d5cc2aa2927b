// Loops that count, and perhaps write a word in each round as the compiler's loops for strings and
// arrays do, in closed form. Two rounds suggest the form. One round from the state after any number
// of rounds then proves it, so nothing is lost or assumed.
import { is } from 'immutable';
import {
  afterUnknownReads,
  Bytes,
  type Effect,
  type Extension,
  type Frame,
  InfeasiblePath,
  type Machine,
  type Memory,
  PROVED,
  type RuleTables,
  STANDING,
  step,
  unknownSource,
  withAccount,
  wordSource,
  type World,
} from '../evm/index.ts';
import {
  add,
  all,
  and,
  type Bool,
  div,
  eq,
  forall,
  ge,
  hasOp,
  iff,
  inRange,
  type Int,
  isConstant,
  isNode,
  le,
  lt,
  max,
  mul,
  ne,
  type Node,
  not,
  occursIn,
  type Range,
  sub,
  substitute,
  unknownsOf,
  unsignedRange,
  variable,
  WORDS,
} from '../term/index.ts';
import type { ClaimPath } from './claim.ts';
import { type CodeLoop, JUMPI, loopsIn } from './code-loops.ts';
import { StoreChanges } from './loop-stores.ts';
import { comparisonIn } from './loops.ts';
import { attempting, frameWith, pathWith, supposing } from './shortcut.ts';
import type { SymbolicPath } from './symbolic-path.ts';

const [MLOAD, MSTORE, SSTORE, REVERT, INVALID] = [0x51, 0x52, 0x55, 0xfd, 0xfe];
/**
 * Arithmetic, comparisons and bits; CALLDATALOAD; POP, MLOAD, MSTORE, SLOAD, SSTORE, jumps; the
 * stack.
 */
const isPlain = (opcode: number): boolean =>
  opcode < 0x20 ||
  opcode === 0x35 ||
  [0x50, MLOAD, MSTORE, 0x54, SSTORE, 0x56, JUMPI, 0x5b].includes(opcode) ||
  (opcode >= 0x5f && opcode <= 0x9f);

/** A loop that the conditions keep this short is unrolled, which leaves plainer terms. */
const FEW_ROUNDS = 32n;
const MAX_STEPS_PER_ROUND = 600;
const MAX_STEPS_TO_FAILURE = 12;
const MAX_WIDENINGS = 3;
const MOST_WRITES = 1n << 52n;
/** No loop can write more often than this. */
const WRITING_ROUNDS = unsignedRange(64);

class Irregular extends Error {}

function expect(isSo: boolean): asserts isSo {
  if (!isSo) throw new Irregular();
}

type Test = CodeLoop['tests'][number] & Pick<CodeLoop, 'opcodes'>;

/** The condition under which a frame that is about to run the test stays in the loop. */
const staying = ({ stack }: Frame, { staysByJump }: Test): Bool =>
  (staysByJump ? ne : eq)(stack.at(-2)!, 0n);

/** What a round has seen. */
interface Sights {
  /** The offsets of memory that it read. */
  readonly loads: Int[];
  /** The conditions without which it fails at once. */
  readonly checks: Bool[];
}

/**
 * Whether the branch that a frame is about to run leads straight to a failure, if it is taken or
 * not.
 */
function failsAtOnce(machine: Machine, jumps: boolean): boolean {
  const probe = machine.clone(machine.path);
  const frame = probe.frame!;
  frame.stack = frame.stack.with(-2, jumps ? 1n : 0n);
  for (let steps = 0; steps < MAX_STEPS_TO_FAILURE && !probe.task; steps++) {
    const opcode = frame.code.opcodes[frame.pc];
    if (opcode === REVERT || opcode === INVALID) return true;
    if (!isPlain(opcode) || (opcode === JUMPI && steps > 0)) break;
    step(probe);
  }
  return false;
}

/**
 * At a branch of which one way fails at once, the condition for the other, unless the path settles
 * it.
 */
function checkAt(machine: Machine): Bool | undefined {
  const { frame, path } = machine;
  const jumps = path.simplify(ne(frame!.stack.at(-2)!, 0n));
  if (path.holds(jumps) || path.holds(not(jumps))) return undefined;
  return failsAtOnce(machine, false) ? jumps : failsAtOnce(machine, true) ? not(jumps) : undefined;
}

/**
 * The machine when it is next at the test, having stayed in the loop and split nowhere. With
 * `sights` the round may make checks, which the path is left supposing. Hooks must have found
 * nothing to note or require in it.
 */
function afterRound(
  machine: Machine,
  test: Test,
  changes: Parameters<typeof frameWith>[1] = {},
  sights?: Sights,
): Machine {
  const { path, semantics } = machine;
  const unsplit = pathWith(path as ClaimPath, {
    decide: (condition) => path.holds(condition) || (expect(path.holds(not(condition))), false),
    constantOf: (term) => (expect(isConstant(term)), term as bigint),
    require: ({ holds }) => expect(path.holds(holds)),
  });
  const arrive = semantics.tasks.arrive.filter(({ name }) => !name.startsWith('loop.'));
  const probe = machine.clone(unsplit, { ...semantics, tasks: { ...semantics.tasks, arrive } });
  const frame = Object.assign(probe.frame!, changes);
  frame.stack = frame.stack.with(-2, test.staysByJump ? 1n : 0n);
  const height = frame.stack.length;
  probe.task = undefined;
  probe.hasArrived = true;
  for (
    let steps = 0;
    steps === 0 || frame.pc !== test.pc || frame.stack.length !== height;
    steps++
  ) {
    const opcode = frame.code.opcodes[frame.pc];
    // A computed jump can lead to writes of a kind that the loop was not chosen for.
    expect(
      steps < MAX_STEPS_PER_ROUND &&
        !probe.task &&
        probe.frame === frame &&
        test.opcodes.includes(opcode),
    );
    if (opcode === MLOAD) sights?.loads.push(frame.stack.at(-1)!);
    const check = opcode === JUMPI && sights ? checkAt(probe) : undefined;
    if (check !== undefined) {
      sights!.checks.push(check);
      path.assume(check, PROVED.case);
    }
    step(probe);
  }
  expect(
    probe.world.ghosts === machine.world.ghosts &&
      is(probe.notes, machine.notes) &&
      probe.environment === machine.environment,
  );
  // A value that a round leaves open would be taken to be the same in all rounds.
  expect(probe.openValues === machine.openValues);
  probe.path = path;
  return probe;
}

const noSights = (): Sights => ({ loads: [], checks: [] });

interface Guess {
  /** What a round adds to each item of the stack. */
  readonly strides: readonly bigint[];
  /** The areas of memory that the first round writes. */
  readonly areas: readonly (readonly [Int, Int])[];
  readonly rounds: Int;
  /** Stands for any one of them, from 0. */
  readonly round: Node;
}

function guess(machine: Machine, test: Test, possible: Range, path: SymbolicPath): Guess {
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
    path.range(rounds).hi > FEW_ROUNDS && path.holds(inRange(rounds, { lo: 1n, hi: possible.hi })),
  );
  return {
    strides: strides as bigint[],
    areas,
    rounds,
    round: variable(`#round${machine.openValues}`, possible),
  };
}

const stackAfter = ({ stack }: Frame, { strides }: Guess, rounds: Int): Int[] =>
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
interface Rounds {
  /** Holds of the guess's `round` unless that round fails. */
  readonly check: Bool;
  /** Puts in place what the first `count` rounds write, if none of them fails. */
  readonly finish: (memory: Memory, count: Int) => World;
}

type Body = (machine: Machine, test: Test, form: Guess, path: SymbolicPath) => Rounds;

const fillingMemory: Body = (machine, test, form, path) => {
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
  const words = wordSource((index, reader) =>
    reader.simplify(substitute(word, new Map([[round, index]]))),
  );
  // A plain copy keeps the form of its data, which comparisons and hashes of it need.
  const isCopy = source !== undefined && !occursIn(round, source);
  const finish = (memory: Memory, count: Int): World => {
    const length = mul(32n, count);
    memory.write(
      target,
      isCopy ? start.memory.read(source, length, path) : Bytes.window(words, 0n, length),
      path,
    );
    return machine.world;
  };
  return { check, finish };
};

const fillingStorage: Body = (machine, test, form, path) => {
  const [start, round, changes] = [machine.frame!, form.round, new StoreChanges(WORDS)];
  const forgotten = (name: string): World =>
    withAccount(machine.world, start.account, {
      storage: changes.forget(machine.account.storage, `#${name}${machine.openValues}`, path),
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

const onlyCounting: Body = (machine, test, form, path) => {
  const [start, round] = [machine.frame!, form.round];
  supposing(path, lt(round, form.rounds), () => {
    const end = afterRound(machine, test, {
      stack: stackAfter(start, form, round).map((item) => path.simplify(item)),
    });
    expectInStep(start, end.frame!, round, test, form, path);
  });
  return { check: true, finish: () => machine.world };
};

const checkIn = (index: Int, { round }: Guess, { check }: Rounds): Bool =>
  substitute(check, new Map([[round, index]]));

/**
 * Splits the path. On one side some round is the first to fail its check, and that round is then
 * run as any code is.
 */
function failingRound(
  form: Guess,
  rounds: Rounds,
  stays: Bool,
  { path, openValues }: Machine,
): Int | undefined {
  if (!isNode(rounds.check)) return undefined;
  const failing = variable(`#failing${openValues}.${rounds.check.id}`, form.round.range);
  return path.decide(and(stays, lt(failing, form.rounds), not(checkIn(failing, form, rounds))))
    ? failing
    : undefined;
}

function closedForm(machine: Machine, test: Test, body: Body, possible: Range): Effect | undefined {
  const [frame, path] = [machine.frame!, machine.path as SymbolicPath];
  const stays = path.simplify(staying(frame, test));
  if (typeof stays === 'boolean' || frame.message.gas !== 'ample') return undefined;
  let form: Guess;
  let rounds: Rounds;
  try {
    [form, rounds] = supposing(path, stays, () => {
      const guessed = guess(machine, test, possible, path);
      return [guessed, body(machine, test, guessed, path)] as const;
    });
  } catch (error) {
    if (error instanceof Irregular || error instanceof InfeasiblePath) return undefined;
    throw error;
  }
  const failing = failingRound(form, rounds, stays, machine);
  if (failing === undefined) {
    if (!path.decide(stays)) return undefined;
    path.assume(
      forall(form.rounds, (index) => checkIn(index, form, rounds)),
      PROVED.case,
    );
  }
  const count = failing ?? form.rounds;
  const stack = stackAfter(frame, form, count)
    .with(-2, test.staysByJump === (failing !== undefined) ? 1n : 0n)
    .map((item, i) => (form.strides[i] ? path.simplify(item) : item));
  path.learn(
    and(...stack.filter((_, i) => form.strides[i]).map((item) => inRange(item, WORDS))),
    PROVED.consequence,
  );
  const memory = frame.memory.clone();
  const world = rounds.finish(memory, count);
  memory.touch(0n, variable(`#memorySize${machine.openValues}`, unsignedRange(64)));
  return {
    frame: frameWith(frame, { stack, memory }),
    world: afterUnknownReads(world, String(machine.openValues)),
    opensValue: true,
  };
}

/** Applies where gas is ample and not counted, since it does not say what the rounds cost. */
function countedLoops(
  name: string,
  fits: (writes: readonly number[]) => boolean,
  body: Body,
  possible = WRITING_ROUNDS,
): Extension {
  const isCounted = ({ tests, opcodes }: CodeLoop): boolean =>
    tests.length === 1 &&
    opcodes.every(isPlain) &&
    fits(opcodes.filter((opcode) => opcode === MSTORE || opcode === SSTORE));
  const testsIn = (code: Uint8Array, tables: RuleTables): Test[] =>
    loopsIn(code, tables)
      .filter(isCounted)
      .map(({ tests, opcodes }) => ({ ...tests[0], opcodes }));
  return {
    stopsIn: ({ opcodes }, tables) => {
      const tests = testsIn(opcodes, tables);
      return tests.length > 0 ? new Set(tests.map(({ pc }) => pc)) : undefined;
    },
    arrive: [
      attempting(name, (_, machine) => {
        const { code, pc, stack } = machine.frame!;
        const test =
          code.opcodes[pc] === JUMPI && !isConstant(stack.at(-2) ?? 0n)
            ? testsIn(code.opcodes, machine.semantics.tables).find((known) => known.pc === pc)
            : undefined;
        return test && closedForm(machine, test, body, possible);
      }),
    ],
  };
}

export const countingLoops = countedLoops(
  'loop.count',
  (writes) => writes.length === 0,
  onlyCounting,
  WORDS,
);

export const copyLoops = countedLoops(
  'loop.copy',
  (writes) => writes.length === 1 && writes[0] === MSTORE,
  fillingMemory,
);

/**
 * Counted loops that store or clear a string or an array. What they leave there is forgotten, and
 * all other storage is kept.
 */
export const storingLoops = countedLoops(
  'loop.store',
  (writes) => writes.length > 0 && !writes.includes(MSTORE),
  fillingStorage,
);
