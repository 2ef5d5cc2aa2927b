// An invariant as claims: it holds after the constructor, and each kind of step keeps it.
import { sameBytes } from '../../base/bytes.ts';
import type { AbiFunction, Contract } from '../../contract/contract.ts';
import { endTransaction, NONCES, PROVED, Store, Stuck } from '../../kernel/evm/index.ts';
import type { Claim, ClaimPath, Stage } from '../../kernel/proof/index.ts';
import { flag, ge, not, sub } from '../../kernel/term/index.ts';
import { SELF } from '../../spec/expression.ts';
import { claimStem } from '../../spec/goal.ts';
import { anyRequest, isAnyParty, refuseDestruction, send } from './calls.ts';
import { assumeOfCall, assumeStanding, insistOn, standingConditions } from './conditions.ts';
import { type Deployed, deploying } from './deployment.ts';
import { requireOthersKept } from './destruction.ts';
import { withUnknownGhosts } from './ghost-values.ts';
import { witness } from './goals.ts';
import {
  assumeInvariants,
  linesAt,
  type Moment,
  requireLines,
  requireOfCreated,
} from './hypotheses.ts';
import type { OwnCall } from './own-call-kinds.ts';
import { assumeAroundOwnCall, requireAroundOwnCall } from './own-calls.ts';
import type { InvariantPlan, Plan } from './plan.ts';
import type { Reentry } from './semantics.ts';
import {
  afterAnything,
  anyState,
  contractParties,
  type ContractParty,
  laterBlock,
  partyNamed,
  seekingWitness,
  type Setting,
  type State,
} from './state.ts';
import { presentation, tellGift, tellStart, tellWait } from './story.ts';

export interface InvariantSetting extends Setting {
  readonly plan: InvariantPlan;
}

/**
 * A call of one function of an account, a call that selects none, or whatever happens while no
 * contract under proof runs.
 */
export type Move =
  | { readonly account: string; readonly contract: Contract; readonly abi?: AbiFunction }
  | 'outside';

export function movesOf({ contract, accounts }: Plan): Move[] {
  const holders = [
    { account: SELF, contract },
    ...accounts.flatMap(({ name, contracts }) =>
      contracts.map((held) => ({ account: name, contract: held })),
    ),
  ];
  return [
    'outside',
    ...holders.flatMap((holder) => [
      ...holder.contract.abi.functions.map((abi) => ({ ...holder, abi })),
      holder,
    ]),
  ];
}

/** As far as the ABI tells, which is enough for a search. */
export function mayWrite(move: Move): boolean {
  if (move === 'outside') return true;
  const { abi, contract } = move;
  return abi
    ? abi.mutability !== 'view' && abi.mutability !== 'pure'
    : contract.abi.hasFallback || contract.abi.hasReceive || contract.abi.functions.length === 0;
}

export const titleOf = (move: Move): string =>
  move === 'outside'
    ? move
    : `${move.account === SELF ? '' : `${move.account}.`}${move.abi?.signature ?? 'fallback'}`;

export function describeMove(move: Move): string {
  if (move === 'outside') return 'time passing or ether arriving';
  const owner = move.account === SELF ? '' : `${move.account}.`;
  return move.abi
    ? `\`${owner}${move.abi.signature}\``
    : `a call that selects no function${owner && ` of ${move.account}`}`;
}

const WHERE_IT_CALLS = 'where unknown code is called, which may call back';

/** `onReentry` hears if the contract may be called during a call of its deployer. */
export function deploymentClaim(whole: InvariantSetting, onReentry = (): void => {}): Claim {
  // The contract may come into being in any call of its deployer, so that is run as it is.
  const setting = { ...whole, ownCalls: undefined, forgetsData: false };
  const { plan } = setting;
  const deployed: Deployed = {
    onReentry,
    leaves(state, path) {
      requireOnLeaving(plan, state, setting, path);
    },
    done(state, moment, path) {
      if (moment === 'between calls') witness(setting, path);
      requireLines(linesAt(moment, plan, false), 'after the constructor', state, setting, path);
      if (setting.purpose === 'proving') requireOfCreated(state, setting, path);
      return undefined;
    },
  };
  return {
    ...presentation(setting),
    title: 'constructor',
    vacuity: 'no deployment succeeds and meets its conditions',
    forWitness: () => deploymentClaim(seekingWitness(setting)),
    start: (path) => deploying(setting, false, path, deployed),
  };
}

