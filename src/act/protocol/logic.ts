// How conditions with sums and quantifiers get onto a path.
import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import { type ConcretePath, InfeasiblePath, type Path, sameSlot, Stuck } from '../../evm/index.ts';
import { type ClaimPath, Knowledge, type Obligation, supposing } from '../../prove/index.ts';
import { SymbolicPath } from '../../prove/symbolic-path.ts';
import { Facts, restated, Simplifier } from '../../rewrite/index.ts';
import { describeFolds, type FactSink, type FoldStrength } from '../../smt/fold-facts.ts';
import { type Effort, isNonlinear, TimeoutError } from '../../smt/index.ts';
import { foldOf, multipliedOut, withoutBinders } from '../../smt/folds.ts';
import {
  all, apply, type Bool, clamp, conjuncts, eq, hasOp, type Int, intArgs, isBinder, isBoundVariable, isConstant, isNode, isUnknown, ite, linear,
  type Model, not, type SameSort, subterms, type Term, transformer,
} from '../../term/index.ts';
import { PlainPath } from '../plain-path.ts';
import { definedness } from '../pre-state.ts';
import type { Defined } from '../scope.ts';
import { type CoarseRules, isRefusal, TooCoarse } from './coarse.ts';
import type { Setting } from './state.ts';

const MAX_SPLITS = 6;
/** A product and its quotient, and two of each. */
const LAST_STEPS = [2, 4];
const MAX_REMEMBERED_SIZE = 100;

export const isReplay = (path: Path): path is ClaimPath & ConcretePath => 'isReplay' in path && path.isReplay === true;

const sinkOf = (path: Path): FactSink => ({ simplify: (term) => path.simplify(term), range: (term) => path.range(term), assume: (fact) => path.assume(fact) });

/** The term with the model's values, and its tables written out as cases wherever a binder looks into them. */
function tabulated(term: Term, model: Model): Term {
  const plain = new PlainPath();
  return transformer((node, image) => {
    if (!isUnknown(node) || isBoundVariable(node)) return undefined;
    const args = intArgs(node).map(image) as Int[];
    if (args.every(isConstant)) return model.evaluate(node.op === 'apply' ? apply(node.symbol, args) : node);
    const usual = clamp(0n, node.range);
    const isAt = (key: readonly bigint[]): Bool => all(args.map((arg, i) => (args.length === 1 ? sameSlot(arg, key[i], plain) : eq(arg, key[i]))));
    return model.entries(node.symbol).filter(({ value }) => value !== usual).reduce<Int>((others, entry) => ite(isAt(entry.args), entry.value, others), usual);
  })(term);
}

/** In a replay every table is finite, so a sum or a quantifier is its few exceptions and one value for all other keys. */
function computed(term: Term, path: ConcretePath): Term {
  if (!subterms([term]).some(isBinder)) return path.simplify(term);
  const closed = withoutBinders(tabulated(term, path.model), new Simplifier({ rules: builtInRules }, Facts.none));
  return path.simplify(subterms([closed]).some(foldOf) ? term : closed);
}

/** An equal term without sums and quantifiers. */
export function settled<T extends Term>(term: T, path: Path): SameSort<T> {
  return (isReplay(path) ? computed(term, path) : withoutBinders(term, sinkOf(path))) as SameSort<T>;
}

export const grant = (condition: Bool, path: Path): void => path.assume(settled(condition, path));

function tellFacts(goal: Bool, strength: FoldStrength, path: Path): boolean {
  if (!(path instanceof SymbolicPath)) return false;
  const assume = (fact: Bool): void => {
    if (performance.now() > path.knowledge.logic.deadline) throw new TimeoutError();
    path.assume(fact);
  };
  return describeFolds(goal, path.knowledge.conditions, strength, { ...sinkOf(path), assume });
}

function unlessImpossible(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof InfeasiblePath)) throw error;
  }
}

function isAliasing(condition: Bool): boolean {
  const atoms = hasOp(condition, 'eq') && condition.args[1] === 0n ? linear(condition.args[0] as Int).atoms : [];
  return atoms.length === 2 && atoms.every(({ op }) => op !== 'ite' && op !== 'product');
}

/** Does the work on the same path, with no result left open above a height. */
function exactly(coarse: CoarseRules | undefined, above: number, path: SymbolicPath, work: () => void): void {
  const { state, knowledge: { logic, conditions } } = path;
  unlessImpossible(() => {
    if (coarse?.areUsed) {
      path.update({ knowledge: Knowledge.empty(logic) });
      // Equal keys come first, so that all the rest is said of one of them.
      const isFirst = (condition: Bool): boolean => isAliasing(condition) && coarse.heightOf(condition) === 0;
      for (const condition of [...conditions.filter(isFirst), ...conditions.filter((other) => !isFirst(other))]) path.assume(coarse.exact(condition, above, path));
    }
    work();
  });
  path.state = state;
}

/** The equations between keys on which most values in the goal depend, or else the condition of a choice within a product. */
function casesIn(goal: Bool): readonly Bool[] | undefined {
  const nodes = subterms([goal]);
  // Without fields, wraps and products the solver takes such cases in its stride.
  if (!nodes.some((node) => node.op === 'mod' || node.op === 'div' || isNonlinear(node))) return undefined;
  const sets = nodes.filter(({ op }) => op === 'ite').map(({ args }) => conjuncts(args[0] as Bool).filter(isAliasing)).filter(({ length }) => length > 0);
  const count = (set: readonly Bool[]): number => sets.filter((other) => set.every((equation) => other.includes(equation))).length;
  if (sets.length > 0) return sets.toSorted((a, b) => count(b) - count(a))[0];
  const choice = subterms(nodes.filter(isNonlinear), (node) => node.op !== 'apply').find(({ op }) => op === 'ite');
  return choice && conjuncts(choice.args[0] as Bool);
}

