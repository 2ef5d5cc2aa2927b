// What the proofs of an invariant and of a rule have in common.
import type { Budget } from '../kernel/logic/smt/index.ts';
import type { Claim, Counterexample, Outcome, ProofSettings } from '../kernel/proof/index.ts';
import type { InvariantPlan, Plan } from '../lower/protocol/plan.ts';
import type { Setting } from '../lower/protocol/state.ts';

export type Budgeted = ProofSettings & { readonly budget: Budget };

/** All that the proof of one result is given. */
export interface Groundwork {
  /** The whole budget. */
  readonly settings: Budgeted;
  /** The invariants that are proved, or not yet known not to be. */
  readonly standing: Set<Plan>;
  /** Whether an invariant is kept from every state that meets those that the rule uses. */
  isInductive(used: InvariantPlan): boolean;
  settingOf<P extends Plan>(
    plan: P,
    assumed: readonly InvariantPlan[],
    purpose?: Setting['purpose'],
  ): Setting & { plan: P };
  /** Work of its own for one search, within the time limit. */
  searchSettings(): Budgeted;
  /** A run that breaks a claim made for refuting. Each search is made once for its key. */
  search(key: string, claim: Claim, seconds?: number): Counterexample | undefined;
  /** The conjunction of the parts, given what the plan uses and what its invariants assume. */
  concluded(plan: Plan, parts: readonly Outcome[]): Outcome;
}

export const usableBy = ({ uses }: Plan, { standing }: Groundwork): InvariantPlan[] =>
  uses.filter((used) => standing.has(used));

/** The start of a reason, if the plan uses invariants that are not proved. */
export function lacking({ uses }: Plan, { standing }: Groundwork): string {
  const names = uses.filter((used) => !standing.has(used)).map(({ name }) => name);
  return names.length === 0
    ? ''
    : `${names.join(' and ')}, which it uses, ${names.length === 1 ? 'is' : 'are'} not proved; and `;
}

export function explained(
  { verdict, reason, open = [] }: Outcome,
  explain: (reason: string) => string,
): Pick<Outcome, 'verdict' | 'reason' | 'open'> {
  const told = explain(reason ?? '');
  return { verdict, reason: told, open: [{ ...open[0], reason: told }, ...open.slice(1)] };
}

/** For a claim that covers runs which need not be real. */
export function unlessRefuted(outcome: Outcome, problem: string): Outcome {
  if (!outcome.counterexample) return outcome;
  const reason = `${outcome.counterexample.failure!.statement} ${problem}`;
  return { ...outcome, verdict: 'unknown', reason, counterexample: undefined };
}
