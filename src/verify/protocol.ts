// From the claims of invariants and properties to their verdicts. No verdict rests on an invariant
// that is not proved.
import {
  budgeted,
  type Claim,
  ClaimProof,
  conjunction,
  copyLoops,
  type Counterexample,
  isProved,
  type Outcome,
  type ProofSettings,
  readOnlyLoops,
  storingLoops,
} from '../kernel/proof/index.ts';
import { appliedClaims } from '../lower/behaviour/applied-claim.ts';
import type { ProvedAct } from '../lower/behaviour/call-site.ts';
import { assumptionsOf } from '../lower/protocol/conditions.ts';
import type { Moment } from '../lower/protocol/hypotheses.ts';
import {
  deploymentClaim,
  describeMove,
  type InvariantSetting,
  type Move,
  movesOf,
  stepClaim,
} from '../lower/protocol/invariant-claims.ts';
import {
  closureOf,
  type InvariantPlan,
  type Plan,
  type RulePlan,
  type Surroundings,
  watchesReentry,
} from '../lower/protocol/plan.ts';
import { ruleClaim, type RuleSetting } from '../lower/protocol/rule-claim.ts';
import { type Part, partsOf } from '../lower/protocol/rule-parts.ts';
import { viewSemantics } from '../lower/protocol/semantics.ts';
import type { Setting } from '../lower/protocol/state.ts';
import { summariesAmong } from '../lower/protocol/summaries.ts';
import { counterexampleTo, prove, seekWitness } from '../search/index.ts';
import type { Context } from '../spec/context.ts';
import { attempt } from './attempts.ts';
import type { Precedent } from './behaviour.ts';
import { searchSequences } from './sequences.ts';

/**
 * The part of the time limit that the search for calls from deployment gets on top, and that for a
 * step to show.
 */
const SHARE_FOR_SEARCH = 1 / 4;

/** The claims of one invariant, as far as they were proved. */
interface Induction {
  readonly outcomes: readonly Outcome[];
  /** The first claim that was not proved. Without a move it is that of the constructor. */
  readonly failure?: {
    readonly outcome: Outcome;
    readonly move?: Move;
    readonly moment: Moment;
    readonly unproved: readonly Move[];
  };
}

/** The conjunction of the parts, given the premises and what the plan's invariants assume. */
function concluded(plan: Plan, parts: readonly Outcome[], premises: readonly Outcome[]): Outcome {
  const outcome = conjunction(parts, premises, closureOf(plan).flatMap(assumptionsOf));
  return { ...outcome, trustedSummaries: summariesAmong(outcome.restsOn) };
}

/** With the part that was not proved, if there is one. */
function proveInParts(
  setting: RuleSetting,
  settings: ProofSettings,
  refute: (part?: Part) => Counterexample | undefined,
): { outcome: Outcome; part?: Part } {
  const parts = partsOf(setting.plan, setting.context);
  if (parts.length === 1 && !parts[0].entry)
    return { outcome: attempt(ruleClaim, setting, settings, refute) };
  const outcomes: Outcome[] = [];
  for (const part of parts) {
    const outcome = attempt(ruleClaim, { ...setting, part }, settings, () => refute(part));
    // A forgotten call need not do what the replay has made of it.
    if (outcome.counterexample && part.from > 0) {
      const reason = `${outcome.counterexample.failure!.statement} does not follow from the lines before \`forget\``;
      return {
        outcome: { ...outcome, verdict: 'unknown', reason, counterexample: undefined },
        part,
      };
    }
    if (!isProved(outcome)) return { outcome, part };
    outcomes.push(outcome);
  }
  // The parts need only one run between them that gets through all steps. Without one, the whole
  // claim tells why.
  const whole = new ClaimProof(ruleClaim(setting), settings);
  seekWitness(whole, settings);
  return { outcome: whole.fromParts(outcomes) ?? prove(ruleClaim(setting), settings) };
}

