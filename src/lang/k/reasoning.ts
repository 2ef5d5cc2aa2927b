// Small questions about terms, answered by kact's own rules and Z3.
import type { Answer, Effort } from '../../kernel/logic/smt/index.ts';
import { Knowledge, type Logic, logicOf } from '../../kernel/proof/index.ts';
import { shrink } from '../../kernel/proof/shrink.ts';
import { type Bool, conjuncts, type Model, type Node, not } from '../../kernel/term/index.ts';

/** Nothing if rewriting shows that the conditions contradict each other. */
export function assuming(knowledge: Knowledge | undefined, conditions: readonly Bool[]): Knowledge | undefined {
  return conditions.flatMap(conjuncts).reduce((known, condition) => known?.with(known.simplifier.simplify(condition)), knowledge);
}

/** Whether the conditions can all hold, the last of them being the one in doubt. */
export function satisfy(conditions: readonly Bool[], effort: Effort = 'full', logic: Logic = logicOf({})): Answer {
  const knowledge = assuming(Knowledge.empty(logic), conditions.slice(0, -1));
  return knowledge?.allows(knowledge.simplifier.simplify(conditions.at(-1)!), effort) ?? { kind: 'unsat' };
}

export const follows = (goal: Bool, given: readonly Bool[], effort: Effort = 'full'): boolean =>
  satisfy([...given, not(goal)], effort).kind === 'unsat';

/** Small values of the variables that still meet the conditions. */
export function smallValues(model: Model, conditions: readonly Bool[], variables: readonly Node[]): (bigint | boolean)[] {
  return variables.map(shrink(model, conditions).evaluate);
}
