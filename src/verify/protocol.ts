// From the claims of invariants and properties to their verdicts. No verdict rests on an invariant
// that is not proved.
import { DEFAULT_TIMEOUT } from '../base/defaults.ts';
import { getOrCompute } from '../base/maps.ts';
import {
  budgeted,
  type Claim,
  conjunction,
  copyLoops,
  type Counterexample,
  isProved,
  type Outcome,
  type ProofSettings,
  storingLoops,
} from '../kernel/proof/index.ts';
import { appliedClaims } from '../lower/behaviour/applied-claim.ts';
import type { ProvedAct } from '../lower/behaviour/call-site.ts';
import { assumptionsOf } from '../lower/protocol/conditions.ts';
import { newLoopGuesses } from '../lower/protocol/loops.ts';
import {
  closureOf,
  type InvariantPlan,
  type Plan,
  type Surroundings,
  watchesReentry,
} from '../lower/protocol/plan.ts';
import { viewSemantics } from '../lower/protocol/semantics.ts';
import type { Setting } from '../lower/protocol/state.ts';
import { summariesAmong } from '../lower/protocol/summaries.ts';
import { counterexampleTo } from '../search/index.ts';
import type { Context } from '../spec/context.ts';
import type { Precedent } from './behaviour.ts';
import type { Budgeted, Groundwork } from './groundwork.ts';
import { proveInvariant } from './invariant.ts';
import { proveRule } from './rule.ts';

/** The part of the time limit that each search gets, counted in work. */
const SHARE_FOR_SEARCH = 1 / 4;

/**
 * The invariants that the plan uses and that use it in turn, itself first. They are proved by one
 * induction.
 */
export const groupOf = (plan: Plan): Plan[] =>
  closureOf(plan).filter((member) => closureOf(member).includes(plan));

/** The invariants whose verdicts the plan's depends on. None of them depends on it. */
export function prerequisitesOf(plan: Plan): InvariantPlan[] {
  const group = groupOf(plan);
  return [...new Set(group.flatMap(({ uses }) => uses))].filter((used) => !group.includes(used));
}

/** The verdicts of what a plan uses. */
export interface Precedents {
  outcomeOf(invariant: string): Outcome;
  ruleOf(behaviour: string): Precedent;
}

class Judge implements Groundwork {
  /** The outcomes of the behaviours that have been applied. */
  private readonly applied = new Set<Outcome>();
  private readonly searches = new Map<string, Counterexample | undefined>();
  readonly standing: Set<Plan>;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly context: Context,
    readonly settings: Budgeted,
    private readonly prerequisites: ReadonlyMap<Plan, Outcome>,
    private readonly precedents: Precedents,
  ) {
    this.standing = new Set(
      [...prerequisites].filter(([, outcome]) => isProved(outcome)).map(([used]) => used),
    );
  }

  isInductive(used: InvariantPlan): boolean {
    return closureOf(used).every(
      (member) => this.standing.has(member) && !this.prerequisites.get(member)?.support,
    );
  }

  settingOf<P extends Plan>(
    plan: P,
    assumed: readonly InvariantPlan[],
    purpose: Setting['purpose'] = 'proving',
  ): Setting & { plan: P } {
    const { context, surroundings } = this;
    const setting = { ...surroundings, context, viewSemantics, plan, assumed, purpose };
    // Code that is skipped would not be seen by the check on re-entry, by ghosts, or by the rules
    // for unknown code.
    if (purpose !== 'proving' || watchesReentry(plan))
      return { ...setting, shortcuts: [copyLoops] };
    const isWatched = setting.hooks.length > 0;
    const rules = isWatched
      ? []
      : plan.behaviours
          .map((behaviour) => this.precedents.ruleOf(behaviour))
          .filter(({ act }) => act && !act.footprint.has('calls'));
    const onUse = (used: ProvedAct): void =>
      void this.applied.add(rules.find(({ act }) => act === used)!.outcome);
    return {
      ...setting,
      loopGuesses: newLoopGuesses(),
      shortcuts: [copyLoops, storingLoops],
      claims:
        rules.length > 0
          ? appliedClaims(
              rules.map(({ act }) => act!),
              context,
              onUse,
            )
          : undefined,
    };
  }

  searchSettings(): Budgeted {
    const { budget, timeout = DEFAULT_TIMEOUT, workLimit = timeout } = this.settings;
    return { ...this.settings, budget: budget.apart(SHARE_FOR_SEARCH * workLimit) };
  }

  search(key: string, claim: Claim, seconds = Infinity): Counterexample | undefined {
    return getOrCompute(this.searches, `${key} ${seconds}`, () => {
      const settings = this.searchSettings();
      return counterexampleTo(claim, { ...settings, budget: settings.budget.atMost(seconds) });
    });
  }

  concluded(plan: Plan, parts: readonly Outcome[]): Outcome {
    const used = [...this.prerequisites].filter(([invariant]) => this.standing.has(invariant));
    const premises = [...this.applied, ...used.map(([, outcome]) => outcome)];
    const outcome = conjunction(parts, premises, closureOf(plan).flatMap(assumptionsOf));
    return { ...outcome, trustedSummaries: summariesAmong(outcome.restsOn) };
  }
}

export function provePlan(
  plan: Plan,
  surroundings: Surroundings,
  context: Context,
  settings: ProofSettings,
  precedents: Precedents,
): Outcome {
  const prerequisites = new Map(
    prerequisitesOf(plan).map((used) => [used, precedents.outcomeOf(used.name)]),
  );
  const judge = new Judge(surroundings, context, budgeted(settings), prerequisites, precedents);
  return plan.kind === 'invariant'
    ? proveInvariant(groupOf(plan) as InvariantPlan[], judge)
    : proveRule(plan, judge);
}