/**
 * Any balance or nonce may change and new code may appear, but a contract's balance only goes up
 * and its nonce stays. That can happen within a transaction. Between calls, the transaction may
 * also end and time pass.
 */
function afterOutside(moment: Moment, state: State, setting: Setting, path: ClaimPath): State {
  const ends = moment === 'between calls' && path.decide(flag('#the transaction ends'));
  const world = ends ? endTransaction(state.world) : state.world;
  const balances = Store.unknown('#balance later');
  let nonces = Store.unknown('#nonce later', NONCES);
  for (const party of contractParties(state)) {
    const gift = sub(balances.read(party.address, path), world.balances.read(party.address, path));
    path.assume(ge(gift, 0n), PROVED.protocol);
    tellGift(gift, party, path);
    nonces = nonces.set(party.address, world.nonces.read(party.address, path));
  }
  const environment = ends
    ? laterBlock(state.environment, 'later', setting, path)
    : state.environment;
  tellWait(state, { ...state, environment }, path);
  const isParty = (index: number): boolean => state.parties.some((party) => party.index === index);
  const accounts = world.accounts.map((account, index) =>
    isParty(index) ? account : { ...account, storage: Store.unknown(`#storage later.${index}`) },
  );
  return {
    ...state,
    environment,
    world: { ...world, accounts, balances, nonces, unknownCode: ' later' },
  };
}

/**
 * A contract that has destroyed itself in its first transaction stays empty, and ether is all that
 * can reach it.
 */
function requireOfRemains(state: State, setting: InvariantSetting, path: ClaimPath): void {
  const [self, ...others] = contractParties(state);
  const { isDestroyed, isNew } = state.world.accounts[self.index];
  if (!isDestroyed || !isNew || others.length > 0) return refuseDestruction(state);
  // Later calls of that transaction still run its code, and so may update its ghosts.
  const world = withUnknownGhosts(endTransaction(state.world), self.index, 'its destruction');
  const remains = afterOutside('between calls', { ...state, world }, setting, path);
  assumeStanding(remains, setting, path);
  requireLines(
    setting.plan.holds,
    'once the transaction that created the contract has destroyed it',
    remains,
    setting,
    path,
  );
}

/**
 * An account that a call creates has not been held to the invariant, so none may be one that the
 * invariant speaks of.
 */
function refuseNewAccounts(before: State, after: State, { plan, context }: Setting): void {
  for (const { code } of after.world.accounts
    .slice(before.world.accounts.length)
    .filter(({ isNew }) => isNew)) {
    const origin = context.sources.originOf(code)?.contract;
    const account = plan.accounts.find(({ contracts }) =>
      contracts.some(({ runtime }) => origin && sameBytes(runtime.bytes, origin.runtime.bytes)),
    );
    if (account) throw new Stuck(`the call creates an account that \`${account.name}\` may be`);
  }
}

/**
 * From any state that meets the invariants at the moment, the move leads to one that meets this
 * one. So that it can be assumed when unknown code returns, it is required where that code is
 * called. `onReentry` hears of such a call.
 */
