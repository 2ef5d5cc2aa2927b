// Loops are unrolled. What is decided here is only when to stop, and a path that is stopped makes the verdict `bounded`.
import { type Code, ConcretePath, type Machine, step } from '../evm/index.ts';
import { isNonlinear } from '../logic/smt/index.ts';
import { type Bool, ge, type Int, isConstant, isWithin, le, type Node, subterms } from '../term/index.ts';
import type { CodeLoop } from './code-loops.ts';
import type { Knowledge } from './knowledge.ts';
import type { SymbolicPath } from './symbolic-path.ts';

/** A loop that the conditions keep within this many rounds is unrolled in full. */
export const MAX_ROUNDS = 4096;
/** For loops that are not counted: enough to shift a word away bit by bit. */
const MAX_UNCOUNTED_ROUNDS = 260;
/** Where rounds multiply unknowns, each is far dearer than the last, so the loop goes on only if its test compares something small. */
const MAX_NONLINEAR_ROUNDS = 16;
const SMALL = 1n << 16n;
const MAX_PROBE_STEPS = 3_000_000;

/** How often a path has split at one place in the code, and how it did the last time. */
export interface Visits {
  readonly count: number;
  readonly condition: Bool;
  readonly truth: boolean;
}

/** The place of a split. The height of the stack tells most calls of one internal function apart. */
export const siteAt = (code: Code, pc: number, height: number): string => `${code.opcodes.length}:${pc}:${height}`;

export const siteOf = ({ frame }: Machine): string => (frame ? siteAt(frame.code, frame.pc, frame.stack.length) : '');

export function comparisonIn(condition: Bool): { form: Int; limit: bigint } | undefined {
  const atom = typeof condition === 'object' && condition.op === 'not' ? (condition.args[0] as Node) : condition;
  if (typeof atom !== 'object' || !isConstant(atom.args[1] ?? false)) return undefined;
  return { form: atom.args[0] as Int, limit: atom.args[1] as bigint };
}

/** Whether a real run from here comes back to this instruction more often than any loop is unrolled. */
function runsTooLong(machine: Machine, path: ConcretePath): boolean {
  const probe = machine.clone(path);
  const { pc, code } = probe.frame!;
  let rounds = 0;
  try {
    for (let steps = 0; steps < MAX_PROBE_STEPS && rounds <= MAX_ROUNDS; steps++) {
      if (probe.outcome) return false;
      if (probe.frame?.pc === pc && probe.frame.code === code && !probe.task) rounds++;
      step(probe);
    }
  } catch {
    // The probe only advises. Whatever stopped it will be met again by the path itself, if it matters.
    return false;
  }
  return true;
}

export interface Round {
  readonly machine: Machine;
  readonly earlier: Visits;
  /** The simplified condition, and what is known if the path stays in the loop. */
  readonly condition: Bool;
  readonly staying: Knowledge;
  /** Whether the other case has been seen to fail at once, as the checks in a loop's body do. */
  readonly isGuard: boolean;
}

/** Whether to stop a path that has come round again. A loop with no limit gets `bound` rounds. */
export function shouldStop({ machine, earlier, condition, staying, isGuard }: Round, bound: number): boolean {
  const rounds = earlier.count;
  if (rounds > MAX_ROUNDS) return true;
  if (rounds < bound) return false;
  const [before, now] = [comparisonIn(earlier.condition), comparisonIn(condition)];
  if (before && now && before.form === now.form && before.limit !== now.limit) {
    if (!Number.isInteger(Math.log2(rounds / bound))) return false;
    const far = now.limit + (now.limit - before.limit) * BigInt(MAX_ROUNDS + 2);
    const answer = staying.allows(
      staying.simplifier.simplify(now.limit > before.limit ? ge(now.form, far) : le(now.form, far)),
      'quick',
    );
    return answer.kind === 'sat' && runsTooLong(machine, new ConcretePath(answer.model));
  }
  if (isGuard) return false;
  const products = subterms([condition, ...machine.frame!.stack]).filter(isNonlinear).length;
  if (products < rounds - 1) return rounds >= MAX_UNCOUNTED_ROUNDS;
  return rounds >= MAX_NONLINEAR_ROUNDS || !now || !isWithin(staying.simplifier.range(now.form), { lo: -SMALL, hi: SMALL });
}

/** Whether the path has gone both ways at a test of the loop. The machine is at the loop's head. */
export const hasSplitAt = ({ tests }: CodeLoop, { frame, path }: Machine): boolean =>
  tests.some(({ pc, rise }) => (path as SymbolicPath).state.visits.has(siteAt(frame!.code, pc, frame!.stack.length + rise)));