/** The goal where the conditions do not all hold. */
const apart = (goal: Bool, conditions: readonly Bool[]): Bool =>
  transformer((node) => (conditions.every((condition) => conjuncts(node).includes(condition)) ? false : undefined))(goal);

/** The goal with fewer wraps: a check that the code made before it was known which keys coincide now bounds a plain value. */
function withOverflowChecks(goal: Bool, path: SymbolicPath): Bool {
  if (!subterms([path.simplify(goal)]).some(({ op, args }) => op === 'mod' && hasOp(args[0], 'sum'))) return goal;
  const { conditions, simplifier } = path.knowledge;
  for (const condition of conditions) {
    const plainer = restated(condition, simplifier);
    if (plainer !== condition && !subterms([plainer]).some(({ op }) => op === 'ite')) path.assume(plainer);
  }
  return path.simplify(goal);
}

/** Where keys may coincide, rewriting can often close each case of a goal that the solver finds hard as a whole. */
function requireByCases(obligation: Obligation, setting: Setting, path: SymbolicPath, splitsLeft: number): void {
  const holds = path.simplify(obligation.holds);
  if (holds === true) return;
  const cases = splitsLeft > 0 ? casesIn(holds) : undefined;
  if (cases !== undefined) {
    for (const [condition, goal] of [[not(all(cases)), apart(holds, cases)], [all(cases), holds]]) {
      const requireCase = (): void => requireByCases({ ...obligation, holds: withOverflowChecks(goal, path) }, setting, path, splitsLeft - 1);
      unlessImpossible(() => supposing(path, condition, requireCase));
    }
    return;
  }
  const cancelled = multipliedOut(holds);
  if (path.simplify(cancelled) === true) return;
  const nodes = subterms([holds]);
  const isLinear = !nodes.some(isNonlinear);
  const hasFolds = tellFacts(holds, setting.purpose === 'refuting' ? 'finite' : 'instances', path);
  if (path.simplify(cancelled) === true) return;
  if (hasFolds && setting.purpose !== 'refuting' && (isLinear || nodes.some(foldOf))) {
    if (path.holds(holds)) return;
    // The goal's products may have to cancel against those that were left open, and then no law helps.
    if (!isLinear && setting.coarse?.heightOf(holds)) throw new TooCoarse();
    tellFacts(holds, 'laws', path);
  }
  const { coarse } = setting;
  if (!coarse?.areUsed) return path.require({ ...obligation, holds });
  if (isLinear && path.holds(holds)) return;
  if (path.knowledge.conditions.some(isRefusal)) throw new TooCoarse();
  // Often only the last few steps of a computation matter, and with all of it the solver would lose its way.
  const isShown = (above: number, effort: Effort): boolean => {
    let isOpen = false;
    exactly(coarse, above, path, () => void (isOpen = path.knowledge.allows(not(path.prepared(coarse.exact(holds, above, path))), effort).kind !== 'unsat'));
    return !isOpen;
  };
  const heights = LAST_STEPS.map((steps) => coarse.heightOf(holds) - steps).filter((height) => height > 0);
  if (heights.length > 0 && ([...heights, 0].some((above) => isShown(above, 'quick')) || isShown(heights[heights.length - 1], 'full'))) return;
  exactly(coarse, 0, path, () => {
    const goal = path.simplify(coarse.exact(holds, 0, path));
    if (path.simplify(multipliedOut(goal)) !== true) path.require({ ...obligation, holds: goal });
  });
}

/** Requires the obligation, having told the path what bears on it of the sums and quantifiers there. */
export function demand(obligation: Obligation, setting: Setting, path: ClaimPath): void {
  const holds = settled(obligation.holds, path);
  if (!(path instanceof SymbolicPath)) return path.require({ ...obligation, holds });
  const { state } = path;
  requireByCases({ ...obligation, holds }, setting, path, MAX_SPLITS);
  // The facts were for this goal, and would slow all that follows.
  if (setting.purpose !== 'refuting') path.state = state;
  if (setting.plan.spec.kind === 'property' || !isNode(holds) || holds.size <= MAX_REMEMBERED_SIZE) path.assume(holds);
}

/** The value, once it is shown to have one. */
export function defined<T>({ value, checks }: Defined<T>, setting: Setting, path: Path): T {
  for (const obligation of definedness(checks)) {
    if ('require' in path) demand(obligation, setting, path as ClaimPath);
    else if (!path.holds(obligation.holds)) throw new Stuck(obligation.statement);
  }
  return value;
}

/** Does what looks for a real run that takes the path, unless there can be none. */
function onRealPath({ coarse }: Setting, path: ClaimPath, look: (path: SymbolicPath) => void): void {
  if (!(path instanceof SymbolicPath) || path.knowledge.conditions.some(isRefusal)) return;
  tellFacts(true, 'instances', path);
  exactly(coarse, 0, path, () => look(path));
}

export const witness = (setting: Setting, path: ClaimPath): void => onRealPath(setting, path, () => path.witness());

/** Whether a real run that takes the path is found with little effort. */
export function isTaken(setting: Setting, path: ClaimPath): boolean {
  let isFound = false;
  onRealPath(setting, path, ({ knowledge }) => void (isFound = knowledge.allows(true, 'quick').kind === 'sat'));
  return isFound;
}