export function stepClaim(
  move: Move,
  moment: Moment,
  setting: InvariantSetting,
  onReentry = (): void => {},
): Claim {
  const { plan } = setting;
  const reentry: Reentry = {
    leave(state, path) {
      onReentry();
      requireOnLeaving(plan, state, setting, path);
    },
    resume(before, after, path) {
      assumeInvariants('during calls', after, setting, path, before);
      return after;
    },
  };
  const start = (path: ClaimPath): Stage | undefined => {
    const state = anyState(setting, path);
    // Calls that re-enter come one after another, so each must keep what holds since unknown code
    // was called.
    const called =
      moment === 'during calls' && plan.duringCalls
        ? afterAnything(state, ' when called', setting)
        : undefined;
    tellStart(state, setting, path);
    assumeStanding(state, setting, path);
    assumeInvariants(moment, state, setting, path);
    if (called) assumeInvariants(moment, state, { ...setting, assumed: [plan] }, path, called);
    const conclude = (end: State, later: ClaimPath): undefined => {
      assumeStanding(end, setting, later);
      requireLines(
        linesAt(moment, plan, true),
        moment === 'between calls' ? 'afterwards' : 'after a call that re-enters',
        end,
        setting,
        later,
        called,
      );
      requireOfRemains(end, setting, later);
      refuseNewAccounts(state, end, setting);
      return undefined;
    };
    if (move === 'outside') {
      if (setting.purpose === 'proving') requireOthersKept(state, setting, path);
      return conclude(afterOutside(moment, state, setting, path), path);
    }
    const party = partyNamed(state, move.account) as ContractParty;
    if (party.contract !== move.contract) return undefined;
    const request = anyRequest({ party, abi: move.abi }, 'the call', setting, path);
    // What a declared contract sends is a part of one of its own steps.
    path.assume(not(isAnyParty(request.sender, state)), PROVED.case);
    assumeOfCall(request, state, setting, path);
    return send(
      request,
      state,
      { setting, reentry, interest: 'changes' },
      path,
      ({ state: end }, later) => conclude(end, later),
    );
  };
  return {
    ...presentation(setting),
    title: titleOf(move) + (moment === 'during calls' ? ', re-entering' : ''),
    start,
  };
}

/**
 * A function keeps the invariants when its contract calls it, as those who have skipped the call
 * assume. A call that it makes to itself in turn is deeper, and is skipped too.
 */
export function ownCallClaim(
  { account, contract, sender, hasValue, assumed }: OwnCall,
  abi: AbiFunction | undefined,
  whole: Setting,
  onReentry = (): void => {},
): Claim {
  const setting = { ...whole, assumed };
  const { plan } = setting;
  const reentry: Reentry = {
    leave(state, path) {
      onReentry();
      if (plan.kind === 'invariant') return requireOnLeaving(plan, state, setting, path);
      insistOn(standingConditions(state, setting, path), WHERE_IT_CALLS, setting, path);
    },
    resume(before, after, path) {
      assumeAroundOwnCall(after, before, setting, path);
      return after;
    },
  };
  const start = (path: ClaimPath): Stage | undefined => {
    const state = anyState(setting, path);
    const party = partyNamed(state, account) as ContractParty;
    if (party.contract !== contract) return undefined;
    tellStart(state, setting, path);
    assumeAroundOwnCall(state, state, setting, path);
    const any = anyRequest({ party, abi }, 'the call', setting, path);
    if (!sender) path.assume(not(isAnyParty(any.sender, state)), PROVED.case);
    const request = {
      ...any,
      sender: sender ? partyNamed(state, sender)!.address : any.sender,
      value: hasValue ? any.value : 0n,
      isPaid: true,
    };
    const sending = { setting, reentry, interest: 'changes' } as const;
    return send(request, state, sending, path, ({ state: end }, later) => {
      requireAroundOwnCall(`after ${contract.name} has called itself`, end, state, setting, later);
      refuseDestruction(end);
      refuseNewAccounts(state, end, setting);
      return undefined;
    });
  };
  const title = `${titleOf({ account, contract, abi })}, called by itself`;
  return { ...presentation(setting), title, start };
}

export function claimNamesOf(plan: Plan): string[] {
  const stem = claimStem(plan);
  return plan.kind === 'rule'
    ? [stem]
    : ['constructor', ...new Set(movesOf(plan).map(titleOf))].map((name) => `${stem}_${name}`);
}

/** Where control leaves the contract, the lines that a call back will rely on must hold. */
function requireOnLeaving(
  plan: InvariantPlan,
  state: State,
  setting: Setting,
  path: ClaimPath,
): void {
  assumeStanding(state, setting, path);
  requireLines(linesAt('during calls', plan, true), WHERE_IT_CALLS, state, setting, path, state);
}
