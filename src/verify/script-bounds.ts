// The assertions of one part of a script: by frames, or else within bounds, and then without
// those that it met.
import {
  budgeted,
  type Counterexample,
  isProved,
  type Outcome,
  type ProofSettings,
} from '../kernel/proof/index.ts';
import { frameOf } from '../lower/script/frames.ts';
import type { Frame, ScriptSetting } from '../lower/script/interventions.ts';
import { scriptClaim } from '../lower/script/script-claim.ts';
import { LENGTH_BOUND } from '../lower/side-goals/short-arrays.ts';
import { counterexampleTo, prove, proveAtOnce } from '../search/index.ts';
import { type Statement, statementsIn } from '../spec/protocol.ts';
import { attempt } from './attempts.ts';

/** The part of the time limit for an attempt without a bound, and for a search. */
export const SHARE = 1 / 12;
const FRAME_SHARE = 1 / 100;

export const holds = (outcome: Outcome): boolean =>
  isProved(outcome) || outcome.isBoundAsked === true;

const isBoundedInLength = ({ restsOn }: Outcome): boolean =>
  restsOn.some(({ tag }) => tag === LENGTH_BOUND.tag);

function proveAsSet(setting: ScriptSetting, settings: ProofSettings): Outcome {
  const isAsAsked = ({ verdict, open = [] }: Outcome): boolean =>
    verdict === 'bounded' && open.length > 0 && open.every(({ isAsked }) => isAsked);
  const refute = (seconds = Infinity): Counterexample | undefined =>
    counterexampleTo(scriptClaim({ ...setting, purpose: 'refuting' }), {
      ...settings,
      budget: budgeted(settings, SHARE).budget.atMost(seconds),
    });
  const isEnough = (outcome: Outcome): boolean => isProved(outcome) || isAsAsked(outcome);
  const outcome = attempt(scriptClaim, setting, settings, refute, isEnough);
  return isAsAsked(outcome) ? { ...outcome, isBoundAsked: true } : outcome;
}

/** A state with a longer array may be out of reach, but unless that is proved it is only a bound. */
function proveForAllLengths(setting: ScriptSetting, settings: ProofSettings): Outcome {
  const short = proveAsSet({ ...setting, mayBoundLengths: true }, settings);
  if (!holds(short) || !isBoundedInLength(short)) return short;
  const whole = proveAsSet(setting, budgeted(settings, SHARE));
  if (holds(whole)) return whole;
  const reason = `it holds where each array in storage takes fewer than 2^63 slots; beyond that, ${whole.reason}`;
  return { ...short, verdict: 'bounded', isBoundAsked: undefined, reason, open: undefined };
}

/** A proof that runs none of the messages that change something, if there is one. */
function proveByFrames(setting: ScriptSetting, settings: ProofSettings): Outcome | undefined {
  const sends = statementsIn(setting.plan.statements).filter((step) => step.kind === 'send');
  const frames = new Map<Statement, Frame>();
  for (const send of sends.filter(({ isView }) => !isView)) {
    const frame = frameOf(send, setting);
    if (!frame) return undefined;
    frames.set(send, frame);
  }
  if (frames.size === 0) return undefined;
  const claim = scriptClaim({ ...setting, frames, mayBoundLengths: true });
  const short = proveAtOnce(claim, budgeted(settings, FRAME_SHARE));
  if (!isProved(short)) return undefined;
  if (!isBoundedInLength(short)) return short;
  const whole = prove(scriptClaim({ ...setting, frames }), budgeted(settings, FRAME_SHARE));
  return isProved(whole) ? whole : undefined;
}

export function proveAssertions(setting: ScriptSetting, settings: ProofSettings): Outcome {
  // A rule that names its function is about what that does.
  const framed = setting.title === undefined ? undefined : proveByFrames(setting, settings);
  if (framed) return framed;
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
