// Loops that may never end. A run that comes back to a state that it has been in uses up its gas,
// however much it has.
import {
  type Code,
  ConcretePath,
  extend,
  type Extension,
  failure,
  type Frame,
  type Machine,
  type RuleTables,
  type Semantics,
  step,
  Stuck,
} from '../evm/index.ts';
import type { ClaimPath } from './claim.ts';
import { loopsIn } from './code-loops.ts';
import { attempting } from './shortcut.ts';

/** A replay that stays in a loop for longer, without repeating itself, is given up. */
const MAX_STEPS = 1 << 20;
const MAX_ROUNDS = 512;
/**
 * SSTORE, MSIZE, GAS and TSTORE: with these, equal stacks and memories do not make equal states.
 */
const HAS_OTHER_STATE = new Set([0x55, 0x59, 0x5a, 0x5d]);

const isSameState = (a: Frame, b: Frame): boolean =>
  a.pc === b.pc &&
  a.stack.length === b.stack.length &&
  a.stack.every((item, i) => item === b.stack[i]) &&
  a.memory.areasWrittenSince(b.memory).length === 0;

/** Brent's search for a cycle, for as long as the frame keeps to itself. */
function repeatsItself(probe: Machine): boolean {
  const frame = probe.frame!;
  let saved: Frame | undefined;
  for (let steps = 1; steps <= MAX_STEPS; steps++) {
    if (
      probe.outcome ||
      probe.task ||
      probe.frame !== frame ||
      HAS_OTHER_STATE.has(frame.code.opcodes[frame.pc])
    )
      return false;
    if (!probe.hasArrived && saved && isSameState(frame, saved)) return true;
    if ((steps & (steps - 1)) === 0) saved = frame.clone();
    step(probe);
  }
  throw new Stuck('a loop takes too many steps');
}

const headsIn = ({ opcodes }: Code, tables: RuleTables): Set<number> =>
  new Set(loopsIn(opcodes, tables).map(({ head }) => head));

/**
 * For proofs. A loop that may never end need not split the path either, and would be unrolled until
 * time is up.
 */
export const limitedRounds = (
  isLimited: (code: Code, head: number) => boolean,
  most = MAX_ROUNDS,
): Extension => ({
  stopsIn: headsIn,
  arrive: [
    attempting('loop.round', (_, { frame, notes, path }) => {
      // A look ahead on constants keeps its own count.
      if (path instanceof ConcretePath || !isLimited(frame!.code, frame!.pc)) return undefined;
      const note = `rounds at ${frame!.pc}`;
      const rounds = (notes.get(note) as number | undefined) ?? 0;
      if (rounds > most) (path as ClaimPath).stopAtBound(`a loop was followed for ${most} rounds`);
      return { notes: notes.set(note, rounds + 1) };
    }),
  ],
});

/** For replays. Each loop is looked at when it is first entered. */
export function withEndlessLoops(semantics: Semantics): Semantics {
  const rule = attempting('loop.never-ends', (_, machine) => {
    const { code, pc } = machine.frame!;
    const note = `loop ${code.opcodes.length} ${pc} was looked at`;
    if (machine.notes.has(note) || !headsIn(code, semantics.tables).has(pc)) return undefined;
    const probe = Object.assign(
      machine.clone(new ConcretePath((machine.path as ConcretePath).model), semantics),
      {
        task: undefined,
      },
    );
    // Jumping to where it is gives other rules for this instruction their turn.
    return repeatsItself(probe)
      ? { next: failure('out of gas') }
      : { notes: machine.notes.set(note, true), jumpsTo: pc };
  });
  return extend(semantics, { stopsIn: headsIn, arrive: [rule] });
}
