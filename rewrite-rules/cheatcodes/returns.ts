// What cheatcodes make of a message that returns: pranks end, and expectations are judged.
import { Bytes, type Effect, type Machine, type Return, STATED, Stuck, type Transition } from '../../src/kernel/evm/index.ts';
import { unmetCall } from './calls.ts';
import { depthOf, type Harness, REJECTION, type Reply } from './cheat.ts';
import { failing, isAside } from './dispatch.ts';
import { afterLasting } from './lasting.ts';
import { unmetLog } from './logs.ts';
import { afterPrank, prankInForce } from './pranks.ts';
import { settled } from './refusals.ts';
import { isAwaited, isRevert, unmetRevert, withReverter } from './reverts.ts';
import { type CheatState, type ExpectedRevert, type Failure, noting, stateOf } from './state.ts';

/** What a message seems to return once it has met `expectRevert`: enough zeros for Solidity to decode. */
const DUMMY_OUTPUT = Bytes.zeros(8192n);
const DUMMY_ADDRESS = 1n;
const NOT_UNDONE = 'a call reverts after `copyStorage`, `revertToState` or a change of nonce, or after `deal` or `etch` under `isolate`, which forge does not undo as the EVM would';

/** How a return goes on. */
interface Judgement {
  readonly outcome: Return;
  readonly changes?: Partial<CheatState>;
  readonly failure?: Failure;
}

/** forge takes no ether for gas, yet pays the sender for what is left of it and the coinbase for the rest. */
function afterTransaction({ message }: Return, { lapsing, paidForGas }: CheatState, { followsForge }: Harness, { environment, path }: Machine): Reply {
  const payees = followsForge && path.simplify(environment.gasPrice) !== 0n ? [message.caller, environment.coinbase] : [];
  return { environment: lapsing && { ...environment, ...lapsing }, state: { lapsing: undefined, paidForGas: [...new Set([...paidForGas, ...payees])] } };
}

function isPassingOnInvalid({ status, output }: Return, state: CheatState, { path }: Machine): boolean | undefined {
  return status === 'invalid opcode' || (state.isPassingOnInvalid && status === 'revert' && path.simplify(output.length) === 0n);
}

function isRejection({ status, output }: Return, { hasRejected }: CheatState, { path }: Machine): boolean {
  return hasRejected === true && status === 'revert' && path.decide(output.equals(REJECTION, path));
}

function afterUnjournaled(outcome: Return, state: CheatState, machine: Machine): Partial<CheatState> {
  const { unjournaledAt } = state;
  if (unjournaledAt !== outcome.message.depth) return {};
  const isUndone = machine.frame !== undefined && outcome.status !== 'success';
  if (isUndone && !isRejection(outcome, state, machine)) throw new Stuck(NOT_UNDONE);
  return { unjournaledAt: unjournaledAt > 1n ? unjournaledAt - 1n : undefined, ...(isUndone && { hasRejectedUnjournaled: true }) };
}

/** `assumeNoRevert` speaks of neither creations nor exceptional halts. */
function byAssumption(outcome: Return, { assumesNoRevert }: CheatState, { followsForge }: Harness, { path }: Machine): Judgement {
  if (assumesNoRevert === undefined || outcome.message.kind !== 'call' || !isAwaited(assumesNoRevert, outcome)) return { outcome };
  if (!isRevert(outcome)) return { outcome, changes: { assumesNoRevert: undefined } };
  path.assume(followsForge, STATED);
  return { outcome: { ...outcome, status: 'revert', output: REJECTION }, changes: { assumesNoRevert: undefined, hasRejected: true } };
}

/** A run is left out if it ends with the revert of a broken assumption. */
function leaveOutIfRejected(outcome: Return, state: CheatState, machine: Machine): void {
  machine.path.assume(!isRejection(outcome, state, machine), STATED);
  if (state.hasRejectedUnjournaled) throw new Stuck(NOT_UNDONE);
}

function asSuccess(outcome: Return, { frame }: Machine): Return {
  const { message } = outcome;
  if (frame && message.kind === 'call') return { ...outcome, status: 'success', output: DUMMY_OUTPUT };
  if (frame) return { ...outcome, status: 'success', output: Bytes.empty, message: { ...message, address: DUMMY_ADDRESS } };
  return { ...outcome, status: 'success', output: Bytes.empty };
}

