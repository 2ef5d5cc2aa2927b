// How a goal is shown: case by case, with facts about its sums, and with as little of the
// arithmetic put back as will do.
import { type Path, PROVED, Stuck } from '../../kernel/evm/index.ts';
import {
  type Fold,
  foldOf,
  indexRangeOf,
  innerSumAt,
  labelOf,
  multipliedOut,
} from '../../kernel/logic/smt/folds.ts';
import { type Effort, isNonlinear } from '../../kernel/logic/smt/index.ts';
import { followsByRounding } from '../../kernel/logic/smt/rounding.ts';
import {
  type ClaimPath,
  Knowledge,
  type Obligation,
  unlessImpossible,
} from '../../kernel/proof/index.ts';
import { SymbolicPath } from '../../kernel/proof/symbolic-path.ts';
import {
  all,
  type Bool,
  conjuncts,
  ge,
  type Int,
  isNode,
  type Node,
  not,
  subterms,
  variable,
} from '../../kernel/term/index.ts';
import { type Defined, definedness } from '../../spec/scope.ts';
import { type Abstraction, isRefusal, NeedsRefinement } from './abstraction.ts';
import { byCases, isAliasing, throughBounds } from './cases.ts';
import { settled, tellFacts } from './logic.ts';
import type { Setting } from './state.ts';

/** A product and its quotient, and two of each. */
const LAST_STEPS = [2, 4];
const MAX_REMEMBERED_SIZE = 100;

/** Ends a try that has met a goal about sums which may well be false. */
export class NeedsLawsOfSums extends Error {}

/** Does the work on the same path, with no result left open above a height. */
function exactly(
  abstraction: Abstraction | undefined,
  above: number,
  path: SymbolicPath,
  work: () => void,
): void {
  const {
    state,
    knowledge: { logic, conditions },
  } = path;
  unlessImpossible(() => {
    if (abstraction?.isUsed) {
      path.update({ knowledge: Knowledge.empty(logic) });
      // Equal keys come first, so that all the rest is said of one of them.
      const isFirst = (condition: Bool): boolean =>
        isAliasing(condition) && abstraction.heightOf(condition) === 0;
      for (const condition of [
        ...conditions.filter(isFirst),
        ...conditions.filter((other) => !isFirst(other)),
      ])
        path.assume(abstraction.exact(condition, above, path), PROVED.consequence);
    }
    work();
  });
  path.state = state;
}

/**
 * Often only the last few steps of a computation matter, and with all of it the solver would lose
 * its way.
 */
function followsFromLastSteps(goal: Bool, abstraction: Abstraction, path: SymbolicPath): boolean {
  const isShown = (above: number, shows: (exact: Bool) => boolean): boolean => {
    let isOpen = false;
    exactly(
      abstraction,
      above,
      path,
      () => void (isOpen = !shows(path.prepared(abstraction.exact(goal, above, path)))),
    );
    return !isOpen;
  };
  const bySolver =
    (effort: Effort) =>
    (exact: Bool): boolean =>
      path.knowledge.allows(not(exact), effort).kind === 'unsat';
  const heights = LAST_STEPS.map((steps) => abstraction.heightOf(goal) - steps).filter(
    (height) => height > 0,
  );
  if (isShown(0, (exact) => exact === true || followsByRounding(exact, path))) return true;
  return (
    heights.length > 0 &&
    ([...heights, 0].some((above) => isShown(above, bySolver('quick'))) ||
      isShown(heights.at(-1)!, bySolver('full')))
  );
}

/** Whether each case of the goal follows with little effort. */
export function followsEasily(whole: Bool, path: SymbolicPath): boolean {
  let isShown = true;
  const { state } = path;
  unlessImpossible(() =>
    byCases(whole, path, (goal) => {
      if (isShown) tellFacts(goal, 'instances', path);
      isShown &&= path.holds(goal);
    }),
  );
  path.state = state;
  return isShown;
}

/** The sums on the path whose terms could be negative, but for what it knows of all keys. */
function sumsWithoutNegatives(path: SymbolicPath): Node[] {
  const anyTermOf = (sum: Fold): Int => {
    const keys = indexRangeOf(sum.count, (count) => path.range(count));
    const key = variable(`#key of ${labelOf(sum.value)}`, keys);
    const inner = innerSumAt(sum, key);
    return inner ? anyTermOf(inner) : path.simplify(sum.at(key) as Int);
  };
  return subterms(path.knowledge.conditions, ({ op }) => op !== 'apply')
    .flatMap((node) => foldOf(node) ?? [])
    .filter(({ isSum, value }) => isSum && value.range.lo < 0n)
    .filter((sum) => followsEasily(ge(anyTermOf(sum), 0n), path))
    .map(({ value }) => value);
}

