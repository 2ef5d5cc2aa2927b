// The induction of one invariant, given those that it uses.
import { once } from '../base/once.ts';
import { budgeted, type Counterexample, isProved, type Outcome } from '../kernel/proof/index.ts';
import { takesNestedArray } from '../lower/loose-data.ts';
import { candidatesFor } from '../lower/protocol/candidates.ts';
import { type InvariantSetting, movesOf } from '../lower/protocol/invariant-claims.ts';
import { OwnCalls } from '../lower/protocol/own-call-kinds.ts';
import type { InvariantPlan } from '../lower/protocol/plan.ts';
import { prove } from '../search/index.ts';
import { attempt } from './attempts.ts';
import { type Budgeted, type Groundwork, usableBy } from './groundwork.ts';
import { type Checked, checked } from './parts.ts';
import { searchSequences, type SequenceFindings } from './sequences.ts';
import { type Step, stepsOf } from './steps.ts';
import { Sifter, Support } from './support.ts';

/** The part of what is left that a proof gets which runs a contract's calls to itself. */
export const SHARE_FOR_UNROLLING = 1 / 8;

export type CheckedStep = Checked & { readonly step: Step };

/** A contract's calls to itself are left to the induction. */
export function inductiveSetting(plan: InvariantPlan, groundwork: Groundwork): InvariantSetting {
  const assumed = [plan, ...usableBy(plan, groundwork)];
  return {
    ...groundwork.settingOf(plan, assumed),
    ownCalls: new OwnCalls(assumed),
    forgetsData: true,
  };
}

/** The steps of an invariant, as far as they have been checked. */
export class Induction {
  readonly checked: CheckedStep[] = [];
  private readonly steps: Iterator<Step, void>;

  /** It goes up to the first step that is not proved. */
  constructor(
    readonly setting: InvariantSetting,
    private readonly groundwork: Groundwork,
    settings: Budgeted,
    /** Set if the plan is the invariant with these lines added. */
    readonly support?: Support,
  ) {
    this.steps = stepsOf(setting);
    this.checkWhile(() => !this.failure, settings);
  }

  get failure(): CheckedStep | undefined {
    return this.checked.find(({ outcome }) => !isProved(outcome));
  }

  get outcomes(): Outcome[] {
    return this.checked.map(({ outcome }) => outcome);
  }

  /** Checks the other steps, and then looks for calls from deployment that end in one that fails. */
  readonly sequence = once((): SequenceFindings => {
    const {
      groundwork,
      setting: { plan },
    } = this;
    const step = this.breakingRun();
    if (step) groundwork.settings.onFailingStep?.(step);
    const rest = groundwork.searchSettings();
    const isComplete = this.checkWhile(() => !rest.budget.isSpent, rest);
    const failing = this.checked
      .filter(({ outcome }) => !isProved(outcome))
      .map(({ step }) => step);
    const moves = failing.flatMap(({ move, isOutermost }) => (isOutermost && move ? [move] : []));
    // A call that fails within another may be reached from any.
    const areAllSuspects = !isComplete || moves.length < failing.length;
    const suspects = areAllSuspects ? [...moves, ...movesOf(plan)] : moves;
    const setting = groundwork.settingOf(plan, [], 'refuting');
    return searchSequences(setting, suspects, groundwork.searchSettings());
  });

  /** A run that breaks the first step that is not proved, from a state that may be out of reach. */
  breakingRun(): Counterexample | undefined {
    const { outcome, step } = this.failure!;
    return step.isOwnCall ? undefined : (outcome.counterexample ?? this.runAgainst(step));
  }

  /** Gives whether no step is left. */
  private checkWhile(goesOn: () => boolean, settings: Budgeted): boolean {
    while (goesOn()) {
      const { value: step } = this.steps.next();
      if (!step) return true;
      const check = (): Outcome =>
        step.move
          ? attempt(step.claim, this.setting, settings, (seconds) => this.runAgainst(step, seconds))
          : prove(step.claim(this.setting), settings);
      this.checked.push({ ...checked(step.title, check), step });
    }
    return false;
  }

  /** A state that meets the invariants, and a call from it that breaks this one. */
  runAgainst(
    { title, move, isOwnCall, claim }: Step,
    seconds?: number,
  ): Counterexample | undefined {
    const { plan, assumed } = this.setting;
    if (isOwnCall || this.support) return undefined;
    const key = [
      ...assumed.map(({ name }) => name),
      move !== 'outside' && move?.contract.name,
      title,
    ];
    return this.groundwork.search(
      key.join(),
      claim(this.groundwork.settingOf(plan, assumed, 'refuting')),
      seconds,
    );
  }
}

export const sifterOf = (groundwork: Groundwork): Sifter =>
  new Sifter((plan) => inductiveSetting(plan, groundwork), groundwork.searchSettings());

export const inductionWith = (support: Support, groundwork: Groundwork): Induction =>
  new Induction(
    inductiveSetting(support.plan, groundwork),
    groundwork,
    groundwork.settings,
    support,
  );

function supported({ setting }: Induction, groundwork: Groundwork): Induction | undefined {
  const sifter = sifterOf(groundwork);
  const likely = sifter.likelyPart(new Support(setting.plan, candidatesFor(setting)));
  const inductive = likely && sifter.inductivePart(likely);
  const least = inductive && sifter.leastPart(inductive);
  return least?.lines.length ? inductionWith(least, groundwork) : undefined;
}

function withExactData(
  { setting, failure, sequence }: Induction,
  groundwork: Groundwork,
): Induction | undefined {
  const { move } = failure!.step;
  const hasLackedData = move !== 'outside' && move?.abi && takesNestedArray(move.abi);
  if (!hasLackedData || sequence().counterexample) return undefined;
  const exact = { ...inductiveSetting(setting.plan, groundwork), forgetsData: false };
  return new Induction(exact, groundwork, groundwork.settings);
}

/** For an invariant that is broken while the contract calls itself, and mended before it returns. */
function unrolled({ setting, sequence }: Induction, groundwork: Groundwork): Induction | undefined {
  if (!setting.ownCalls?.skipped || sequence().counterexample) return undefined;
  const settings = budgeted(groundwork.settings, SHARE_FOR_UNROLLING);
  return new Induction({ ...setting, ownCalls: undefined }, groundwork, settings);
}

/** The first way that proves it, or else the plain one. */
export function induct(plan: InvariantPlan, groundwork: Groundwork): Induction {
  const { settings } = groundwork;
  const plain = new Induction(inductiveSetting(plan, groundwork), groundwork, settings);
  if (!plain.failure?.step.move) return plain;
  for (const retry of [supported, withExactData, unrolled]) {
    const other = settings.budget.isSpent ? undefined : retry(plain, groundwork);
    if (other && !other.failure) return other;
  }
  return plain;
}
