// From a behaviour's claim to its verdict, with the proved behaviours that it calls as rules.
import {
  conjunction,
  isProved,
  type Outcome,
  type ProofSettings,
  Restart,
} from '../kernel/proof/index.ts';
import { appliedClaims } from '../lower/behaviour/applied-claim.ts';
import { behaviourClaim, type Ties } from '../lower/behaviour/behaviour-claim.ts';
import type { ProvedAct } from '../lower/behaviour/call-site.ts';
import { hasManyEncodings } from '../lower/behaviour/calldata.ts';
import type { Deed } from '../lower/behaviour/footprint.ts';
import type { LinkedBehaviour } from '../lower/behaviour/linked.ts';
import { type Offer, prove, pursue } from '../search/index.ts';
import { CANONICAL_CALLDATA } from '../spec/behaviour.ts';
import type { Context } from '../spec/context.ts';

export interface BehaviourOutcome extends Outcome {
  /** What the proved code does beyond what its act says, if anything. */
  readonly footprint?: readonly Deed[];
}

/** A behaviour that another goal may apply. It has a rule if it is proved. */
export interface Precedent {
  readonly outcome: Outcome;
  readonly act?: ProvedAct;
}

export function precedentOf(
  behaviour: LinkedBehaviour | undefined,
  outcome: BehaviourOutcome,
): Precedent {
  if (!behaviour || !isProved(outcome)) return { outcome };
  const act = {
    name: behaviour.name,
    behaviour,
    assumptions: outcome.restsOn,
    footprint: new Set(outcome.footprint),
  };
  return { outcome, act };
}

/**
 * What fails on some instance of all encodings may fail on a real one, which only a search among
 * those can show.
 */
function onAnyEncoding(
  behaviour: LinkedBehaviour,
  context: Context,
  ties: Ties,
  settings: ProofSettings,
): Outcome {
  const sampled: Offer = (own, soFar) => {
    const outcome = soFar.outcome!;
    if (!hasManyEncodings(behaviour)) return soFar;
    const searched = prove(
      behaviourClaim(behaviour, context, { claims: ties.claims }, 'samples'),
      own,
    );
    if (searched.verdict === 'refuted') return { outcome: searched };
    const advice = `It holds for the canonical encoding of the arguments; to speak of that alone, write \`${CANONICAL_CALLDATA}\` under \`if\``;
    return searched.open || !outcome.open
      ? soFar
      : { outcome: { ...outcome, reason: `${outcome.reason}. ${advice}` } };
  };
  const asStated: Offer = (own) => ({
    outcome: prove(behaviourClaim(behaviour, context, ties), own),
  });
  return pursue({ 'as stated': asStated, 'sampled calldata': sampled }, settings).outcome;
}

export function proveBehaviour(
  behaviour: LinkedBehaviour,
  rules: readonly Precedent[],
  context: Context,
  settings: ProofSettings,
): BehaviourOutcome {
  const proved = rules.flatMap(({ act }) => act ?? []);
  const footprint = new Set<Deed>();
  let hasAppliedItself = false;
  const note = (deed: Deed): void => {
    if (footprint.has(deed)) return;
    footprint.add(deed);
    // The circularity has been applied with a footprint that has turned out too small.
    if (hasAppliedItself) throw new Restart();
  };
  const noteCalls = (act: ProvedAct): void => {
    if (!act.behaviour.fragment || act.footprint.has('calls')) note('calls');
  };
  const self: ProvedAct = { name: behaviour.name, behaviour, footprint, assumptions: [] };
  // A stretch of code ends where it first reaches its pc, which another fragment might pass unseen.
  const end = behaviour.fragment?.end;
  const applicable = proved.filter(
    ({ behaviour: { fragment } }) => typeof end !== 'number' || !fragment || fragment.end === end,
  );
  const claims = applicable.length > 0 ? appliedClaims(applicable, context, noteCalls) : undefined;
  const circularity: Ties['circularity'] =
    typeof end === 'number'
      ? (descent) => appliedClaims([{ ...self, descent }], context, () => (hasAppliedItself = true))
      : undefined;
  const own = onAnyEncoding(behaviour, context, { note, claims, circularity }, settings);
  const premises = rules
    .filter(({ act }) => act && own.applied?.includes(act.name))
    .map(({ outcome }) => outcome);
  return {
    ...own,
    ...conjunction([own], premises, behaviour.restsOn),
    ...(isProved(own) && footprint.size > 0 && { footprint: [...footprint].sort() }),
  };
}