function byExpectedRevert(outcome: Return, expected: ExpectedRevert, harness: Harness, machine: Machine): Judgement {
  const { message, status } = outcome;
  const hasNoCallee = message.depth === expected.depth || (message.kind === 'create' && status === 'refused');
  if (hasNoCallee && expected.isRepeated && status !== 'success') throw new Stuck('a call that expects several reverts reverts itself, which forge may count as one');
  const isInternal = hasNoCallee && !harness.allowsInternalExpectRevert;
  const failure = isInternal ? { statement: 'a call follows vm.expectRevert' } : unmetRevert(expected, outcome, machine.path);
  const rest = expected.count > 1n && !failure ? { ...expected, count: expected.count - 1n } : undefined;
  return { outcome: asSuccess(outcome, machine), failure, changes: { expectedRevert: rest, isPassingOnInvalid: false } };
}

/**
 * Expected events are due when the next call that is not static succeeds, or in forge halts without a revert. They and expected
 * calls are due when a transaction succeeds, but for forge's deployment.
 */
function byExpectedEvents(outcome: Return, state: CheatState, { followsForge }: Harness, machine: Machine): Judgement {
  const { message, status } = outcome;
  const { frame, path } = machine;
  const isDue = frame
    ? message.kind === 'call' && message.isStatic === false && state.expectedLogs.some(({ depth }) => depth === depthOf(machine))
    : message.kind === 'call' || !followsForge;
  const isExcused = frame && followsForge ? isRevert(outcome) : status !== 'success';
  if (isExcused || !isDue) return { outcome };
  const failure = unmetLog(state) ?? (frame ? undefined : unmetCall(state, path));
  // An event is still expected after its absence has failed a call, so that catching the failure does not hide it.
  return { outcome, failure, changes: failure && frame ? {} : { expectedLogs: [] } };
}

function judged(outcome: Return, state: CheatState, harness: Harness, machine: Machine): Judgement {
  const expectedRevert = state.expectedRevert && withReverter(state.expectedRevert, outcome);
  const isDue = expectedRevert && isAwaited(expectedRevert.depth, outcome);
  const first: Judgement = isDue ? byExpectedRevert(outcome, expectedRevert, harness, machine) : { outcome };
  const second = first.failure || (isDue && machine.frame) ? first : byExpectedEvents(first.outcome, state, harness, machine);
  return { ...second, changes: { expectedRevert, ...first.changes, ...second.changes } };
}

function returned(arriving: Return, harness: Harness, machine: Machine): Effect {
  const { message } = arriving;
  if (machine.frame && message.kind === 'call' && isAside(message, machine)) return { next: settled(arriving) };
  const { outcome: returning, changes: assumed } = byAssumption(arriving, stateOf(machine), harness, machine);
  const state = { ...stateOf(machine), ...assumed };
  const { environment, state: ended } = machine.frame ? afterPrank(returning, state, harness, machine) : afterTransaction(returning, state, harness, machine);
  const { world, state: lasting } = afterLasting(arriving, state, machine);
  const upkeep = {
    hasCalled: state.hasCalled === true || message.kind === 'call',
    miscountsGas: state.miscountsGas === true || state.hasResumedGas,
    ...lasting,
    ...assumed,
    ...ended,
    ...afterUnjournaled(returning, state, machine),
    isPassingOnInvalid: isPassingOnInvalid(returning, state, machine),
  };
  const { outcome, failure, changes } = judged(returning, state, harness, machine);
  if (!machine.frame) leaveOutIfRejected(failure ? { ...outcome, output: Bytes.empty } : outcome, state, machine);
  if (failure) return { ...failing(failure, message, { ...upkeep, ...changes }, machine), environment, world };
  return { next: settled(outcome), environment, world, notes: noting(machine, { ...upkeep, ...changes }) };
}

function isWatched(outcome: Return, machine: Machine): boolean {
  const state = stateOf(machine);
  return !machine.frame || outcome.status === 'invalid opcode' || state.isPassingOnInvalid === true || prankInForce(state, machine) !== undefined
    || state.expectedRevert !== undefined || state.assumesNoRevert !== undefined || state.expectedLogs.length > 0 || state.unjournaledAt !== undefined
    || state.lasting.length > 0 || (!state.hasCalled && outcome.message.kind === 'call') || (state.hasResumedGas === true && !state.miscountsGas);
}

export function returnRule(harness: Harness): Transition<Return> {
  return {
    name: 'return.watched',
    when: (outcome, machine) => !('isSettled' in outcome) && isWatched(outcome, machine),
    effect: (outcome, machine) => returned(outcome, harness, machine),
  };
}
