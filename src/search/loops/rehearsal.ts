// One round of a loop on all its paths, run to see what it does. Nothing here is a part of a proof.
import { type Machine, run, Stuck } from '../../kernel/evm/index.ts';
import { type CodeLoop, type SymbolicPath, unlessImpossible } from '../../kernel/proof/index.ts';
import { siteOf } from '../../kernel/proof/loops.ts';
import { afterDecision, type PathOwner, type PathState } from '../../kernel/proof/symbolic-path.ts';
import { all, any, type Bool, type Int, ite, not } from '../../kernel/term/index.ts';

const MAX_SPLITS = 200;
const MAX_STEPS = 200_000;

/** A path through the round. */
export interface Run {
  readonly machine: Machine;
  readonly state: PathState;
  /** Its splits since the head, each with its site and as it holds here. */
  readonly splits: readonly { readonly site: string; readonly taken: Bool }[];
}

function refuseSplit(): never {
  throw new Stuck('the state of a loop has cases');
}

/** What `read` makes of the machine on the run's own path. Nothing if there is no such run. */
export function inRun<T>({ machine, state }: Run, read: (machine: Machine) => T): T | undefined {
  const path = machine.path as SymbolicPath;
  return path.rehearse(refuseSplit, () => {
    path.state = state;
    return unlessImpossible(() => read(machine));
  });
}

/** One term for the values of several runs, by the splits that tell them apart. */
function joined(runs: readonly (readonly [Run, Int])[], depth = 0): Int {
  const [[{ splits }, first]] = runs;
  if (runs.every(([, value]) => value === first)) return first;
  const { taken } = splits[depth];
  const alike = runs.filter(([other]) => other.splits[depth].taken === taken);
  const others = runs.filter((other) => !alike.includes(other));
  if (others.length === 0) return joined(alike, depth + 1);
  return ite(taken, joined(alike, depth + 1), joined(others, depth + 1));
}

/**
 * The paths from a state at the head of a loop that come back there. Those that leave the loop or
 * fail are dropped.
 */
export class Rehearsal {
  readonly start: Run;
  readonly ends: Run[] = [];

  /** `onRepeat` hears of a place where one path splits again, as in an inner loop. */
  constructor(
    private readonly loop: CodeLoop,
    path: SymbolicPath,
    makeHead: () => Machine,
    onRepeat: (site: string) => void,
  ) {
    this.start = path.rehearse(refuseSplit, () => ({
      machine: makeHead(),
      state: path.state,
      splits: [],
    }));
    const first = this.start.machine.clone(path);
    first.task = undefined;
    first.hasArrived = false;
    first.openValues = first.openValues.plus(1);
    first.frame!.pc = loop.head + 1;
    const waiting: Run[] = [{ ...this.start, machine: first }];
    let [current, splitCount] = [waiting[0], 0];
    const split: PathOwner['split'] = (asked, cases) => {
      path.knowledge.logic.budget.check();
      const { machine, splits } = current;
      const [site, taken] = [siteOf(machine), path.simplify<Bool>(asked)];
      if (splits.some((earlier) => earlier.site === site)) onRepeat(site);
      if (++splitCount > MAX_SPLITS) throw new Stuck('a round of a loop has too many paths');
      waiting.push({
        machine: machine.clone(path),
        state: afterDecision(path.state, asked, false, cases.false),
        splits: [...splits, { site, taken: not(taken) }],
      });
      current = { ...current, splits: [...splits, { site, taken }] };
      return true;
    };
    path.rehearse(split, () => {
      while (waiting.length > 0) {
        current = waiting.pop()!;
        path.state = current.state;
        const comesBack = unlessImpossible(() => this.comesBack(current.machine));
        if (comesBack) this.ends.push({ ...current, state: path.state });
      }
    });
  }

  private comesBack(machine: Machine): boolean {
    const { message, stack } = this.start.machine.frame!;
    const isAt = (pc: number, rise: number): boolean =>
      machine.frame?.pc === pc &&
      !machine.task &&
      machine.frame.message === message &&
      machine.frame.stack.length === stack.length + rise;
    const isOver = (): boolean =>
      isAt(this.loop.head, 0) ||
      this.loop.exits.some(({ pc, rise }) => isAt(pc, rise)) ||
      (machine.task?.kind === 'halt' && machine.frame!.message === message);
    if (run(machine, MAX_STEPS, isOver) === MAX_STEPS)
      throw new Stuck('a round of a loop is too long');
    return isAt(this.loop.head, 0);
  }

  /** What `read` gives at the end of the round, whichever path it takes. */
  atEnd(read: (now: Machine) => Int): Int {
    const values = this.ends.flatMap((end) => {
      const value = inRun(end, read);
      return value === undefined ? [] : [[end, value] as const];
    });
    return values.length > 0 ? joined(values) : 0n;
  }

  /** What is known if the round is completed, as far as `restated` can say it. */
  conditions(restated: (condition: Bool) => Bool | undefined): Bool[] {
    const known = this.start.state.knowledge.conditions.length;
    const lists = this.ends.map(({ state }) =>
      state.knowledge.conditions.slice(known).flatMap((condition) => restated(condition) ?? []),
    );
    const common = (lists[0] ?? []).filter((line) => lists.every((list) => list.includes(line)));
    const ways = lists.map((list) => all(list.filter((line) => !common.includes(line))));
    return [...new Set([...common, any(ways)])].filter((line) => line !== true);
  }
}
