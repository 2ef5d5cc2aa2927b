// Every way in which kact tries again, in order, and the one loop that goes through them.
import type { Budget } from '../kernel/logic/smt/index.ts';
import {
  budgetOf,
  type Findings,
  isAbstracted,
  type Outcome,
  type ProofSettings,
} from '../kernel/proof/index.ts';

/** The best attempt so far. One that was broken off has no outcome. Each may say what it lacked. */
export interface Trial {
  readonly outcome?: Outcome;
  /** Those of the exploration that gave the outcome. */
  readonly findings?: Findings;
  readonly lacks?: 'precision' | 'laws of sums' | 'gas';
}

/**
 * One way to try a claim. The list says when it is due, what it may spend, and whether its attempt
 * replaces the best so far. Whoever can carry it out offers it by name. A Foundry test with a
 * `bytes` argument offers `as stated` and `short arguments`, say, and gets the second only if the
 * first ends `unknown`.
 */
interface Strategy {
  readonly name: string;
  readonly isDue: (soFar: Trial) => boolean;
  /** All that is left, if absent. */
  readonly budget?: (whole: Budget, offered: readonly string[]) => Budget;
  /** Always, if absent. */
  readonly replaces?: (attempt: Trial) => boolean;
}

const isUntried = ({ outcome, lacks }: Trial): boolean => !outcome && !lacks;
const isUnknown = ({ outcome }: Trial): boolean => outcome?.verdict === 'unknown';
const isBounded = ({ outcome }: Trial): boolean => outcome?.verdict === 'bounded';
const isRefuted = ({ outcome }: Trial): boolean => outcome?.verdict === 'refuted';
/** Whether a path was left open or stopped. */
const isUnsettled = ({ outcome }: Trial): boolean => outcome?.open !== undefined;
const isSettled = (attempt: Trial): boolean => !isUnsettled(attempt);
const hasOpenGoal = (soFar: Trial): boolean => isUnknown(soFar) && isUnsettled(soFar);
const lacksWitness = (soFar: Trial): boolean =>
  isUnknown(soFar) && isSettled(soFar) && soFar.findings!.witness === 'unknown';
const lacksLaws = ({ lacks }: Trial): boolean => lacks === 'laws of sums';

/** Whether no path is left open, or else a goal is, which more time would not close. */
const isConclusive = ({ open }: Outcome): boolean => !open || open[0].goal !== undefined;

const LEAST_SAMPLING_SECONDS = 5;
const MOST_DEEPENING_SECONDS = 2;

const STRATEGIES = [
  // Ways to explore one claim, which `prove` offers.
  { name: 'every shortcut', isDue: isUntried },
  {
    name: 'nothing forgotten',
    isDue: (soFar) => isUnsettled(soFar) && isAbstracted(soFar.findings!),
  },
  {
    name: 'loops unrolled',
    isDue: (soFar) => isUnsettled(soFar) && soFar.findings!.hasInferredLoops,
    replaces: (attempt) => isSettled(attempt) || isBounded(attempt),
  },
  {
    name: 'no merging',
    isDue: (soFar) => hasOpenGoal(soFar) && soFar.findings!.hasMerged,
    replaces: isSettled,
  },
  {
    name: 'no shortcuts',
    isDue: (soFar) => isUnsettled(soFar) && soFar.findings!.hasShortcuts,
    replaces: isSettled,
  },
  {
    name: 'more rounds',
    isDue: isBounded,
    budget: (whole) => whole.share(1 / 4).atMost(MOST_DEEPENING_SECONDS),
    replaces: isSettled,
  },
  {
    name: 'particular callees',
    isDue: (soFar) => hasOpenGoal(soFar) && soFar.findings!.metUnknownCode,
  },
  { name: 'witness', isDue: lacksWitness, budget: (whole) => whole.share(1 / 2) },
  // What was forgotten may be all that let a path reach the witness, and then the claim is vacuous.
  { name: 'vacuity', isDue: (soFar) => lacksWitness(soFar) && isAbstracted(soFar.findings!) },

  // Variants of a claim, which front ends offer. The laws of sums can use up the budget on a false
  // goal, and the search for a counterexample on a true one, so each is first tried briefly.
  { name: 'products shared', isDue: isUntried, budget: (whole) => whole.share(1 / 2) },
  {
    name: 'plain callees',
    isDue: ({ lacks }) => lacks === 'precision',
    budget: (whole) => whole.share(1 / 2),
  },
  { name: 'abstracted, without laws of sums', isDue: isUntried },
  { name: 'without laws of sums', isDue: ({ lacks }) => lacks === 'precision' },
  { name: 'counterexample, briefly', isDue: lacksLaws, replaces: isRefuted },
  {
    name: 'abstracted, briefly',
    isDue: lacksLaws,
    budget: (whole) => whole.share(1 / 8),
    replaces: ({ outcome }) => outcome !== undefined && isConclusive(outcome),
  },
  { name: 'counterexample', isDue: lacksLaws, replaces: isRefuted },
  { name: 'abstracted', isDue: lacksLaws },
  {
    name: 'as stated',
    isDue: ({ outcome }) => !outcome,
    budget: (whole, offered) => (offered.includes('short arguments') ? whole.share(0.6) : whole),
  },
  { name: 'loops unmatched', isDue: isUnknown, replaces: (attempt) => !isUnknown(attempt) },
  {
    name: 'gas counted',
    isDue: (soFar) => isUnknown(soFar) && soFar.lacks === 'gas',
    replaces: (attempt) => !isUnknown(attempt),
  },
  { name: 'short arguments', isDue: isUnknown, replaces: (attempt) => !isUnknown(attempt) },
  {
    name: 'sampled calldata',
    isDue: isUnknown,
    budget: (whole) => whole.atMost(LEAST_SAMPLING_SECONDS + 2 * whole.spent),
  },
  { name: 'hinted lemmas', isDue: isUnknown, replaces: (attempt) => !isUnknown(attempt) },
] as const satisfies readonly Strategy[];

export type Offer = (settings: ProofSettings & { readonly budget: Budget }, soFar: Trial) => Trial;
export type Offers = { readonly [Name in (typeof STRATEGIES)[number]['name']]?: Offer };

/**
 * Carries out each strategy that is offered and due. The offers include `every shortcut` or
 * `as stated`, which always give an outcome.
 */
export function pursue(
  offers: Offers,
  settings: ProofSettings,
): Trial & { readonly outcome: Outcome } {
  const whole = budgetOf(settings);
  const offered = STRATEGIES.filter(({ name }) => offers[name]);
  const names = offered.map(({ name }) => name);
  let best: Trial = {};
  for (const strategy of offered) {
    const { isDue, budget, replaces }: Strategy = strategy;
    if (!isDue(best)) continue;
    if (best.outcome && whole.isSpent) break;
    const attempt = offers[strategy.name]!(
      { ...settings, budget: budget?.(whole, names) ?? whole },
      best,
    );
    if (!replaces || replaces(attempt)) best = attempt;
  }
  return { ...best, outcome: best.outcome! };
}
