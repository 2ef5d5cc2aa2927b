// Where cheatcodes that were called earlier change the EVM's own rules, up to the start of a message.
import { ADDRESS, UINT256 } from '../../src/contract/values.ts';
import { type Call, canPay, createdAddress, type Effect, type Machine, type Operands, returning, saltedAddress, STANDING, Stuck, type Transition, warmed } from '../../src/kernel/evm/index.ts';
import { and, any, eq, type Int, isConstant, ne } from '../../src/kernel/term/index.ts';
import { isPrecompile, precompileAddresses } from '../evm/precompiles.ts';
import { type EffectChange, paid } from '../evm/row.ts';
import { isPastPrecompiles } from '../evm/system.ts';
import { drawnSlot } from './arbitrary.ts';
import { broadcasting } from './broadcasts.ts';
import { counting, isAllowed, mockFor, redirection } from './calls.ts';
import { depthOf } from './cheat.ts';
import { failingRun, isAside } from './dispatch.ts';
import { assumeApartFromKeys } from './keys.ts';
import { afterLog } from './logs.ts';
import { pranked, prankInForce } from './pranks.ts';
import { type CheatState, CONSOLE, FACTORY_DEPLOYER, noting, stateOf } from './state.ts';

type Hook = (effect: Effect, operands: Operands, machine: Machine, state: CheatState) => Effect;

const sendingCall = (opcode: string): Hook => (effect, _, machine, state) => {
  const { path } = machine;
  const sent = effect.next as Call;
  const isWatched = prankInForce(state, machine) !== undefined || state.expectedCalls.length + state.redirections.length > 0 || state.allowedCalls;
  if (!isWatched || isAside(sent, machine)) return effect;
  const call = { ...sent, codeAddress: redirection(sent, state, path) ?? sent.codeAddress };
  if (!path.decide(isAllowed(call, state, path))) {
    const values = [{ name: 'callee', type: ADDRESS, value: call.address }, { name: 'data', type: { kind: 'bytes' as const }, value: call.data }];
    return failingRun({ statement: 'only allowed calls are made', values }, machine);
  }
  const prank = pranked(call, opcode === 'DELEGATECALL', state, machine);
  const loaded = [call.codeAddress, prank?.accesses?.address ?? []].flat();
  return broadcasting({
    ...effect,
    world: loaded.reduce((world, address) => warmed(world, address), effect.world!),
    next: { ...call, caller: prank?.caller ?? call.caller, address: prank?.address ?? call.address },
    environment: prank?.environment,
    notes: noting(machine, { ...prank?.state, expectedCalls: counting(call, opcode, state, path) }),
  }, opcode, state, machine);
};

const sendingCreation = (isSalted: boolean): Hook => (effect, operands, machine, state) => {
  const { path, world } = machine;
  const prank = effect.next?.kind === 'create' && pranked(effect.next, false, state, machine);
  if (!prank || effect.next?.kind !== 'create') return effect;
  const { caller, environment } = prank;
  const address = isSalted ? saltedAddress(caller, operands[3], effect.next.initCode.hash(path), path) : createdAddress(caller, world.nonces.read(caller, path));
  const next = { ...effect.next, caller, address: path.simplify(address) };
  return { ...effect, next, world: warmed(effect.world ?? world, caller), environment, notes: noting(machine, { ...prank.state }) };
};

const logging: Hook = (effect, _, machine, state) => {
  const log = effect.world!.logs!.last;
  if (log === 'unknown' || (state.expectedLogs.length === 0 && !state.recordedLogs)) return effect;
  const { fails, state: changes } = afterLog(state, log, machine.path);
  if (fails && depthOf(machine) > 0n) throw new Stuck('an inner call expects an event without topics, which in forge fails only that call');
  return fails ? failingRun(fails, machine) : { ...effect, notes: noting(machine, changes!) };
};

const accessing = (isWrite: boolean): Hook => (effect, [slot], machine, { allowedWrites, recordsAccesses, accesses }) => {
  const { address } = machine.account;
  if (isWrite && allowedWrites && !machine.path.decide(any(allowedWrites.map((allowed) => and(eq(allowed.address, address), eq(allowed.slot, slot)))))) {
    const values = [{ name: 'account', type: ADDRESS, value: address }, { name: 'slot', type: UINT256, value: slot }];
    return failingRun({ statement: 'only allowed slots are written', values }, machine);
  }
  return recordsAccesses ? { ...effect, notes: noting(machine, { accesses: [...accesses, { address, slot, isWrite }] }) } : effect;
};

const drawing: Hook = (effect, [slot], machine, state) => {
  if (state.drawnStorages.length === 0) return effect;
  const { account, world, path } = machine;
  const drawn = drawnSlot(account.address, slot, { world, path, state });
  return drawn ? { ...effect, gives: drawn.gives[0], world: drawn.world, notes: noting({ notes: effect.notes ?? machine.notes }, drawn.state!) } : effect;
};

const after = (hook: Hook): EffectChange => (effect) => (operands, machine) => hook(effect(operands, machine), operands, machine, stateOf(machine));

/** A created address is a hash, and so none that somebody has chosen or has the key to. */
function assumeApartFromChosen(created: Int, machine: Machine): void {
  if (!isConstant(created)) machine.path.assume(and(isPastPrecompiles(created), ne(created, CONSOLE), ne(created, FACTORY_DEPLOYER)), STANDING.newAddress);
  assumeApartFromKeys(created, machine);
}

const creating = (isSalted: boolean): EffectChange => (effect) => (operands, machine) => {
  const sent = after(sendingCreation(isSalted))(effect)(operands, machine);
  if (sent.next?.kind === 'create') assumeApartFromChosen(sent.next.address, machine);
  return broadcasting(sent, isSalted ? 'CREATE2' : 'CREATE', stateOf(machine), machine);
};

export const HOOKS: Readonly<Record<string, EffectChange>> = {
  ...Object.fromEntries(['CALL', 'CALLCODE', 'STATICCALL', 'DELEGATECALL'].map((opcode) => [opcode, after(sendingCall(opcode))])),
  CREATE: creating(false), CREATE2: creating(true),
  LOG0: after(logging), LOG1: after(logging), LOG2: after(logging), LOG3: after(logging), LOG4: after(logging),
  SLOAD: (effect) => after(drawing)(after(accessing(false))(effect)), SSTORE: after(accessing(true)),
};

export const mockRule: Transition<Call> = {
  name: 'call.mocked',
  when: (call, machine) => stateOf(machine).mocks.length > 0 && machine.frame !== undefined && mockFor(call, stateOf(machine), machine.path) !== undefined
    && !isAside(call, machine) && (!call.paysValue || canPay(machine.world, call.caller, call.value, machine.path)),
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
