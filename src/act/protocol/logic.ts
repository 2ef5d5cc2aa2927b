// How conditions with sums and quantifiers get onto a path.
import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import { type ConcretePath, type Path, sameSlot, Stuck } from '../../evm/index.ts';
import type { ClaimPath, Obligation } from '../../prove/index.ts';
import { SymbolicPath } from '../../prove/symbolic-path.ts';
import { Facts, Simplifier } from '../../rewrite/index.ts';
import { describeFolds, type FactSink, type FoldStrength } from '../../smt/fold-facts.ts';
import { foldOf, withoutBinders } from '../../smt/folds.ts';
import {
  all, apply, type Bool, clamp, eq, type Int, intArgs, isBinder, isBoundVariable, isConstant, isUnknown, ite, type Model, type SameSort, subterms,
  type Term, transformer,
} from '../../term/index.ts';
import { PlainPath } from '../plain-path.ts';
import { definedness } from '../pre-state.ts';
import type { Defined } from '../scope.ts';
import type { Setting } from './state.ts';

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

/** Requires the obligation, having told the path what bears on it of the sums and quantifiers there. */
export function demand(obligation: Obligation, { purpose }: Setting, path: ClaimPath): void {
  const holds = settled(obligation.holds, path);
  if (holds === true) return;
  if (purpose === 'refuting') tellFacts(holds, 'finite', path);
  else if (tellFacts(holds, 'instances', path)) {
    if (path.holds(holds)) return;
    tellFacts(holds, 'laws', path);
  }
  path.require({ ...obligation, holds });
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
