// The assertions of one part of a script: first within bounds, and then without those that it met.
import {
  budgeted,
  type Counterexample,
  isProved,
  type Outcome,
  type ProofSettings,
} from '../kernel/proof/index.ts';
import type { ScriptSetting } from '../lower/script/interventions.ts';
import { limitReason } from '../lower/script/loop-limit.ts';
import { scriptClaim } from '../lower/script/script-claim.ts';
import { LENGTH_BOUND } from '../lower/side-goals/short-arrays.ts';
import { counterexampleTo } from '../search/index.ts';
import { attempt } from './attempts.ts';

/** The part of the time limit for an attempt without a bound, and for a search. */
export const SHARE = 1 / 12;

export const holds = (outcome: Outcome): boolean =>
  isProved(outcome) || outcome.isBoundAsked === true;

function proveAsSet(setting: ScriptSetting, settings: ProofSettings): Outcome {
  const { loopLimit } = setting;
  const isAsAsked = ({ verdict, open = [] }: Outcome): boolean =>
    verdict === 'bounded' &&
    loopLimit !== undefined &&
    open.every(({ reason }) => reason.startsWith(limitReason(loopLimit)));
  const refute = (): Counterexample | undefined =>
    counterexampleTo(scriptClaim({ ...setting, purpose: 'refuting' }), budgeted(settings, SHARE));
  const isEnough = (outcome: Outcome): boolean => isProved(outcome) || isAsAsked(outcome);
  const outcome = attempt(scriptClaim, setting, settings, refute, isEnough);
  return isAsAsked(outcome) ? { ...outcome, isBoundAsked: true } : outcome;
}

/** A state with a longer array may be out of reach, but unless that is proved it is only a bound. */
function proveForAllLengths(setting: ScriptSetting, settings: ProofSettings): Outcome {
  const short = proveAsSet({ ...setting, mayBoundLengths: true }, settings);
  if (!holds(short) || short.restsOn.every(({ tag }) => tag !== LENGTH_BOUND.tag)) return short;
  const whole = proveAsSet(setting, budgeted(settings, SHARE));
  if (holds(whole)) return whole;
  const reason = `it holds where each array in storage takes fewer than 2^63 slots; beyond that, ${whole.reason}`;
  return { ...short, verdict: 'bounded', isBoundAsked: undefined, reason, open: undefined };
}

export function proveAssertions(setting: ScriptSetting, settings: ProofSettings): Outcome {
  const limited = proveForAllLengths(setting, settings);
  if (!limited.isBoundAsked) return limited;
  const unlimited = proveForAllLengths(
    { ...setting, loopLimit: undefined },
    budgeted(settings, SHARE),
  );
  if (isProved(unlimited)) return unlimited;
  return unlimited.verdict === 'refuted'
    ? {
        ...limited,
        reason: `${limited.reason}; more rounds break it`,
        step: unlimited.counterexample,
      }
    : limited;
}
