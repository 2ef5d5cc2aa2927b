// Loops are unrolled. What is decided here is only when to stop, and a path that is stopped makes
// the verdict `bounded`.
import { ConcretePath, type Machine, step } from '../../kernel/evm/index.ts';
import { type Answer, isNonlinear } from '../../kernel/logic/smt/index.ts';
import type { Round } from '../../kernel/proof/index.ts';
import { comparisonIn, MAX_ROUNDS } from '../../kernel/proof/loops.ts';
import { ge, isWithin, le, sub, subterms } from '../../kernel/term/index.ts';

/** For loops that are not counted: enough to shift a word away bit by bit. */
const MAX_UNCOUNTED_ROUNDS = 260;
/**
 * Where rounds multiply unknowns, each costs far more than the last, so the loop goes on only if
 * its test compares something small.
 */
const MAX_NONLINEAR_ROUNDS = 16;
const SMALL = 1n << 16n;
/** Each path through a recursion has to return through all of it. */
const MAX_RECURSION = 64n;
const MAX_PROBE_STEPS = 3_000_000;

/**
 * Whether a real run from here comes back to this instruction more often than any loop is unrolled.
 */
function runsTooLong(machine: Machine, path: ConcretePath): boolean {
  const probe = machine.clone(path);
  const { pc, code, message } = probe.frame!;
  let rounds = 0;
  try {
    for (let steps = 0; steps < MAX_PROBE_STEPS && rounds <= MAX_ROUNDS; steps++) {
      if (probe.outcome) return false;
      if (
        probe.task?.kind === 'call' &&
        path.constantOf(sub(probe.task.depth, message.depth)) > MAX_RECURSION
      )
        return true;
      if (probe.frame?.pc === pc && probe.frame.code === code && !probe.task) rounds++;
      step(probe);
    }
  } catch {
    // The probe only advises. Whatever stopped it will be met again by the path itself, if it
    // matters.
    return false;
  }
  return true;
}

/**
 * For a loop that compares with a counter, whether it can go on for so many more rounds. Nothing
 * for any other.
 */
export function goesOnFor(
  { earlier, condition, staying }: Round,
  rounds: number,
): Answer | undefined {
  const [before, now] = [comparisonIn(earlier.condition), comparisonIn(condition)];
  if (!before || !now || before.form !== now.form || before.limit === now.limit) return undefined;
  const far = now.limit + (now.limit - before.limit) * BigInt(rounds);
  const reaches = now.limit > before.limit ? ge(now.form, far) : le(now.form, far);
  return staying.allows(staying.simplifier.simplify(reaches), 'quick');
}

/**
 * Whether to stop a path that has come round again. A loop with no limit gets `bound` rounds. The
 * other case of a guard fails at once.
 */
export function shouldStop(round: Round, bound: number, isGuard: boolean): boolean {
  const { machine, earlier, condition, staying } = round;
  const rounds = earlier.count;
  if (rounds > MAX_ROUNDS) return true;
  if (rounds < bound) return false;
  const [before, now] = [comparisonIn(earlier.condition), comparisonIn(condition)];
  if (before && now && before.form === now.form && before.limit !== now.limit) {
    if (!Number.isInteger(Math.log2(rounds / bound))) return false;
    const answer = goesOnFor(round, MAX_ROUNDS + 2)!;
    return answer.kind === 'sat' && runsTooLong(machine, new ConcretePath(answer.model));
  }
  if (isGuard) return false;
  const products = subterms([condition, ...machine.frame!.stack]).filter(isNonlinear).length;
  if (products < rounds - 1) return rounds >= MAX_UNCOUNTED_ROUNDS;
  return (
    rounds >= MAX_NONLINEAR_ROUNDS ||
    !now ||
    !isWithin(staying.simplifier.range(now.form), { lo: -SMALL, hi: SMALL })
  );
}
