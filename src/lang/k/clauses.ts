// The rules that define a function, applied to arguments.
import { InputError } from '../../base/input-error.ts';
import { areEqualAsWords, isTerm, kindOf, toNumber, type Value } from '../../contract/values.ts';
import { boundsStatedBy } from '../../kernel/logic/rewrite/index.ts';
import {
  all,
  any,
  type Bool,
  choose,
  hasOp,
  hull,
  inRange,
  isBool,
  isNode,
  ite,
  not,
} from '../../kernel/term/index.ts';
import type { Evaluator } from '../../spec/evaluate.ts';
import type { Expr } from '../../spec/expression.ts';
import { type Defined, isDefined, Scope } from '../../spec/scope.ts';
import type { Expression } from '../act/syntax.ts';
import type { RuleSyntax } from './syntax.ts';

export interface Clause {
  readonly name: string;
  readonly syntax: RuleSyntax;
  /**
   * For each argument a variable's name, or else an expression that it must equal; `_` is neither.
   */
  readonly patterns: readonly (string | Expression | undefined)[];
  /** Lower ones are tried first. */
  readonly priority: number;
  /**
   * Its label marks it as a lemma about the rules that have none. In a file for K a label marks
   * nothing.
   */
  readonly isSetApart: boolean;
  /** A part of the rule in the spec form. It is resolved when first needed, since it may have no meaning. */
  readonly resolve: (part: Expression) => Expr;
}

export interface AppliedClause {
  readonly clause: Clause;
  /** The clause fits the arguments, and none of a lower priority does. */
  readonly guard: Bool;
  /** Evaluated on demand, since a clause that does not apply need not have a meaning. */
  result(): Defined<Value>;
}

const [USUAL_PRIORITY, OWISE_PRIORITY] = [50, 200];

function priorityOf({ attributes }: RuleSyntax): number {
  const given = attributes.find(({ name }) => name === 'priority');
  if (given && !/^\d+$/.test(given.argument ?? ''))
    throw new InputError('a priority is a number, as in `priority(40)`', given.span);
  return given
    ? Number(given.argument)
    : attributes.some(({ name }) => name === 'owise')
      ? OWISE_PRIORITY
      : USUAL_PRIORITY;
}

type Standing = Pick<Clause, 'priority' | 'isSetApart'>;

export function standingOf(syntax: RuleSyntax, isForK: boolean): Standing {
  const priority = priorityOf(syntax);
  return {
    priority,
    isSetApart: !isForK && syntax.label !== undefined && priority === USUAL_PRIORITY,
  };
}

/**
 * Whether the rule takes the cases that it fits away from the clause, as any rule does from one
 * marked `owise`.
 */
export const overrides = (rule: Standing, clause: Clause): boolean =>
  rule.priority < clause.priority && !(rule.isSetApart && !clause.syntax.label);

/** A definition sees its arguments, and nothing of the spec that uses it. */
export function applyClauses(
  clauses: readonly Clause[],
  args: readonly Value[],

  evaluator: Evaluator,
): AppliedClause[] {
  const fitted = clauses.map((clause) => {
    const scope = new Scope();
    const { value, checks } = evaluator.isolated(
      (own) =>
        all([
          ...clause.patterns.map((pattern, i): Bool => {
            const isNewVariable = typeof pattern === 'string' && !scope.lookUp(pattern);
            if (isNewVariable) scope.bind(pattern, args[i]);
            if (isNewVariable || pattern === undefined) return true;
            const wanted =
              typeof pattern === 'string'
                ? scope.lookUp(pattern)!.value
                : own.value(clause.resolve(pattern));
            return own.located(clause.syntax.left.span, () =>
              areEqualAsWords(args[i], wanted, own.path),
            );
          }),
          !clause.syntax.condition || own.bool(clause.resolve(clause.syntax.condition)),
        ]),
      scope,
    );
    return { clause, scope, fits: all([isDefined(checks), value]) };
  });
  return fitted.map(({ clause, scope, fits }) => ({
    clause,
    guard: all([
      fits,
      not(
        any(
          fitted
            .filter((other) => other.clause.priority < clause.priority)
            .map((other) => other.fits),
        ),
      ),
    ]),
    result: () =>
      evaluator.isolated((own) => own.value(clause.resolve(clause.syntax.right)), scope),
  }));
}

/** The value of the first case whose guard holds, or of the last. */
export function firstApplying(
  cases: readonly { guard: Bool; value: Value; clause: Clause }[],
  evaluator: Evaluator,
): Value {
  return cases.slice(0, -1).reduceRight(
    (otherwise, { guard, value, clause }) => {
      if (!isTerm(value) || !isTerm(otherwise))
        throw new InputError(
          `a function that gives ${kindOf(value)} cannot choose between rules`,
          clause.syntax.span,
        );
      if (isBool(value) && isBool(otherwise))
        return choose(guard, value as Bool, otherwise as Bool);
      return ite(guard, toNumber(value, evaluator.path), toNumber(otherwise, evaluator.path));
    },
    cases[cases.length - 1].value,
  );
}

/**
 * Where some case applies. Ranges of one term that touch are joined, so that `N == 0` and `N > 0`
 * come to `N >= 0`.
 */
export function coverageOf(cases: readonly Pick<AppliedClause, 'guard'>[]): Bool {
  const guards = cases.map(({ guard }) => guard);
  const bounds = guards.map((guard) =>
    isNode(guard) && !(guard.op === 'not' && hasOp(guard.args[0], 'eq'))
      ? boundsStatedBy(guard)
      : undefined,
  );
  for (const [i, lower] of bounds.entries()) {
    const j = bounds.findIndex(
      (upper) =>
        upper?.form === lower?.form &&
        typeof lower?.range.hi === 'bigint' &&
        upper?.range.lo === lower.range.hi + 1n,
    );
    if (j >= 0)
      return coverageOf([
        { guard: inRange(lower!.form, hull(lower!.range, bounds[j]!.range)) },
        ...cases.filter((_, k) => k !== i && k !== j),
      ]);
  }
  return any(guards);
}
