// The claims of an induction, in order. Which are needed shows only as the earlier ones are explored.
import type { Claim } from '../kernel/proof/index.ts';
import type { Moment } from '../lower/protocol/hypotheses.ts';
import {
  deploymentClaim,
  describeMove,
  type InvariantSetting,
  type Move,
  movesOf,
  ownCallClaim,
  stepClaim,
  titleOf,
} from '../lower/protocol/invariant-claims.ts';
import type { OwnCall } from '../lower/protocol/own-call-kinds.ts';
import { holdsFromAnyState, type InvariantPlan } from '../lower/protocol/plan.ts';
import type { Setting } from '../lower/protocol/state.ts';

export interface Step<S extends Setting = InvariantSetting> {
  /** As its part is named. */
  readonly title: string;
  /** As a sentence names it. */
  readonly place: string;
  /** Absent for the constructor. */
  readonly move?: Move;
  /** Set where only the contract itself can make the move. */
  readonly isOwnCall?: boolean;
  /** Set where the move is made while no other call is in progress. */
  readonly isOutermost?: boolean;
  readonly claim: (setting: S) => Claim;
}

function stepsOfOwnCall<S extends Setting>(call: OwnCall, onReentry?: () => void): Step<S>[] {
  const { account, contract } = call;
  return [...contract.abi.functions, undefined].map((abi) => {
    const move = { account, contract, abi };
    return {
      title: `${titleOf(move)}, called by itself`,
      place: `${describeMove(move)} when ${contract.name} calls it itself`,
      move,
      isOwnCall: true,
      claim: (setting) => ownCallClaim(call, abi, setting, onReentry),
    };
  });
}

/** What a rule owes for the own calls that its parts have skipped. */
export function* stepsOwed({ ownCalls }: Setting): Generator<Step<Setting>> {
  for (const call of ownCalls?.owed() ?? []) yield* stepsOfOwnCall(call);
}

/** One that only relates states says nothing between calls, and so nothing of the constructor. */
const isOnlyRelation = ({ holds }: InvariantPlan): boolean => holds.length === 0;

/** Each must be explored before the next is asked for. */
export function* stepsOf({ plan, assumed, ownCalls }: InvariantSetting): Generator<Step> {
  // A relation is also assumed of calls that no outermost call leads to.
  let isReentered = isOnlyRelation(plan) || holdsFromAnyState(plan);
  const onReentry = (): void => void (isReentered = true);
  const stepsAt = (moment: Moment): Step[] =>
    movesOf(plan).map((move) => ({
      title: titleOf(move) + (moment === 'during calls' ? ', re-entering' : ''),
      place: describeMove(move) + (moment === 'during calls' ? ' when it re-enters' : ''),
      move,
      isOutermost: moment === 'between calls',
      claim: (setting) => stepClaim(move, moment, setting, onReentry),
    }));
  const covered = new Set<OwnCall>();
  function* stepsOfOwnCalls(): Generator<Step> {
    for (const call of ownCalls?.owed() ?? []) {
      if (!covered.has(call)) yield* stepsOfOwnCall(call, onReentry);
      covered.add(call);
    }
  }
  if (!isOnlyRelation(plan)) {
    const claim: Step['claim'] = (setting) => deploymentClaim(setting, onReentry);
    yield { title: 'constructor', place: 'the constructor', claim };
    yield* stepsAt('between calls');
    yield* stepsOfOwnCalls();
  }
  // Where every invariant is the same during calls as between them, a call that re-enters is a step
  // like any other.
  if (!isReentered || !assumed.some(({ duringCalls }) => duringCalls)) return;
  yield* stepsAt('during calls');
  yield* stepsOfOwnCalls();
}
