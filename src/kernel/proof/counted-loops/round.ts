// One round of a loop, run on a copy of the machine with no split of the path.
import { is } from 'immutable';
import { type Frame, isPayable, type Machine, PROVED, step } from '../../evm/index.ts';
import { type Bool, eq, type Int, isConstant, ne, not } from '../../term/index.ts';
import type { ClaimPath } from '../claim.ts';
import { type CodeLoop, JUMPI } from '../code-loops.ts';
import { frameWith, pathWith } from '../shortcut.ts';

export const [MSTORE, SSTORE] = [0x52, 0x55];
const [MLOAD, REVERT, INVALID] = [0x51, 0xfd, 0xfe];
/**
 * Arithmetic, comparisons and bits; CALLDATALOAD; POP, MLOAD, MSTORE, SLOAD, SSTORE, jumps; the
 * stack.
 */
export const isPlain = (opcode: number): boolean =>
  opcode < 0x20 ||
  opcode === 0x35 ||
  [0x50, MLOAD, MSTORE, 0x54, SSTORE, 0x56, JUMPI, 0x5b].includes(opcode) ||
  (opcode >= 0x5f && opcode <= 0x9f);

const MAX_STEPS_PER_ROUND = 600;
const MAX_STEPS_TO_FAILURE = 12;

/** The loop does not have the form that was guessed. */
export class Irregular extends Error {}

export function expect(isSo: boolean): asserts isSo {
  if (!isSo) throw new Irregular();
}

export type Test = CodeLoop['tests'][number] & Pick<CodeLoop, 'opcodes'>;

/** The condition under which a frame that is about to run the test stays in the loop. */
export const staying = ({ stack }: Frame, { staysByJump }: Test): Bool =>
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

/** The condition without which a word is stored where no gas pays for it, unless the path settles it. */
function roomFor({ frame, path }: Machine): Bool | undefined {
  const isPaid = path.simplify(isPayable([frame!.stack.at(-1)!, 32n]));
  return path.holds(isPaid) ? undefined : isPaid;
}

/**
 * The machine when it is next at the test, having stayed in the loop and split nowhere. With
 * `sights` the round may make checks, which the path is left supposing. Hooks must have found
 * nothing to note or require in it.
 */
export function afterRound(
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
    const check =
      sights &&
      (opcode === JUMPI ? checkAt(probe) : opcode === MSTORE ? roomFor(probe) : undefined);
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

export const noSights = (): Sights => ({ loads: [], checks: [] });
