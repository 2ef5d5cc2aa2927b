// The variants of a claim about a protocol, which the search tries from the cheapest on.
import {
  type Claim,
  type Counterexample,
  isProved,
  type Outcome,
  type ProofSettings,
  UNEXPLORED,
} from '../kernel/proof/index.ts';
import { Abstraction, NeedsRefinement } from '../lower/protocol/abstraction.ts';
import { NeedsLawsOfSums } from '../lower/protocol/goals.ts';
import type { Setting } from '../lower/protocol/state.ts';
import { type Offer, prove, pursue } from '../search/index.ts';

const BRIEF_SEARCH_SECONDS = 1;

export function attempt<S extends Setting>(
  claimOf: (setting: S) => Claim,
  setting: S,
  settings: ProofSettings,
  refute: (seconds?: number) => Counterexample | undefined,
  isEnough: (outcome: Outcome) => boolean = isProved,
): Outcome {
  const variant =
    (changes: Pick<Setting, 'abstraction' | 'withoutLawsOfSums'>): Offer =>
    (own) => {
      try {
        const outcome = prove(claimOf({ ...setting, ...changes }), own, { searchesCallees: true });
        // A goal is left open with nothing forgotten, so a second try would fare no better.
        const isFinal =
          isEnough(outcome) ||
          outcome.verdict === 'refuted' ||
          outcome.open?.[0].goal !== undefined;
        return isFinal || !changes.abstraction?.isUsed ? { outcome } : { lacks: 'precision' };
      } catch (error) {
        if (error instanceof NeedsRefinement) return { lacks: 'precision' };
        if (error instanceof NeedsLawsOfSums) return { lacks: 'laws of sums' };
        throw error;
      }
    };
  const search =
    (seconds?: number): Offer =>
    () => {
      const counterexample = refute(seconds);
      return {
        outcome: counterexample && { verdict: 'refuted', counterexample, ...UNEXPLORED, paths: 1 },
      };
    };
  return pursue(
    {
      'abstracted, without laws of sums': variant({
        abstraction: new Abstraction(),
        withoutLawsOfSums: true,
      }),
      'without laws of sums': variant({ withoutLawsOfSums: true }),
      'counterexample, briefly': search(BRIEF_SEARCH_SECONDS),
      'abstracted, briefly': variant({ abstraction: new Abstraction() }),
      counterexample: search(),
      abstracted: variant({ abstraction: new Abstraction() }),
      'as stated': variant({}),
    },
    settings,
  ).outcome;
}
