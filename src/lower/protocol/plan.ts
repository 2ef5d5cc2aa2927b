// A module with its contracts at hand, and its goals tied to the invariants that they use.
import { InputError } from '../../base/input-error.ts';
import type { Identifier, Span } from '../../base/span.ts';
import type { Contract } from '../../contract/contract.ts';
import { type Context, contractNamed } from '../../spec/context.ts';
import { type Expr, mentionsOf, partsIn, REENTRY_SAFE } from '../../spec/expression.ts';
import {
  type Ghost,
  type Hook,
  type Invariant,
  linesOf,
  type Module,
  type RuleGoal,
  type Summary,
} from '../../spec/protocol.ts';

export interface DeclaredAccount {
  readonly name: string;
  /** The contracts whose code it may hold. Empty for an account without code. */
  readonly contracts: readonly Contract[];
}

export type Linked<T extends { readonly contract: Identifier }> = Omit<T, 'contract'> & {
  readonly contract: Contract;
};

interface Links {
  readonly accounts: readonly DeclaredAccount[];
  /** Invariants may use each other. */
  readonly uses: InvariantPlan[];
  /** Where its contract is named. */
  readonly contractSpan: Span;
}

export interface InvariantPlan extends Omit<Linked<Invariant>, keyof Links>, Links {}
export interface RulePlan extends Omit<Linked<RuleGoal>, keyof Links>, Links {}
export type Plan = InvariantPlan | RulePlan;

/** What stands beside the code in a proof. */
export interface Surroundings {
  readonly ghosts: readonly Linked<Ghost>[];
  readonly hooks: readonly Linked<Hook>[];
  readonly summaries: readonly Linked<Summary>[];
}

export interface LinkedModule {
  readonly plans: readonly Plan[];
  readonly surroundings: Surroundings;
}

export function linkModule(
  { goals, ghosts, hooks, summaries }: Module,
  context: Context,
): LinkedModule {
  const link = <T extends { readonly contract: Identifier }>(part: T): Linked<T> => ({
    ...part,
    contract: contractNamed(part.contract, context),
  });
  const plans = goals.map((goal): Plan => ({
    ...goal,
    contract: contractNamed(goal.contract, context),
    contractSpan: goal.contract.span,
    accounts: goal.accounts.map(({ name, contracts }) => ({
      name,
      contracts: contracts.map((held) => contractNamed(held, context)),
    })),
    uses: [],
  }));
  const invariants = plans.filter((plan) => plan.kind === 'invariant');
  goals.forEach(({ uses, span }, i) => {
    for (const name of uses) {
      const used = invariants.find((plan) => plan.name === name);
      if (!used) throw new InputError(`there is no invariant ${name}`, span);
      plans[i].uses.push(used);
    }
  });
  return {
    plans,
    surroundings: {
      ghosts: ghosts.map(link),
      hooks: hooks.map(link),
      summaries: summaries.map(link),
    },
  };
}

export const watchesReentry = (plan: Plan): boolean =>
  plan.kind === 'rule' && linesOf(plan).some((line) => mentionsOf(line).has(REENTRY_SAFE));

/** The plan and every invariant that it rests on. */
export function closureOf(plan: Plan): Plan[] {
  const closure = new Set([plan]);
  for (const member of closure) for (const used of member.uses) closure.add(used);
  return [...closure];
}

export const invariantsBehind = (plan: Plan): InvariantPlan[] =>
  closureOf(plan).filter((member) => member.kind === 'invariant');

export const hasAssumptions = ({ assumptions, callAssumptions }: InvariantPlan): boolean =>
  assumptions.length + callAssumptions.length > 0;

export const hasOld = (line: Expr): boolean => partsIn([line]).some(({ kind }) => kind === 'at');

/** Whether it only relates the states before and after calls, and rests on nothing. */
export const holdsFromAnyState = (plan: InvariantPlan): boolean =>
  plan.holds.every((line) => line.kind === 'literal' && line.value === true) &&
  (plan.duringCalls ?? []).every(hasOld) &&
  plan.uses.length === 0 &&
  !hasAssumptions(plan);
