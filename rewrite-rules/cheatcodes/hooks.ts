// Where cheatcodes that were called earlier change the EVM's own rules.
import {
  Bytes, type Call, canPay, createdAddress, type Effect, type Machine, type Opcode, type Operands, type Return, type RuleRow, saltedAddress,
  type Semantics, Stuck, type Transition,
} from '../../src/evm/index.ts';
import { ADDRESS, UINT256 } from '../../src/solidity/values.ts';
import { and, any, eq, isConstant, or } from '../../src/term/index.ts';
import { isPrecompile, precompileAddresses } from '../evm/precompiles.ts';
import { paid, returning } from '../evm/row.ts';
import { counting, isAllowed, mockFor, redirection, unmetCall } from './calls.ts';
import type { Harness } from './cheat.ts';
import { callsCheatcode, failing, failingRun, settled } from './dispatch.ts';
import { afterLog, unmetLog } from './logs.ts';
import { afterPrank, hasPrank, pranked } from './pranks.ts';
import { unmetRevert } from './reverts.ts';
import { type CheatState, CONSOLE, noting, stateOf } from './state.ts';

/** What a call that reverted as expected seems to return: enough zeros for Solidity to decode. */
const DUMMY_OUTPUT = Bytes.zeros(8192n);
const DUMMY_ADDRESS = 1n;

type Hook = (effect: Effect, operands: Operands, machine: Machine, state: CheatState) => Effect;

/** Calls to the cheatcodes and to the console are not the "next call" of a prank or an expectation. */
const isAside = (call: Call, machine: Machine): boolean => machine.path.decide(or(callsCheatcode(call, machine), eq(call.codeAddress, CONSOLE)));

const sendingCall = (isDelegated: boolean): Hook => (effect, _, machine, state) => {
  const { path } = machine;
  const sent = effect.next as Call;
  const isWatched = hasPrank(state, machine) || state.expectedCalls.length + state.redirections.length > 0 || state.allowedCalls;
  if (!isWatched || isAside(sent, machine)) return effect;
  const call = { ...sent, codeAddress: redirection(sent, state, path) ?? sent.codeAddress };
  if (!path.decide(isAllowed(call, state, path))) {
    const values = [{ name: 'callee', type: ADDRESS, value: call.address }, { name: 'data', type: { kind: 'bytes' as const }, value: call.data }];
    return failingRun({ statement: 'only allowed calls are made', values }, machine);
  }
  const prank = pranked(call, isDelegated, state, machine);
  return {
    ...effect,
    next: { ...call, caller: prank?.caller ?? call.caller, address: prank?.address ?? call.address },
    environment: prank?.environment,
    notes: noting(machine, { ...prank?.state, expectedCalls: counting(call, state, path) }),
  };
};

const sendingCreation = (isSalted: boolean): Hook => (effect, operands, machine, state) => {
  const { path, world } = machine;
  const prank = effect.next?.kind === 'create' && pranked(effect.next, false, state, machine);
  if (!prank || effect.next?.kind !== 'create') return effect;
  const { caller, environment } = prank;
  const address = isSalted ? saltedAddress(caller, operands[3], effect.next.initCode, path) : createdAddress(caller, world.nonces.read(caller, path));
  return { ...effect, next: { ...effect.next, caller, address: path.simplify(address) }, environment, notes: noting(machine, prank.state!) };
};

const logging: Hook = (effect, _, machine, state) => {
  const log = effect.world!.logs!.last;
  return log === 'unknown' || (state.expectedLogs.length === 0 && !state.recordedLogs) ? effect : { ...effect, notes: noting(machine, afterLog(state, log, machine.path)) };
};

const accessing = (isWrite: boolean): Hook => (effect, [slot], machine, { allowedWrites, recordsAccesses, accesses }) => {
  const { address } = machine.account;
  if (isWrite && allowedWrites && !machine.path.decide(any(allowedWrites.map((allowed) => and(eq(allowed.address, address), eq(allowed.slot, slot)))))) {
    const values = [{ name: 'account', type: ADDRESS, value: address }, { name: 'slot', type: UINT256, value: slot }];
    return failingRun({ statement: 'only allowed slots are written', values }, machine);
  }
  return recordsAccesses ? { ...effect, notes: noting(machine, { accesses: [...accesses, { address, slot, isWrite }] }) } : effect;
};

const HOOKS: Readonly<Record<string, Hook | undefined>> = {
  CALL: sendingCall(false), CALLCODE: sendingCall(false), STATICCALL: sendingCall(false), DELEGATECALL: sendingCall(true),
  CREATE: sendingCreation(false), CREATE2: sendingCreation(true),
  LOG0: logging, LOG1: logging, LOG2: logging, LOG3: logging, LOG4: logging,
  SLOAD: accessing(false), SSTORE: accessing(true),
};

/** The EVM's rows, each with its hook applied to the effect of its rules. */
export function hookedOpcodes({ opcodes }: Semantics): Opcode[] {
  return opcodes.flatMap((row) => {
    const hook = row && HOOKS[row.name];
    if (!hook) return [];
    const rules = (row as RuleRow).rules.map((rule): Transition<Operands> =>
      ({ ...rule, effect: (operands, machine) => hook(rule.effect(operands, machine), operands, machine, stateOf(machine)) }));
    return [{ ...(row as RuleRow), rules }];
  });
}

