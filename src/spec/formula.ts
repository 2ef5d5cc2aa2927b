// The goal that speaks of no code.
import type { Span } from '../base/span.ts';
import type { Expr, Variable } from './expression.ts';
import type { Goal } from './goal.ts';

export interface Assertion {
  readonly holds: Expr;
  /** In the user's words. */
  readonly statement: string;
  readonly span: Span;
}

/**
 * The assertions hold for all values of the variables that meet the premises. Every expression is
 * taken to have a value, so a language that cares asserts that itself: that a divisor is not zero, say.
 */
export interface Formula extends Goal {
  readonly variables: readonly Variable[];
  readonly premises: readonly Expr[];
  readonly assertions: readonly Assertion[];
  /** Set for one case of a larger statement, whose premises need not be met. */
  readonly mayBeVacuous?: boolean;
}
