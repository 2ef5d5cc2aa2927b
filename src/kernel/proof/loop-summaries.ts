// Loops for any number of rounds. On entry all that a round may change is made unknown, but for
// what the invariant says; a path that comes back to the head has to be one of those states again,
// and then it ends.
import {
  type Code,
  type Effect,
  type Extension,
  failure,
  InfeasiblePath,
  type Machine,
  PROVED,
  type RuleTables,
  Stuck,
} from '../evm/index.ts';
import { lt, NATURALS, variable } from '../term/index.ts';
import type { ClaimPath, Obligation } from './claim.ts';
import { type CodeLoop, loopsIn } from './code-loops.ts';
import { LoopChanges, type Visit } from './loop-changes.ts';
import { InferredMeasure, progressOf } from './loop-measures.ts';
import { siteAt } from './loops.ts';
import { attempting, frameWith, Restart } from './shortcut.ts';
import type { SymbolicPath } from './symbolic-path.ts';

/** What is claimed of one loop. Each machine is at the loop's head. */
export interface LoopSummary {
  /** Where this is false the loop is unrolled for another round. */
  readonly isDue?: (machine: Machine) => boolean;
  readonly invariant?: (entry: Machine, now: Machine) => readonly Obligation[];
  /** Requires that a round has made progress, where the claim needs the loop to end. */
  readonly progress?: (visit: Visit, now: Machine) => void;
  /** Names the unknowns at the head, for goals that are shown. */
  readonly describe?: (head: Machine) => void;
}

/**
 * What has been learnt about the loops of one claim. It outlives a restart, which is its purpose.
 */
export class LoopGuesses {
  private readonly known = new Map<CodeLoop, LoopChanges>();

  of(loop: CodeLoop): LoopChanges {
    return this.known.get(loop) ?? this.known.set(loop, new LoopChanges()).get(loop)!;
  }
}

/**
 * The note that a path keeps while it is in a loop. Frames and heights tell calls of one function
 * apart.
 */
function noteOf({ head }: CodeLoop, { frame }: Machine, rise = 0): string {
  let depth = 0;
  for (let outer = frame!.parent; outer; outer = outer.parent) depth++;
  return `loop ${depth} ${head} ${frame!.stack.length - rise}`;
}

const inPhase = (obligation: Obligation, phase: string): Obligation => ({
  ...obligation,
  statement: `${obligation.statement} ${phase}`,
});

function enter(
  loop: CodeLoop,
  summary: LoopSummary,
  changes: LoopChanges,
  machine: Machine,
): Effect {
  const path = machine.path as ClaimPath;
  const entry = machine.clone(path);
  for (const obligation of summary.invariant?.(entry, entry) ?? [])
    path.require(inPhase(obligation, 'when the loop begins'));
  const spends = variable(`#used${machine.openValues}`, NATURALS);
  // With a limit on gas, this is also what becomes of a loop that never ends.
  const left = machine.frame!.gasLeft;
  if (left !== undefined && path.decide(lt(left, spends)))
    return { next: failure('out of gas'), opensValue: true };
  const head = changes.forget(machine);
  summary.describe?.(head);
  for (const { holds } of summary.invariant?.(entry, head) ?? [])
    path.assume(holds, PROVED.induction);
  head.notes = machine.notes.set(noteOf(loop, machine), { entry, head });
  return {
    frame: frameWith(head.frame!, { pc: loop.head + 1 }),
    world: head.world,
    notes: head.notes,
    spends,
    opensValue: true,
  };
}

function comeBack(
  visit: Visit,
  summary: LoopSummary,
  changes: LoopChanges,
  machine: Machine,
): never {
  const path = machine.path as ClaimPath;
  if (changes.widen(visit, machine)) throw new Restart();
  for (const obligation of summary.invariant?.(visit.entry, machine) ?? [])
    path.require(inPhase(obligation, 'after a round of the loop'));
  summary.progress?.(visit, machine);
  throw new InfeasiblePath('back at the head of the loop');
}

/** The rules for the loops that `summaryOf` has something for. */
export function summarisedLoops(
  summaryOf: (loop: CodeLoop, code: Code) => LoopSummary | undefined,
  guesses: LoopGuesses,
): Extension {
  const chosen = new WeakMap<Code, { loop: CodeLoop; summary: LoopSummary }[]>();
  const loopsOf = (code: Code, tables: RuleTables): NonNullable<ReturnType<typeof chosen.get>> =>
    chosen.get(code) ??
    chosen
      .set(
        code,
        loopsIn(code.opcodes, tables).flatMap((loop) => {
          const summary = summaryOf(loop, code);
          return summary ? [{ loop, summary }] : [];
        }),
      )
      .get(code)!;
  return {
    stopsIn: (code, tables) =>
      new Set(
        loopsOf(code, tables).flatMap(({ loop }) => [loop.head, ...loop.exits.map(({ pc }) => pc)]),
      ),
    arrive: [
      attempting('loop.leave', (_, machine) => {
        const { code, pc } = machine.frame!;
        const left = loopsOf(code, machine.semantics.tables).flatMap(({ loop }) =>
          loop.exits
            .filter((exit) => exit.pc === pc)
            .map(({ rise }) => noteOf(loop, machine, rise)),
        );
        // Jumping to where it is gives other rules for this instruction their turn.
        return left.some((note) => machine.notes.has(note))
          ? { notes: machine.notes.deleteAll(left), jumpsTo: pc }
          : undefined;
      }),
      attempting('loop.head', (_, machine) => {
        const { code, pc, message } = machine.frame!;
        const { loop, summary } =
          loopsOf(code, machine.semantics.tables).find((known) => known.loop.head === pc) ?? {};
        if (!loop || !summary) return undefined;
        const visit = machine.notes.get(noteOf(loop, machine)) as Visit | undefined;
        if (visit?.entry.frame!.message === message)
          comeBack(visit, summary, guesses.of(loop), machine);
        return (summary.isDue?.(machine) ?? true)
          ? enter(loop, summary, guesses.of(loop), machine)
          : undefined;
      }),
    ],
  };
}

/** SSTORE, TSTORE, CREATE, CALL, CALLCODE, DELEGATECALL, CREATE2 and SELFDESTRUCT. */
const WRITES = new Set([0x55, 0x5d, 0xf0, 0xf1, 0xf2, 0xf4, 0xf5, 0xff]);

function plainlyEnding(): NonNullable<LoopSummary['progress']> {
  const measure = new InferredMeasure();
  return (visit, now) => {
    if (!measure.covers(progressOf(visit, now), now.path as SymbolicPath))
      throw new Stuck('a loop may never end');
  };
}

/**
 * A shortcut past every loop that changes no account, for claims that do not depend on what it
 * computes. A loop is unrolled for as long as its test goes only one way. Make one for each claim,
 * outside the claim's script. Without `mustEnd` the runs that stay in a loop for ever are left out.
 */
export function readOnlyLoops({ mustEnd = false } = {}): Extension {
  return summarisedLoops((loop) => {
    const hasSplit = ({ frame, path }: Machine): boolean =>
      loop.tests.some(({ pc, rise }) =>
        (path as SymbolicPath).state.visits.has(
          siteAt(frame!.code, pc, frame!.stack.length + rise),
        ),
      );
    return loop.opcodes.some((opcode) => WRITES.has(opcode))
      ? undefined
      : { isDue: hasSplit, progress: mustEnd ? plainlyEnding() : undefined };
  }, new LoopGuesses());
}
