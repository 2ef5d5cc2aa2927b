// How conditions with sums and quantifiers get onto a path.
import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import { type ConcretePath, InfeasiblePath, type Path, sameSlot, Stuck } from '../../evm/index.ts';
import { type ClaimPath, type Obligation, supposing } from '../../prove/index.ts';
import { SymbolicPath } from '../../prove/symbolic-path.ts';
import { Facts, Simplifier } from '../../rewrite/index.ts';
import { describeFolds, type FactSink, type FoldStrength } from '../../smt/fold-facts.ts';
import { isNonlinear } from '../../smt/index.ts';
import { foldOf, multipliedOut, withoutBinders } from '../../smt/folds.ts';
import {
  all, apply, type Bool, clamp, conjuncts, eq, hasOp, type Int, intArgs, isBinder, isBoundVariable, isConstant, isNode, isUnknown, ite, linear,
  type Model, not, type SameSort, subterms, type Term, transformer,
} from '../../term/index.ts';
import { PlainPath } from '../plain-path.ts';
import { definedness } from '../pre-state.ts';
import type { Defined } from '../scope.ts';
import { isCoarse, TooCoarse } from './coarse.ts';
import type { Setting } from './state.ts';

const MAX_SPLITS = 4;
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
  return path instanceof SymbolicPath && describeFolds(goal, path.knowledge.conditions, strength, sinkOf(path));
}

/** An equation between two keys on which a value in the goal depends. */
function aliasingIn(goal: Bool): Bool | undefined {
  const nodes = subterms([goal]);
  // Without fields, wraps and products the solver takes such cases in its stride.
  if (!nodes.some((node) => node.op === 'mod' || node.op === 'div' || isNonlinear(node))) return undefined;
  const isAliasing = (condition: Bool): boolean => {
    if (!hasOp(condition, 'eq') || condition.args[1] !== 0n) return false;
    const { atoms } = linear(condition.args[0] as Int);
    return atoms.length === 2 && atoms.every(({ op }) => op !== 'ite' && op !== 'product');
  };
  const conditions = nodes.filter(({ op }) => op === 'ite').flatMap(({ args }) => conjuncts(args[0] as Bool)).filter(isAliasing);
  // The one that most values hang on is usually that of the outermost key.
  const count = (condition: Bool): number => conditions.filter((other) => other === condition).length;
  return conditions.reduce<Bool | undefined>((best, condition) => (best === undefined || count(condition) > count(best) ? condition : best), undefined);
}

/** Where keys may coincide, rewriting can often close each case of a goal that the solver finds hard as a whole. */
function requireByCases(obligation: Obligation, setting: Setting, path: SymbolicPath, splitsLeft: number): void {
  const holds = path.simplify(obligation.holds);
  if (holds === true) return;
  const aliasing = splitsLeft > 0 ? aliasingIn(holds) : undefined;
  if (aliasing !== undefined) {
    for (const condition of [not(aliasing), aliasing]) {
      try {
        supposing(path, condition, () => requireByCases({ ...obligation, holds }, setting, path, splitsLeft - 1));
      } catch (error) {
        if (!(error instanceof InfeasiblePath)) throw error;
      }
    }
    return;
  }
  const cancelled = multipliedOut(holds);
  if (path.simplify(cancelled) === true) return;
  if (setting.purpose === 'refuting') tellFacts(holds, 'finite', path);
  else if (tellFacts(holds, 'instances', path)) {
    if (path.simplify(cancelled) === true || path.holds(holds)) return;
    // The goal's products may have to cancel against those that were left open, and then no law helps.
    if (isCoarse(holds) && subterms([holds]).some(isNonlinear)) throw new TooCoarse();
    tellFacts(holds, 'laws', path);
  }
  if (!setting.coarse?.areUsed) path.require({ ...obligation, holds });
  else if (!path.holds(holds)) throw new TooCoarse();
}

/** Requires the obligation, having told the path what bears on it of the sums and quantifiers there. */
export function demand(obligation: Obligation, setting: Setting, path: ClaimPath): void {
  const holds = settled(obligation.holds, path);
  if (!(path instanceof SymbolicPath)) return path.require({ ...obligation, holds });
  const { state } = path;
  requireByCases({ ...obligation, holds }, setting, path, MAX_SPLITS);
  // The facts were for this goal, and would slow all that follows.
  if (setting.purpose !== 'refuting') path.state = state;
  if (!isNode(holds) || holds.size <= MAX_REMEMBERED_SIZE) path.assume(holds);
}

/** The value, once it is shown to have one. */
export function defined<T>({ value, checks }: Defined<T>, setting: Setting, path: Path): T {
  for (const obligation of definedness(checks)) {
    if ('require' in path) demand(obligation, setting, path as ClaimPath);
    else if (!path.holds(obligation.holds)) throw new Stuck(obligation.statement);
  }
  return value;
}

export function witness(path: ClaimPath): void {
  tellFacts(true, 'instances', path);
  path.witness();
}

/** Whether some real run is found to take the path. */
export function isTaken(path: ClaimPath): boolean {
  if (!(path instanceof SymbolicPath) || path.knowledge.conditions.some(isCoarse)) return false;
  tellFacts(true, 'instances', path);
  return path.knowledge.allows(true, 'quick').kind === 'sat';
}
