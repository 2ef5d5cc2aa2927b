// The verdict of a rule, from those of its parts.
import {
  budgeted,
  ClaimProof,
  conjunction,
  type Counterexample,
  isProved,
  type Outcome,
} from '../kernel/proof/index.ts';
import { takesNestedArray } from '../lower/loose-data.ts';
import { candidatesFor } from '../lower/protocol/candidates.ts';
import { OwnCalls } from '../lower/protocol/own-call-kinds.ts';
import type { InvariantPlan, RulePlan } from '../lower/protocol/plan.ts';
import { ruleClaim, type RuleSetting } from '../lower/protocol/rule-claim.ts';
import { type Part, partsOf } from '../lower/protocol/rule-parts.ts';
import { prove, proveAtOnce, seekWitness } from '../search/index.ts';
import type { Expr } from '../spec/expression.ts';
import { signatureOfEntry } from '../spec/protocol.ts';
import { attempt } from './attempts.ts';
import { proveCovers } from './covers.ts';
import {
  type Budgeted,
  explained,
  type Groundwork,
  lacking,
  unlessRefuted,
  usableBy,
} from './groundwork.ts';
import { inductionWith, SHARE_FOR_UNROLLING, sifterOf } from './induction.ts';
import { type Checked, checked, partResultOf } from './parts.ts';
import { stepsOwed } from './steps.ts';
import { leastAddition, Support } from './support.ts';

/** One without a part is what the parts owe for the calls that the contract makes to itself. */
interface CheckedPart extends Checked {
  readonly part?: Part;
  /** How a reason begins. */
  readonly place: string;
  /** Whether the state was forgotten on some path, since other code could have called back. */
  readonly isReentered: boolean;
}

function nameOf({ entry, from, to }: Part, { statements }: RulePlan): string {
  const isAll = from === 0 && to === statements.length;
  const steps = isAll && entry ? [] : [`steps ${from + 1} to ${to}`];
  return [...(entry ? [signatureOfEntry(entry.abi)] : []), ...steps].join(', ');
}

/** One way to prove a rule: with or without relations, and with own calls skipped or run. */
class RuleProof {
  readonly checked: CheckedPart[] = [];
  readonly parts: readonly Part[];

  /** It goes up to the first part that is not proved. It takes over those of `earlier` that it can. */
  constructor(
    readonly setting: RuleSetting,
    private readonly groundwork: Groundwork,
    settings: Budgeted,
    earlier: readonly CheckedPart[] = [],
  ) {
    this.parts = partsOf(setting.plan, setting.context);
    for (const [i, part] of this.parts.entries()) {
      const stands = earlier[i] && isProved(earlier[i].outcome) && !earlier[i].isReentered;
      this.checked.push(stands ? earlier[i] : this.check(part, settings));
      if (this.failure) return;
    }
    for (const { title, place, claim } of stepsOwed(setting)) {
      const done = checked(title, () => attempt(claim, setting, settings, () => undefined));
      // The call need not begin as the replay has made it.
      const outcome = unlessRefuted(done.outcome, 'cannot be shown');
      this.checked.push({ ...done, outcome, place: `in ${place}, `, isReentered: true });
      if (this.failure) return;
    }
  }

  get failure(): CheckedPart | undefined {
    return this.checked.find(({ outcome }) => !isProved(outcome));
  }

  get isSettled(): boolean {
    return !this.failure || this.failure.outcome.counterexample !== undefined;
  }

  get isWhole(): boolean {
    return this.parts.length === 1 && !this.parts[0].entry;
  }

  /** A counterexample starts from a state that meets all that the rule uses, proved or not. */
  refute(part: Part | undefined, seconds?: number): Counterexample | undefined {
    const { plan } = this.setting;
    const own = this.isWhole ? undefined : part;
    return this.groundwork.search(
      `${own?.to} ${own?.entry?.abi?.signature}`,
      ruleClaim({
        ...this.groundwork.settingOf(plan, plan.uses, 'refuting'),
        part: own && { ...own, from: 0 },
      }),
      seconds,
    );
  }

