// A lemma as terms over its variables.
import { InputError } from '../base/input-error.ts';
import { areEqualAsWords, isTerm, kindOf, type Value } from '../contract/values.ts';
import { all, type Bool, iff, implies, isBool, Node } from '../kernel/term/index.ts';
import type { DefinedFunctions } from '../spec/evaluate.ts';
import { type Lemma, nodeOf, ruleEvaluator } from '../spec/lemma.ts';
import { type Definedness, linesDefined } from '../spec/scope.ts';

export interface Equation {
  readonly variables: readonly Node[];
  readonly left: Value;
  readonly right: Value;
  readonly condition: Bool;
  /** The two sides are equal. */
  readonly holds: Bool;
  /** What must hold for all values, or else the lemma has no meaning. */
  readonly checks: readonly Definedness[];
}

export function equationOf(lemma: Lemma, functions: DefinedFunctions): Equation {
  const variables = lemma.variables.map(nodeOf);
  const evaluator = ruleEvaluator(variables, functions);
  const lines = lemma.conditions.map((premise) => evaluator.isolated((own) => own.bool(premise)));
  const condition = all(lines.map(({ value }) => value));
  const [left, right] = [lemma.left, lemma.right].map((side) => evaluator.value(side));
  if (kindOf(left) !== kindOf(right))
    throw new InputError(
      `the left side is ${kindOf(left)}, but this is ${kindOf(right)}`,
      lemma.right.span,
    );
  const holds =
    isTerm(left) && isBool(left)
      ? iff(left as Bool, right as Bool)
      : evaluator.located(lemma.span, () => areEqualAsWords(left, right, evaluator.path));
  const ofCondition = lines.flatMap((line) => line.checks);
  const checks = [
    ...linesDefined(lines).map((obligation, i) => ({ ...ofCondition[i], holds: obligation.holds })),
    ...evaluator.checks.map((check) => ({ ...check, holds: implies(condition, check.holds) })),
  ];
  return { variables, left, right, condition, holds, checks };
}
