// Where keys may coincide or a word holds a choice, rewriting can often close each case of a goal
// that the solver finds hard as a whole.
import { PROVED } from '../../kernel/evm/index.ts';
import { restated } from '../../kernel/logic/rewrite/index.ts';
import { foldOf } from '../../kernel/logic/smt/folds.ts';
import { isNonlinear } from '../../kernel/logic/smt/index.ts';
import { slackOf } from '../../kernel/logic/smt/rounding.ts';
import { supposing, unlessImpossible } from '../../kernel/proof/index.ts';
import type { SymbolicPath } from '../../kernel/proof/symbolic-path.ts';
import {
  all,
  type Bool,
  conjuncts,
  ge,
  hasOp,
  type Int,
  linear,
  type Node,
  not,
  sub,
  subterms,
  type Term,
  transformer,
} from '../../kernel/term/index.ts';

const MAX_SPLITS = 6;

export function isAliasing(condition: Bool): boolean {
  const atoms =
    hasOp(condition, 'eq') && condition.args[1] === 0n
      ? linear(condition.args[0] as Int).atoms
      : [];
  return atoms.length === 2 && atoms.every(({ op }) => op !== 'ite' && op !== 'product');
}

/** A wrap, or a field of a word that was updated. */
const isPartOfSum = ({ op, args }: Node): boolean =>
  (op === 'mod' || op === 'div') && hasOp(args[0], 'sum');

/**
 * The equations between keys on which most values in the condition depend, or else the condition of
 * a choice within a product or a word.
 */
function casesIn(condition: Bool): readonly Bool[] | undefined {
  const nodes = subterms([condition]);
  // Without fields, wraps and products the solver takes such cases in its stride.
  if (!nodes.some((node) => node.op === 'mod' || node.op === 'div' || isNonlinear(node)))
    return undefined;
  const sets = nodes
    .filter(({ op }) => op === 'ite')
    .map(({ args }) => conjuncts(args[0] as Bool).filter(isAliasing))
    .filter(({ length }) => length > 0);
  const count = (set: readonly Bool[]): number =>
    sets.filter((other) => set.every((equation) => other.includes(equation))).length;
  if (sets.length > 0) return sets.toSorted((a, b) => count(b) - count(a))[0];
  const choice = subterms(
    nodes.filter((node) => isNonlinear(node) || isPartOfSum(node)),
    (node) => node.op !== 'apply',
  ).find(({ op }) => op === 'ite');
  return choice && conjuncts(choice.args[0] as Bool);
}

/** The goal where the conditions do not all hold. */
const apart = (goal: Bool, conditions: readonly Bool[]): Bool =>
  transformer((node) =>
    conditions.every((condition) => conjuncts(node).includes(condition)) ? false : undefined,
  )(goal);

const hasWraps = (condition: Bool): boolean =>
  subterms([condition]).some((node) => node.op === 'mod' && isPartOfSum(node));

/**
 * The goal with fewer wraps: a check that the code made before it was known which keys coincide now
 * bounds a plain value.
 */
function withOverflowChecks(goal: Bool, path: SymbolicPath): Bool {
  if (!hasWraps(path.simplify(goal))) return goal;
  const { conditions, simplifier } = path.knowledge;
  for (const condition of conditions) {
    const plainer = restated(condition, simplifier);
    if (plainer !== condition && !subterms([plainer]).some(({ op }) => op === 'ite'))
      path.assume(plainer, PROVED.consequence);
  }
  return path.simplify(goal);
}

/** Calls `close` for each case that rewriting leaves open, on the path of that case. */
export function byCases(
  whole: Bool,
  path: SymbolicPath,
  close: (goal: Bool) => void,
  splitsLeft = MAX_SPLITS,
): void {
  const goal = path.simplify(whole);
  if (goal === true) return;
  const cases = splitsLeft > 0 ? casesIn(goal) : undefined;
  if (cases === undefined) return close(goal);
  for (const [condition, part] of [
    [not(all(cases)), apart(goal, cases)],
    [all(cases), goal],
  ]) {
    unlessImpossible(() =>
      supposing(path, condition, () =>
        byCases(withOverflowChecks(part, path), path, close, splitsLeft - 1),
      ),
    );
  }
}

const sumsIn = (term: Term): Node[] =>
  subterms([term], ({ op }) => op !== 'apply').filter((node) => foldOf(node)?.isSum);

/**
 * Goals that imply this one, each by a known bound on its sums. After unknown code such a bound
 * holds all the writes before it, and only as part of a goal are they taken case by case.
 */
export function throughBounds(goal: Bool, { knowledge }: SymbolicPath): Bool[] {
  const [slack, sums] = [slackOf(goal), sumsIn(goal)];
  if (slack === undefined || sums.length === 0) return [];
  const rests = knowledge.conditions
    .filter(hasWraps)
    .flatMap((condition) => slackOf(condition) ?? [])
    .map((known) => sub(slack, known));
  return rests
    .filter((rest) => sums.some((sum) => !sumsIn(rest).includes(sum)))
    .map((rest) => ge(rest, 0n));
}