  check(part: Part, settings: Budgeted): CheckedPart {
    const { plan, ownCalls } = this.setting;
    const skippedBefore = ownCalls?.skipped;
    let hasLeft = false;
    const onReentry = (): void => void (hasLeft = true);
    const setting = { ...this.setting, part: this.isWhole ? undefined : part, onReentry };
    const done = checked(nameOf(part, plan), () =>
      attempt(ruleClaim, setting, settings, (seconds) => this.refute(part, seconds)),
    );
    return {
      ...done,
      // A forgotten call need not do what the replay has made of it.
      ...(part.from > 0 && {
        outcome: unlessRefuted(done.outcome, 'does not follow from the lines before `forget`'),
      }),
      part,
      place: part.entry ? `in a call of \`${signatureOfEntry(part.entry.abi)}\`, ` : '',
      isReentered: hasLeft || ownCalls?.skipped !== skippedBefore,
    };
  }

  /** The outcome of the whole, once every part is proved. */
  whole(): Outcome {
    const { setting, groundwork } = this;
    const outcomes = this.checked.map(({ outcome }) => outcome);
    if (this.isWhole) return { ...outcomes[0], ...conjunction(outcomes) };
    // The parts need only one run between them that gets through all steps. Without one, the whole
    // claim tells why.
    const whole = new ClaimProof(ruleClaim(setting), groundwork.settings);
    seekWitness(whole, groundwork.settings);
    return (
      whole.fromParts(outcomes) ??
      prove(ruleClaim({ ...setting, ownCalls: undefined, forgetsData: false }), groundwork.settings)
    );
  }
}

/** A rule's first state need not meet all that the induction of an invariant has assumed. */
const lastingIn = (plan: RulePlan, groundwork: Groundwork): InvariantPlan[] =>
  usableBy(plan, groundwork).filter((used) => groundwork.isInductive(used));

function settingWith(plan: RulePlan, groundwork: Groundwork, support?: Support): RuleSetting {
  const assumed = [...lastingIn(plan, groundwork), ...(support ? [support.plan] : [])];
  return {
    ...groundwork.settingOf(plan, assumed),
    assumedAtFirst: usableBy(plan, groundwork).filter((used) => !assumed.includes(used)),
    ownCalls: new OwnCalls(assumed),
    forgetsData: true,
  };
}

/** A proof, and for one that assumes relations, those and the outcomes of their induction. */
interface Supported {
  readonly proof: RuleProof;
  readonly support?: Support;
  readonly premises?: readonly Outcome[];
}

/** Proves the rule with as few of the relations as it needs, and those that `completed` adds. */
function provedWith(
  relations: Support,
  completed: (needed: readonly Expr[]) => Support,
  plain: RuleProof,
  groundwork: Groundwork,
): Supported | undefined {
  const { plan } = plain.setting;
  const trying = groundwork.searchSettings();
  let found: Supported = { proof: plain };
  while (found.proof.failure) {
    const { part, isReentered } = found.proof.failure;
    if (!part || !isReentered) return undefined;
    const suffices = (lines: readonly Expr[]): boolean => {
      const setting = settingWith(plan, groundwork, relations.with(lines));
      return isProved(proveAtOnce(ruleClaim({ ...setting, part, sieve: new Set() }), trying));
    };
    const given = found.support?.lines ?? [];
    const more = suffices(relations.lines) ? leastAddition(given, relations.lines, suffices) : [];
    if (more.length === 0) return undefined;
    const support = completed([...given, ...more]);
    const { failure, outcomes } = inductionWith(support, groundwork);
    if (failure) return undefined;
    const setting = settingWith(plan, groundwork, support);
    const proof = new RuleProof(setting, groundwork, groundwork.settings, found.proof.checked);
    found = { proof, support, premises: outcomes };
  }
  return found;
}

/**
 * Looks for relations that every call keeps, and that therefore hold across unknown code. They rest
 * on the invariants under `uses`.
 */
function supported(
  plain: RuleProof,
  uses: InvariantPlan[],
  groundwork: Groundwork,
): Supported | undefined {
  const nothing = { holds: [], assumptions: [], callAssumptions: [], restsOn: [] };
  const base: InvariantPlan = { ...plain.setting.plan, kind: 'invariant', uses, ...nothing };
  const sifter = sifterOf(groundwork);
  // Most relations that survive one look at each function are inductive by themselves.
  const likely = sifter.likelyPart(new Support(base, candidatesFor(plain.setting)));
  if (!likely) return undefined;
  const found = provedWith(likely, (needed) => likely.with(needed), plain, groundwork);
  const inductive = found ? undefined : sifter.inductivePart(likely);
  return inductive
    ? provedWith(inductive, (needed) => sifter.leastPart(inductive, needed), plain, groundwork)
    : found;
}

