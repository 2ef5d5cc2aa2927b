// Small questions about terms, answered by kact's own rules and Z3.
import { TABLES } from '../../rewrite-rules/evm/index.ts';
import type { Answer, Effort } from '../kernel/logic/smt/index.ts';
import { shrink } from '../kernel/logic/smt/shrink.ts';
import { logicOf, satisfy } from '../kernel/proof/index.ts';
import { type Bool, type Model, type Node, not } from '../kernel/term/index.ts';

/** With the built-in rules alone. */
export const solvePlainly = (conditions: readonly Bool[], effort: Effort = 'full'): Answer =>
  satisfy(conditions, effort, logicOf({ tables: TABLES }));

export const follows = (goal: Bool, given: readonly Bool[], effort: Effort = 'full'): boolean =>
  solvePlainly([...given, not(goal)], effort).kind === 'unsat';

/** Small values of the variables that still meet the conditions. */
export function smallValues(
  model: Model,
  conditions: readonly Bool[],
  variables: readonly Node[],
): (bigint | boolean)[] {
  return variables.map(shrink(model, conditions).evaluate);
}
