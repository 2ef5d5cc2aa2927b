import { DEFAULT_TIMEOUT } from '../../base/defaults.ts';
import type { Counterexample } from '../../base/result.ts';
import type { RuleTables } from '../evm/index.ts';
import type { RewriteObserver, Rule, RuleSet } from '../logic/rewrite/index.ts';
import { Budget } from '../logic/smt/index.ts';
import type { Logic } from './knowledge.ts';
import type { ProofObserver } from './tree.ts';

export interface ProofSettings {
  readonly tables: RuleTables;
  /** Lemmas in front of the built-in rules. */
  readonly rules?: RuleSet;
  /** In seconds, for the whole result. */
  readonly timeout?: number;
  /** In seconds of work, for the whole result. */
  readonly workLimit?: number;
  /** What this part of the result may spend. Without one, the time limit starts now. */
  readonly budget?: Budget;
  readonly loopBound?: number;
  /** Set where the steps of each tree are wanted. */
  readonly observer?: ProofObserver;
  /** Hears of a step of an induction that fails, before the long search for calls that lead to it. */
  readonly onFailingStep?: (step: Counterexample) => void;
}

export const budgetOf = ({ budget, timeout = DEFAULT_TIMEOUT, workLimit }: ProofSettings): Budget =>
  budget ?? Budget.of(timeout, workLimit);

/**
 * The settings for work that draws on one budget: all that is left of theirs, or a share of that.
 */
export function budgeted(
  settings: ProofSettings,
  share?: number,
): ProofSettings & { readonly budget: Budget } {
  const whole = budgetOf(settings);
  return { ...settings, budget: share === undefined ? whole : whole.share(share) };
}

/** The lemmas that get applied are added to `used`. */
export function logicOf(settings: ProofSettings, used = new Set<Rule>()): Logic {
  const { tables, rules = tables.rewriting } = settings;
  const applied: RewriteObserver['applied'] = (rule) => {
    if (rule.lemma) used.add(rule);
  };
  return { rewriting: { rules, observer: { applied } }, budget: budgetOf(settings) };
}