/** Whether a proof may have failed because it has left calldata and memory open. */
const mayLackData = ({ contract, accounts }: RulePlan): boolean =>
  [contract, ...accounts.flatMap(({ contracts }) => contracts)].some(({ abi }) =>
    abi.functions.some(takesNestedArray),
  );

function withExactData(plain: RuleProof, groundwork: Groundwork): Supported | undefined {
  const { setting, failure, checked: earlier } = plain;
  if (!mayLackData(setting.plan) || plain.refute(failure?.part)) return undefined;
  const exact = { ...settingWith(setting.plan, groundwork), forgetsData: false };
  const proof = new RuleProof(exact, groundwork, groundwork.settings, earlier);
  return proof.isSettled ? { proof } : undefined;
}

/** For a rule that turns on what the contract does when it calls itself. */
function unrolled(plain: RuleProof, groundwork: Groundwork): Supported | undefined {
  const { setting, failure, checked: earlier } = plain;
  if (!setting.ownCalls?.skipped || plain.refute(failure?.part)) return undefined;
  const settings = budgeted(groundwork.settings, SHARE_FOR_UNROLLING);
  const proof = new RuleProof({ ...setting, ownCalls: undefined }, groundwork, settings, earlier);
  return proof.isSettled ? { proof } : undefined;
}

/** The first way that settles it, or else the plain one. */
function bestProof(plan: RulePlan, groundwork: Groundwork): Supported {
  const plain = new RuleProof(settingWith(plan, groundwork), groundwork, groundwork.settings);
  if (plain.isSettled) return { proof: plain };
  const usable = lastingIn(plan, groundwork);
  // Relations that rest on nothing hold even where the contract is the sender, so they come first.
  const bases = plain.failure!.isReentered ? [[], ...(usable.length > 0 ? [usable] : [])] : [];
  const retries = [
    ...bases.map((uses) => (): Supported | undefined => supported(plain, uses, groundwork)),
    (): Supported | undefined => withExactData(plain, groundwork),
    (): Supported | undefined => unrolled(plain, groundwork),
  ];
  for (const retry of retries) {
    const other = groundwork.settings.budget.isSpent ? undefined : retry();
    if (other) return other;
  }
  return { proof: plain };
}

function proveAssertions(plan: RulePlan, groundwork: Groundwork): Outcome {
  const { proof, support, premises = [] } = bestProof(plan, groundwork);
  const { failure } = proof;
  const outcome = failure?.outcome ?? proof.whole();
  const rest = groundwork.searchSettings();
  for (const part of proof.parts.slice(proof.checked.length))
    if (!rest.budget.isSpent) proof.checked.push(proof.check(part, rest));
  const common: Outcome = {
    ...groundwork.concluded(plan, [outcome, ...premises]),
    ...(proof.checked.length > 1 && { parts: proof.checked.map(partResultOf) }),
    ...(support && { support: String(support) }),
  };
  if (isProved(outcome) || outcome.verdict === 'vacuous') return { ...outcome, ...common };

  const missing = lacking(plan, groundwork);
  const replayed = [outcome, ...proof.checked.map((each) => each.outcome)].find(
    (each) => each.counterexample,
  );
  if (replayed && !missing) return { ...replayed, ...common, verdict: 'refuted' };
  const counterexample = proof.refute(failure?.part);
  if (counterexample) return { ...common, verdict: 'refuted', counterexample };
  const open: Outcome = outcome.counterexample
    ? { ...common, verdict: 'unknown', reason: 'without that it does not hold' }
    : outcome;
  return {
    ...common,
    ...explained(open, (reason) => `${missing}${failure?.place ?? ''}${reason}`),
  };
}

export function proveRule(plan: RulePlan, groundwork: Groundwork): Outcome {
  const outcome = proveAssertions(plan, groundwork);
  if (!isProved(outcome)) return outcome;
  // A run that meets a `cover` starts from a state that meets all that the rule uses, proved or not.
  const lasting = lastingIn(plan, groundwork);
  const setting: RuleSetting = {
    ...groundwork.settingOf(plan, lasting),
    assumedAtFirst: plan.uses.filter((used) => !lasting.includes(used)),
  };
  const covers = proveCovers(plan.statements, ruleClaim, setting, groundwork.settings);
  return covers.find((cover) => !isProved(cover)) ?? outcome;
}
