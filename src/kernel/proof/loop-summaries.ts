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
} from '../evm/index.ts';
import { lt, NATURALS, variable } from '../term/index.ts';
import type { ClaimPath, LoopLogic, LoopSetting, Obligation } from './claim.ts';
import { type CodeLoop, loopsIn } from './code-loops.ts';
import { LoopChanges, type Visit } from './loop-changes.ts';
import { attempting, frameWith, Restart } from './shortcut.ts';

/**
 * The proof by induction for one run through a loop, from the machine that has come to its head.
 * It must stand for the state after any number of rounds, none included.
 */
export interface LoopInduction {
  /** Requires what has to hold at first, and gives the head with all that is known of it assumed. */
  begin(): Machine;
  /** Requires that a round has led from that head to one like it. */
  comeBack(visit: Visit, now: Machine): void;
}

/** What a spec claims of one loop. Each machine is at the loop's head. */
export interface LoopSummary {
  readonly invariant?: (entry: Machine, now: Machine) => readonly Obligation[];
  /** Requires that a round has made progress, where the claim needs the loop to end. */
  readonly progress?: (visit: Visit, now: Machine) => void;
  /** Names the unknowns at the head, for goals that are shown. */
  readonly describe?: (head: Machine) => void;
}

/** For claims that leave sums and quantifiers to the solver. */
export const PLAIN_LOGIC: LoopLogic = {
  settled: (term, path) => path.simplify(term),
  follows: (goal, path) => path.holds(goal),
  require: (obligation, path) => path.require(obligation),
};

/**
 * What has been learnt about the loops of one claim. It outlives a restart, which is its purpose.
 */
export class LoopGuesses {
  private readonly known = new Map<CodeLoop, LoopChanges>();

  constructor(private readonly forgetGhosts?: LoopSetting['forgetGhosts']) {}

  of(loop: CodeLoop): LoopChanges {
    if (!this.known.has(loop)) this.known.set(loop, new LoopChanges(this.forgetGhosts));
    return this.known.get(loop)!;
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

/** What a round changes is guessed, and a wrong guess starts the exploration again. */
export function inductionBy(
  { invariant = () => [], progress, describe }: LoopSummary,
  changes: LoopChanges,
  entry: Machine,
  logic = PLAIN_LOGIC,
): LoopInduction {
  const path = entry.path as ClaimPath;
  const requireAt = (now: Machine, phase: string, whenFalse: string): void => {
    for (const obligation of invariant(entry, now))
      logic.require(
        { ...obligation, statement: `${obligation.statement} ${phase}`, whenFalse },
        path,
      );
  };
  return {
    begin() {
      requireAt(entry, 'when the loop begins', 'it is false at entry');
      const head = changes.forget(entry);
      describe?.(head);
      for (const { holds } of invariant(entry, head))
        path.assume(logic.settled(holds, path), PROVED.induction);
      return head;
    },
    comeBack(visit, now) {
      if (changes.widen(visit, now)) throw new Restart();
      requireAt(now, 'after a round of the loop', 'it is not kept');
      progress?.(visit, now);
    },
  };
}

type Stay = Visit & { readonly induction: LoopInduction };

function enter(loop: CodeLoop, induction: LoopInduction, entry: Machine): Effect {
  const spends = variable(`#used${entry.openValues}`, NATURALS);
  // With a limit on gas, this is also what becomes of a loop that never ends.
  const left = entry.frame!.gasLeft;
  if (left !== undefined && entry.path.decide(lt(left, spends)))
    return { next: failure('out of gas'), opensValue: true };
  const head = induction.begin();
  head.notes = entry.notes.set(noteOf(loop, entry), { entry, head, induction } satisfies Stay);
  return {
    frame: frameWith(head.frame!, { pc: loop.head + 1 }),
    world: head.world,
    notes: head.notes,
    spends,
    opensValue: true,
  };
}

/** Without an induction the loop is unrolled for another round. `entry` is a copy to keep. */
type Inductions = (entry: Machine) => LoopInduction | undefined;

/** The rules for the loops that `inductionsFor` has something for. */
export function summarisedLoops(
  inductionsFor: (loop: CodeLoop, code: Code) => Inductions | undefined,
): Extension {
  const chosen = new WeakMap<Code, { loop: CodeLoop; inductions: Inductions }[]>();
  const loopsOf = (code: Code, tables: RuleTables): NonNullable<ReturnType<typeof chosen.get>> =>
    chosen.get(code) ??
    chosen
      .set(
        code,
        loopsIn(code.opcodes, tables).flatMap((loop) => {
          const inductions = inductionsFor(loop, code);
          return inductions ? [{ loop, inductions }] : [];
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
        const { loop, inductions } =
          loopsOf(code, machine.semantics.tables).find((known) => known.loop.head === pc) ?? {};
        if (!loop || !inductions) return undefined;
        const stay = machine.notes.get(noteOf(loop, machine)) as Stay | undefined;
        if (stay?.entry.frame!.message === message) {
          // A look ahead is no round of the proof.
          if (stay.entry.path !== machine.path) return undefined;
          stay.induction.comeBack(stay, machine);
          throw new InfeasiblePath('back at the head of the loop');
        }
        const entry = machine.clone(machine.path);
        const induction = inductions(entry);
        return induction && enter(loop, induction, entry);
      }),
    ],
  };
}
