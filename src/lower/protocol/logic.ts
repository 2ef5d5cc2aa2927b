// How conditions with sums and quantifiers get onto a path.
import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import {
  type ConcretePath,
  type Path,
  PROVED,
  type Reason,
  sameSlot,
} from '../../kernel/evm/index.ts';
import { Facts, Simplifier } from '../../kernel/logic/rewrite/index.ts';
import {
  describeFolds,
  type FactSink,
  type FoldStrength,
} from '../../kernel/logic/smt/fold-facts.ts';
import { foldOf, withoutBinders } from '../../kernel/logic/smt/folds.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import type { SymbolicPath } from '../../kernel/proof/symbolic-path.ts';
import {
  all,
  apply,
  type Bool,
  clamp,
  eq,
  type Int,
  intArgs,
  isBinder,
  isBoundVariable,
  isConstant,
  isUnknown,
  ite,
  type Model,
  type Node,
  type SameSort,
  subterms,
  type Term,
  transformer,
} from '../../kernel/term/index.ts';
import { PlainPath } from '../../spec/plain-path.ts';

export const isReplay = (path: Path): path is ClaimPath & ConcretePath =>
  'isReplay' in path && path.isReplay === true;

const sinkOf = (path: Path): FactSink => ({
  simplify: (term) => path.simplify(term),
  range: (term) => path.range(term),
  assume: (fact) => path.assume(fact, PROVED.consequence),
});

/**
 * The term with the model's values, and its tables written out as cases wherever a binder looks
 * into them.
 */
function tabulated(term: Term, model: Model): Term {
  const plain = new PlainPath();
  return transformer((node, image) => {
    if (!isUnknown(node) || isBoundVariable(node)) return undefined;
    const args = intArgs(node).map(image) as Int[];
    if (args.every(isConstant))
      return model.evaluate(node.op === 'apply' ? apply(node.symbol, args) : node);
    const usual = clamp(0n, node.range);
    const isAt = (key: readonly bigint[]): Bool =>
      all(
        args.map((arg, i) => (args.length === 1 ? sameSlot(arg, key[i], plain) : eq(arg, key[i]))),
      );
    return model
      .entries(node.symbol)
      .filter(({ value }) => value !== usual)
      .reduce<Int>((others, entry) => ite(isAt(entry.args), entry.value, others), usual);
  })(term);
}

/**
 * In a replay every table is finite, so a sum or a quantifier is its few exceptions and one value
 * for all other keys.
 */
function computed(term: Term, path: ConcretePath): Term {
  if (!subterms([term]).some(isBinder)) return path.simplify(term);
  const closed = withoutBinders(
    tabulated(term, path.model),
    new Simplifier({ rules: builtInRules }, Facts.none),
  );
  return path.simplify(subterms([closed]).some(foldOf) ? term : closed);
}

/** An equal term without sums and quantifiers. */
export function settled<T extends Term>(term: T, path: Path): SameSort<T> {
  return (
    isReplay(path) ? computed(term, path) : withoutBinders(term, sinkOf(path))
  ) as SameSort<T>;
}

export const grant = (condition: Bool, path: Path, reason: Reason): void =>
  path.assume(settled(condition, path), reason);

/**
 * Tells the path what bears on the goal of its sums and quantifiers, and says whether it has any.
 */
export function tellFacts(
  goal: Bool,
  strength: FoldStrength,
  path: SymbolicPath,
  withoutNegatives: readonly Node[] = [],
): boolean {
  const assume = (fact: Bool): void => {
    path.knowledge.logic.budget.check();
    path.assume(fact, PROVED.consequence);
  };
  return describeFolds(
    goal,
    path.knowledge.conditions,
    strength,
    { ...sinkOf(path), assume },
    withoutNegatives,
  );
}
