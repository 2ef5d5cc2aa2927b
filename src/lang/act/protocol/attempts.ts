// The tries at one claim, the cheapest first, and the search for a run that breaks it.
import { CALLING_BACK, PLAIN_CALLEES } from '../../../kernel/proof/callees.ts';
import {
  type Claim,
  type Clock,
  type Counterexample,
  DEFAULT_LOOP_BOUND,
  explore,
  logicOf,
  type Outcome,
  type ProofSettings,
  prove,
  UNEXPLORED,
} from '../../../kernel/proof/index.ts';
import { CoarseRules, TooCoarse } from './coarse.ts';
import { Doubt } from './goals.ts';
import type { Setting } from './state.ts';

/** A replayed run that breaks a claim made for refuting, with the first kind of unknown code that gives one. */
export function counterexampleTo(
  claim: Claim,
  settings: ProofSettings,
  callees = [PLAIN_CALLEES, CALLING_BACK],
): Counterexample | undefined {
  const { observer, loopBound = DEFAULT_LOOP_BOUND } = settings;
  const options = { logic: logicOf(settings), observer, loopBound, usesShortcuts: true };
  for (const narrowing of callees) {
    const findings = explore(claim, { ...options, narrowing });
    if (findings.counterexample) observer?.concluded(findings);
    if (findings.counterexample || !findings.metUnknownCode) return findings.counterexample;
  }
  return undefined;
}

/** Tries with products and quotients left open, and only then in full. */
function proveCoarselyFirst<S extends Setting>(claimOf: (setting: S) => Claim, setting: S, left: Clock): Outcome {
  const coarse = new CoarseRules();
  try {
    const outcome = prove(claimOf({ ...setting, coarse }), left());
    // A goal is left open with nothing forgotten, so a second try would fare no better.
    if (outcome.verdict === 'proved' || outcome.verdict === 'refuted' || outcome.open?.[0].goal !== undefined || !coarse.areUsed)
      return outcome;
  } catch (error) {
    if (!(error instanceof TooCoarse)) throw error;
  }
  return prove(claimOf(setting), left());
}

/** The laws of sums can take up all the time on a goal that is false, so `refute` has its turn before they are used. */
export function attempt<S extends Setting>(
  claimOf: (setting: S) => Claim,
  setting: S,
  left: Clock,
  refute: () => Counterexample | undefined,
): Outcome {
  try {
    return proveCoarselyFirst(claimOf, { ...setting, doubts: true }, left);
  } catch (error) {
    if (!(error instanceof Doubt)) throw error;
  }
  const counterexample = refute();
  if (!counterexample) return proveCoarselyFirst(claimOf, setting, left);
  return { verdict: 'refuted', counterexample, ...UNEXPLORED, paths: 1 };
}
