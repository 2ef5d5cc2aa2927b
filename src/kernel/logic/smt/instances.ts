// Solving with instances of lemmas and definitions, in a way that tells which lemmas an answer
// rests on.
import type { Bool } from '../../term/index.ts';
import { type Facts, type Rule, RuleSet } from '../rewrite/index.ts';
import type { Effort } from './plan.ts';
import type { Answer, Problem } from './problem.ts';
import { solve } from './solver.ts';

export interface Instance {
  /** True wherever the facts hold that it was made under. */
  readonly fact: Bool;
  /** Absent for the unfolding of a definition. */
  readonly source?: Rule;
}

export interface LemmaTheory {
  /**
   * Set if a lemma constrains a function that has no definition, so that a model has to be checked
   * against it.
   */
  readonly hasAxioms: boolean;
  /**
   * Definitions and `smt-lemma`s at the nodes of the conditions; for a goal that these leave open,
   * all lemmas.
   */
  instances(conditions: readonly Bool[], facts: Facts, isForOpenGoal: boolean): readonly Instance[];
}

/** Rules that include lemmas, which reach the solver too. */
export class RulesWithLemmas extends RuleSet {
  constructor(
    rules: readonly Rule[],
    readonly theory: LemmaTheory,
  ) {
    super(rules);
  }

  override after(rules: readonly Rule[]): RuleSet {
    return new RulesWithLemmas([...rules, ...this.rules], this.theory);
  }
}

export const lemmaTheoryOf = (rules: RuleSet | undefined): LemmaTheory | undefined =>
  rules instanceof RulesWithLemmas ? rules.theory : undefined;

/**
 * Finding out whether a lemma is needed takes one query; beyond this many lemmas all are counted.
 */
const MAX_WEIGHED = 8;

export function solveWithLemmas(
  problem: Problem,
  effort: Effort,
  theory: LemmaTheory,
  facts: Facts,
  use: (source: Rule) => void,
): Answer {
  const given = (instances: readonly Instance[], how: Effort): Answer =>
    solve(
      { ...problem, conditions: [...instances.map(({ fact }) => fact), ...problem.conditions] },
      how,
    );
  const sourcesOf = (instances: readonly Instance[]): Rule[] => [
    ...new Set(instances.flatMap(({ source }) => source ?? [])),
  ];
  const attempt = (instances: readonly Instance[], how: Effort): Answer => {
    const answer = given(instances, how);
    if (answer.kind !== 'unsat') return answer;
    for (const source of sourcesOf(instances).slice(0, MAX_WEIGHED)) {
      const others = instances.filter((instance) => instance.source !== source);
      if (given(others, 'quick').kind === 'unsat') instances = others;
    }
    sourcesOf(instances).forEach(use);
    return answer;
  };
  const stated = [...problem.conditions, problem.goal];
  const standing = theory.instances(stated, facts, false);
  const first = attempt(standing, 'quick');
  if (effort !== 'full' || first.kind !== 'unknown') return first;
  const every = theory.instances(stated, facts, true);
  if (every.length > standing.length) {
    for (const how of ['quick', 'full'] as const) {
      const answer = attempt(every, how);
      if (answer.kind !== 'unknown') return answer;
    }
  }
  // Instances that do not help can keep Z3 from an answer that it finds without them.
  return attempt(standing, 'full');
}