function requireCase(
  obligation: Obligation,
  { abstraction, withoutLawsOfSums, purpose }: Setting,
  path: SymbolicPath,
): void {
  const { holds } = obligation;
  const cancelled = multipliedOut(holds);
  if (path.simplify(cancelled) === true) return;
  const nodes = subterms([holds]);
  const isLinear = !nodes.some(isNonlinear);
  const hasFolds =
    purpose === 'refuting'
      ? tellFacts(holds, 'finite', path)
      : tellFacts(holds, 'instances', path, sumsWithoutNegatives(path));
  if (path.simplify(cancelled) === true) return;
  if (hasFolds && purpose !== 'refuting' && (isLinear || nodes.some(foldOf))) {
    if (path.holds(holds)) return;
    // The goal's products may have to cancel against those that were left open, and then no law
    // helps.
    if (!isLinear && abstraction?.heightOf(holds)) throw new NeedsRefinement();
    // A goal without sums more likely waits for the arithmetic that was left open.
    if (withoutLawsOfSums && (nodes.some(foldOf) || !abstraction?.isUsed))
      throw new NeedsLawsOfSums();
    tellFacts(holds, 'laws', path);
  }
  if (!abstraction?.isUsed)
    return followsByRounding(holds, path) ? undefined : path.require(obligation);
  if (isLinear && path.holds(holds)) return;
  if (path.knowledge.conditions.some(isRefusal)) throw new NeedsRefinement();
  if (followsFromLastSteps(holds, abstraction, path)) return;
  exactly(abstraction, 0, path, () => {
    const goal = path.simplify(abstraction.exact(holds, 0, path));
    if (path.simplify(multipliedOut(goal)) !== true) path.require({ ...obligation, holds: goal });
  });
}

/**
 * To show that a path is impossible, takes the case on which it last split out of its conditions,
 * and gives the opposite as the goal. Facts and slices are chosen by what a goal speaks of.
 */
function againstLastCase(path: SymbolicPath): Bool {
  const { logic, conditions } = path.knowledge;
  const last = conjuncts(path.cases.at(-1) ?? true).filter((part) => conditions.includes(part));
  path.update({ knowledge: Knowledge.empty(logic) });
  for (const condition of conditions.filter((other) => !last.includes(other)))
    path.assume(condition, PROVED.consequence);
  return not(all(last));
}

/**
 * Requires the obligation, having told the path what bears on it of the sums and quantifiers there.
 */
export function demand(obligation: Obligation, setting: Setting, path: ClaimPath): void {
  const holds = settled(obligation.holds, path);
  if (!(path instanceof SymbolicPath) || path.isRehearsal || setting.seeksWitness)
    return path.require({ ...obligation, holds });
  const { state } = path;
  const whole = holds === false ? againstLastCase(path) : holds;
  const isShown = throughBounds(path.simplify(whole), path).some((stronger) =>
    followsEasily(stronger, path),
  );
  if (!isShown)
    byCases(whole, path, (goal) => requireCase({ ...obligation, holds: goal }, setting, path));
  // The facts were for this goal, and would slow all that follows.
  if (setting.purpose !== 'refuting') path.state = state;
  if (setting.plan.kind === 'rule' || !isNode(holds) || holds.size <= MAX_REMEMBERED_SIZE)
    path.assume(holds, PROVED.goal);
}

/** The value, once it is shown to have one. */
export function defined<T>({ value, checks }: Defined<T>, setting: Setting, path: Path): T {
  for (const obligation of definedness(checks)) {
    if ('require' in path) demand(obligation, setting, path as ClaimPath);
    else if (!path.holds(obligation.holds)) throw new Stuck(obligation.statement);
  }
  return value;
}

/** Looks for a real run that takes the path, unless there can be none. */
export function witness({ abstraction, purpose }: Setting, path: ClaimPath): void {
  if (!(path instanceof SymbolicPath)) return path.witness();
  if (path.knowledge.conditions.some(isRefusal)) return;
  tellFacts(true, purpose === 'refuting' ? 'finite' : 'instances', path);
  exactly(abstraction, 0, path, () => path.witness());
}