function explained(
  { verdict, reason, open = [] }: Outcome,
  explain: (reason: string) => string,
): Pick<Outcome, 'verdict' | 'reason' | 'open'> {
  const told = explain(reason ?? '');
  return { verdict, reason: told, open: [{ ...open[0], reason: told }, ...open.slice(1)] };
}

const lacking = (unproved: readonly Plan[]): string =>
  unproved.length === 0
    ? ''
    : `${unproved.map(({ name }) => name).join(' and ')}, which it uses, ${unproved.length === 1 ? 'is' : 'are'} not proved; and `;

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

class Judge {
  /** The outcomes of the behaviours that have been applied. */
  private readonly applied = new Set<Outcome>();
  private readonly inductions = new Map<string, Induction>();
  private readonly searches = new Map<string, Counterexample | undefined>();
  /** The invariants that are proved, or not yet known not to be. */
  private readonly standing: Set<Plan>;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly context: Context,
    private readonly settings: ProofSettings,
    private readonly prerequisites: ReadonlyMap<Plan, Outcome>,
    private readonly precedents: Precedents,
  ) {
    this.standing = new Set(
      [...prerequisites].filter(([, outcome]) => isProved(outcome)).map(([used]) => used),
    );
  }

  private settingOf<P extends Plan>(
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
    const skippingLoops = { any: readOnlyLoops(), thatEnd: readOnlyLoops({ mustEnd: true }) };
    return {
      ...setting,
      skippingLoops,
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

  private searchSettings(): ProofSettings {
    return budgeted({ ...this.settings, budget: undefined }, SHARE_FOR_SEARCH);
  }

  /** A search for a run that breaks a claim gets a budget of its own, and is made once. */
  private search(key: string, claim: Claim): Counterexample | undefined {
    if (!this.searches.has(key))
      this.searches.set(key, counterexampleTo(claim, this.searchSettings()));
    return this.searches.get(key);
  }

  private stepAgainst(
    { plan, assumed }: Pick<InvariantSetting, 'plan' | 'assumed'>,
    move: Move | undefined,
    moment: Moment,
  ): Counterexample | undefined {
    const setting = this.settingOf(plan, assumed, 'refuting');
    const claim = move ? stepClaim(move, moment, setting) : deploymentClaim(setting);
    return this.search(
      [
        ...assumed.map(({ name }) => name),
        move !== 'outside' && move?.contract.name,
        claim.title,
      ].join(),
      claim,
    );
  }

  private induct(setting: InvariantSetting, settings: ProofSettings): Induction {
    let isReentered = false;
    const onReentry = (): void => void (isReentered = true);
    const outcomes = [prove(deploymentClaim(setting, onReentry), settings)];
    const moves = movesOf(setting.plan);
    if (!isProved(outcomes[0]))
      return {
        outcomes,
        failure: { outcome: outcomes[0], moment: 'between calls', unproved: moves },
      };
    for (const moment of ['between calls', 'during calls'] as const) {
      // Where every invariant is the same during calls as between them, a call that re-enters is a
      // step like any other.
      if (
        moment === 'during calls' &&
        !(isReentered && setting.assumed.some(({ duringCalls }) => duringCalls))
      )
        break;
      for (const [i, move] of moves.entries()) {
        const outcome = attempt(
          (own) => stepClaim(move, moment, own, onReentry),
          setting,
          settings,
          () => this.stepAgainst(setting, move, moment),
        );
        outcomes.push(outcome);
        if (!isProved(outcome))
          return {
            outcomes,
            failure: {
              outcome,
              move,
              moment,
              unproved: [...moves.slice(i), ...(isReentered ? moves.slice(0, i) : [])],
            },
          };
      }
    }
    return { outcomes };
  }

  private usable = ({ uses }: Plan): InvariantPlan[] =>
    uses.filter((used) => this.standing.has(used));
  private unusable = ({ uses }: Plan): InvariantPlan[] =>
    uses.filter((used) => !this.standing.has(used));

  /** The invariant's own claims, given those of the invariants that it uses that still stand. */
  private induction(plan: InvariantPlan): Induction {
    const assumed = [plan, ...this.usable(plan)];
    const key = assumed.map(({ name }) => name).join();
    if (!this.inductions.has(key))
      this.inductions.set(key, this.induct(this.settingOf(plan, assumed), budgeted(this.settings)));
    return this.inductions.get(key)!;
  }

  private provedPrerequisites(): Outcome[] {
    return [
      ...this.applied,
      ...[...this.prerequisites]
        .filter(([used]) => this.standing.has(used))
        .map(([, outcome]) => outcome),
    ];
  }

  invariant(plan: InvariantPlan): Outcome {
    const { standing } = this;
    const group = groupOf(plan) as InvariantPlan[];
    for (const member of group) standing.add(member);
    // What remains is the largest part of the group in which each is proved given the others.
    let failure: Induction['failure'];
    for (let size = -1; size !== standing.size && !failure;) {
      size = standing.size;
      failure = this.induction(plan).failure;
      for (const member of failure ? [] : group.slice(1))
        if (standing.has(member) && this.induction(member).failure) standing.delete(member);
    }
    const members = failure ? [plan] : group.filter((member) => standing.has(member));
    const outcomes = members.flatMap((member) => this.induction(member).outcomes);
    const common = concluded(plan, outcomes, this.provedPrerequisites());
    if (!failure) return common;
    const { outcome, move, moment, unproved } = failure;
    if (outcome.verdict === 'vacuous')
      return { ...common, verdict: 'vacuous', reason: outcome.reason };

    const { counterexample, length } = searchSequences(
      this.settingOf(plan, [], 'refuting'),
      unproved,
      this.searchSettings(),
    );
    if (counterexample) return { ...common, verdict: 'refuted', counterexample };

    const step =
      outcome.counterexample ??
      this.stepAgainst({ plan, assumed: [plan, ...this.usable(plan)] }, move, moment);
    const place = move
      ? `${describeMove(move)}${moment === 'during calls' ? ' when it re-enters' : ''}`
      : 'the constructor';
    const searched =
      length > 0
        ? `; no sequence of up to ${length} call${length === 1 ? '' : 's'} from deployment was found to break it`
        : '';
    const missing = lacking(this.unusable(plan));
    if (!step)
      return {
        ...common,
        ...explained(outcome, (reason) => `${missing}in ${place}, ${reason}${searched}`),
      };
    return {
      ...common,
      verdict: 'unknown',
      reason: `${missing}it is not inductive: ${place} breaks it from a state that may be out of reach${searched}`,
      step,
    };
  }

  rule(plan: RulePlan): Outcome {
    const unproved = this.unusable(plan);
    const refute = (part?: Part): Counterexample | undefined =>
      this.search(
        `${part?.to} ${part?.entry?.abi?.signature}`,
        ruleClaim({
          ...this.settingOf(plan, plan.uses, 'refuting'),
          part: part && { ...part, from: 0 },
        }),
      );
    const { outcome, part } = proveInParts(
      this.settingOf(plan, this.usable(plan)),
      budgeted(this.settings),
      refute,
    );
    const common = concluded(plan, [outcome], this.provedPrerequisites());
    // A counterexample starts from a state that meets all that the property uses, proved or not.
    if (
      isProved(outcome) ||
      outcome.verdict === 'vacuous' ||
      (outcome.counterexample && unproved.length === 0)
    )
      return { ...outcome, ...common };
    const counterexample = refute(part);
    if (counterexample) return { ...common, verdict: 'refuted', counterexample };
    const open: Outcome = outcome.counterexample
      ? { ...common, verdict: 'unknown', reason: 'without that it does not hold' }
      : outcome;
    return {
      ...common,
      ...explained(
        open,
        (reason) =>
          `${lacking(unproved)}${part?.entry ? `in a call of \`${part.entry.abi?.signature ?? 'fallback'}\`, ` : ''}${reason}`,
      ),
    };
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
  const judge = new Judge(surroundings, context, settings, prerequisites, precedents);
  return plan.kind === 'invariant' ? judge.invariant(plan) : judge.rule(plan);
}
