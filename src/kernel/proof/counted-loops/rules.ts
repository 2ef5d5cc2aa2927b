// Shortcuts past loops that count, and perhaps write a word in each round as the compiler's loops
// for strings and arrays do.
import {
  afterUnknownReads,
  type Effect,
  type Extension,
  InfeasiblePath,
  type Machine,
  PROVED,
  type RuleTables,
} from '../../evm/index.ts';
import {
  and,
  type Bool,
  forall,
  inRange,
  type Int,
  isConstant,
  isNode,
  lt,
  not,
  sub,
  substitute,
  unsignedRange,
  variable,
  WORDS,
} from '../../term/index.ts';
import { type CodeLoop, JUMPI, loopsIn } from '../code-loops.ts';
import { attempting, frameWith, supposing } from '../shortcut.ts';
import type { SymbolicPath } from '../symbolic-path.ts';
import {
  type Body,
  fillingMemory,
  fillingStorage,
  guess,
  type Guess,
  type Rounds,
  stackAfter,
} from './closed-forms.ts';
import { Irregular, isPlain, MSTORE, SSTORE, staying, type Test } from './round.ts';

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

function closedForm(machine: Machine, test: Test, body: Body): Effect | undefined {
  const [frame, path] = [machine.frame!, machine.path as SymbolicPath];
  const stays = path.simplify(staying(frame, test));
  if (typeof stays === 'boolean' || frame.message.gas !== 'ample') return undefined;
  let form: Guess;
  let rounds: Rounds;
  try {
    [form, rounds] = supposing(path, stays, () => {
      const guessed = guess(machine, test, path);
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
      and(
        forall(form.rounds, (index) => checkIn(index, form, rounds)),
        checkIn(sub(form.rounds, 1n), form, rounds),
      ),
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

/** Loops of one test and plain instructions, whose writes are as `fits` wants them. */
const countedWith =
  (fits: (writes: readonly number[]) => boolean) =>
  ({ tests, opcodes }: CodeLoop): boolean =>
    tests.length === 1 &&
    opcodes.every(isPlain) &&
    fits(opcodes.filter((opcode) => opcode === MSTORE || opcode === SSTORE));

export const mayBeCopyLoop = countedWith((writes) => writes.length === 1 && writes[0] === MSTORE);

/** Applies where gas is ample and not counted, since it does not say what the rounds cost. */
function countedLoops(name: string, isCounted: (loop: CodeLoop) => boolean, body: Body): Extension {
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
        return test && closedForm(machine, test, body);
      }),
    ],
  };
}

export const copyLoops = countedLoops('loop.copy', mayBeCopyLoop, fillingMemory);

/**
 * Counted loops that store or clear a string or an array. What they leave there is forgotten, and
 * all other storage is kept.
 */
export const storingLoops = countedLoops(
  'loop.store',
  countedWith((writes) => writes.length > 0 && !writes.includes(MSTORE)),
  fillingStorage,
);