export const mockRule: Transition<Call> = {
  name: 'call.mocked',
  when: (call, machine) => stateOf(machine).mocks.length > 0 && machine.frame !== undefined && mockFor(call, stateOf(machine), machine.path) !== undefined
    && (!call.paysValue || canPay(machine.world, call.caller, call.value, machine.path)),
  effect: (call, machine) => {
    const state = stateOf(machine);
    const mock = mockFor(call, state, machine.path)!;
    const mocks = state.mocks.map((other) => (other === mock && mock.outputs.length > 1 ? { ...mock, outputs: mock.outputs.slice(1) } : other));
    const world = mock.reverts ? undefined : paid(call, machine);
    return { world, next: returning(call, mock.reverts ? 'revert' : 'success', mock.outputs[0]), notes: noting(machine, { mocks }) };
  },
};

/** Tests often call a symbolic address, and a run counts against one only if it is real, so each precompile is a case. */
export const precompileCaseRule: Transition<Call> = {
  name: 'call.precompile-by-cases',
  when: ({ codeAddress }, { semantics }) => !isConstant(codeAddress) && isPrecompile(codeAddress, semantics.fork),
  effect: (call, { semantics, path }) => {
    const addresses = precompileAddresses(semantics.fork);
    return { next: { ...call, codeAddress: addresses.slice(1).find((address) => path.decide(eq(call.codeAddress, address))) ?? addresses[0] } };
  },
};

/** Whether a return is the one that a cheatcode at that depth waits for: of the frame's next message, or of the frame itself. */
const isAwaited = (depth: unknown, { message }: Return): boolean => (message.depth as bigint) <= (depth as bigint) + 1n;

function returned(outcome: Return, { allowsInternalExpectRevert }: Harness, machine: Machine): Effect {
  const { path, frame } = machine;
  const { message, status } = outcome;
  const state = stateOf(machine);
  if (frame && message.kind === 'call' && isAside(message, machine)) return { next: settled(outcome) };
  const { environment, state: unpranked } = frame ? afterPrank(state, machine) : {};
  const hasReverted = status !== 'success';
  const isPassingOnInvalid = status === 'invalid opcode' || (state.isPassingOnInvalid && status === 'revert' && path.simplify(outcome.output.length) === 0n);
  let changes: Partial<CheatState> = { ...unpranked, isPassingOnInvalid };
  const going = (next: Return): Effect => ({ next: settled(next), environment, notes: noting(machine, changes) });

  if (state.unjournaledAt === message.depth) {
    if (frame && hasReverted) throw new Stuck('a call reverts after `deal`, `etch` or a change of nonce, which forge does not undo as the EVM would');
    changes = { ...changes, unjournaledAt: state.unjournaledAt > 1n ? state.unjournaledAt - 1n : undefined };
  }
  if (state.assumesNoRevert !== undefined && isAwaited(state.assumesNoRevert, outcome)) {
    path.assume(!hasReverted);
    changes = { ...changes, assumesNoRevert: undefined };
  }
  if (state.expectedRevert) {
    const expected = { ...state.expectedRevert, revertedBy: state.expectedRevert.revertedBy ?? (hasReverted ? message.address : undefined) };
    changes = { ...changes, expectedRevert: expected };
    if (isAwaited(expected.depth, outcome)) {
      const isInternal = message.depth === expected.depth && !allowsInternalExpectRevert;
      if (isInternal && hasReverted && !state.failuresRevert) return going(outcome);
      const failure = isInternal ? { statement: 'a call follows vm.expectRevert' } : unmetRevert(expected, outcome, path);
      const rest = expected.count > 1n && !failure ? { ...expected, count: expected.count - 1n, revertedBy: undefined } : undefined;
      changes = { ...changes, expectedRevert: rest, isPassingOnInvalid: false };
      if (failure) return { ...failing(failure, message, changes, machine), environment };
      if (!hasReverted) return going(outcome);
      if (frame) {
        const isCall = message.kind === 'call';
        return going({ ...outcome, status: 'success', output: isCall ? DUMMY_OUTPUT : Bytes.empty, message: isCall ? message : { ...message, address: DUMMY_ADDRESS } });
      }
      outcome = { ...outcome, status: 'success', output: Bytes.empty };
    }
  }
  // In a `check` or `prove` test a revert only leaves the run out, whatever was expected of it.
  const isJudged = !hasReverted || (frame !== undefined && state.failuresRevert) || outcome.status === 'success';
  const endsLogs = !frame || (message.kind === 'call' && message.isStatic === false && state.expectedLogs.some(({ depth }) => depth === frame.message.depth));
  const failure = isJudged ? ((endsLogs ? unmetLog(state) : undefined) ?? (frame ? undefined : unmetCall(state, path))) : undefined;
  // An event is still expected after its absence has failed a call, so that catching the failure does not hide it.
  changes = { ...changes, ...(endsLogs && isJudged && !(failure && frame) && { expectedLogs: [] }), ...(!frame && { expectedCalls: [] }) };
  return failure ? { ...failing(failure, message, changes, machine), environment } : going(outcome);
}

function isWatched(outcome: Return, machine: Machine): boolean {
  const state = stateOf(machine);
  return !machine.frame || outcome.status === 'invalid opcode' || state.isPassingOnInvalid === true || hasPrank(state, machine)
    || state.expectedRevert !== undefined || state.assumesNoRevert !== undefined || state.expectedLogs.length > 0 || state.unjournaledAt !== undefined;
}

export function returnRule(harness: Harness): Transition<Return> {
  return {
    name: 'return.watched',
    when: (outcome, machine) => !('isSettled' in outcome) && isWatched(outcome, machine),
    effect: (outcome, machine) => returned(outcome, harness, machine),
  };
}
