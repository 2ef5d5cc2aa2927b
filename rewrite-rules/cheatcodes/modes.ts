// Settings of forge that change the EVM itself. Where kact does not follow one, a path that could tell is left open.
import { type Call, canPay, extend, type Machine, type Semantics, Stuck } from '../../src/kernel/evm/index.ts';
import { add, and, type Bool, eq, lt, mul, ne } from '../../src/kernel/term/index.ts';
import type { TestRules } from '../../src/spec/test.ts';
import { type EffectChange, withEffects } from '../evm/row.ts';
import { mockFor } from './calls.ts';
import { accountAt, depthOf } from './cheat.ts';
import { isAside } from './dispatch.ts';
import { CONSOLE, stateOf } from './state.ts';

const NO_LIMIT = 1n << 64n;

function unfollowed(key: string, matters: (machine: Machine) => Bool = () => true): EffectChange {
  return (effect) => (operands, machine) => {
    if (machine.path.decide(matters(machine))) throw new Stuck(`the outcome depends on \`${key}\` in foundry.toml, which is not supported`);
    return effect(operands, machine);
  };
}

/** A call that is a transaction counts for its sender's nonce. */
const countingNonce: EffectChange = (effect) => (operands, machine) => {
  const sending = effect(operands, machine);
  const { world, next } = sending;
  if (!world || depthOf(machine) > 0n) return sending;
  const call = next as Call;
  const { caller } = call;
  if (isAside(call, machine) && !machine.path.decide(eq(call.address, CONSOLE))) return sending;
  const isPlain = and(canPay(world, caller, call.value, machine.path), eq(call.address, call.codeAddress), ne(call.address, CONSOLE));
  if (!machine.path.decide(isPlain) || mockFor(call, stateOf(machine), machine.path)) {
    throw new Stuck('under `isolate` in foundry.toml, a call that is mocked, cannot pay or goes to the console is not supported');
  }
  return { ...sending, world: { ...world, nonces: world.nonces.write(caller, add(world.nonces.read(caller, machine.path), 1n), machine.path) } };
};

/** Each transaction finds slots and accounts cold, so a fixed amount of gas does not go as far. */
const givingAllGas: EffectChange = (effect) => (operands, machine) => {
  const { frame, world, path } = machine;
  const sending = effect(operands, machine);
  if (sending.next?.kind !== 'call' || typeof sending.next.gas === 'string') return sending;
  const isFixed = frame!.gasLeft === undefined || lt(mul(2n, operands[0]), frame!.gasLeft);
  if (path.decide(isFixed) && !accountAt(world, sending.next.codeAddress, path).code.isEmpty) {
    throw new Stuck('under `isolate` in foundry.toml, a call with a fixed amount of gas is not supported');
  }
  return sending;
};

const ISOLATION: Readonly<Record<string, EffectChange>> = {
  CALL: (effect) => givingAllGas(countingNonce(effect)), CALLCODE: givingAllGas, DELEGATECALL: givingAllGas, STATICCALL: givingAllGas,
  TSTORE: unfollowed('isolate'),
  SELFDESTRUCT: unfollowed('isolate'),
  BASEFEE: unfollowed('isolate', (machine) => depthOf(machine) > 0n && ne(machine.environment.baseFee, 0n)),
  GASPRICE: unfollowed('isolate', (machine) => depthOf(machine) > 0n && ne(machine.environment.gasPrice, 0n)),
};

export function withModes(base: Semantics, { isolatesCalls, createsThroughFactory, obstacle, maxCodeSize }: TestRules): Semantics {
  const changed = withEffects(base, {
    ...(isolatesCalls && ISOLATION),
    ...(createsThroughFactory && { CREATE2: unfollowed('always_use_create_2_factory') }),
  });
  const refuse = (): never => {
    throw new Stuck(obstacle);
  };
  const limit = maxCodeSize === undefined ? undefined : BigInt(maxCodeSize);
  return {
    ...extend(changed, { create: obstacle === undefined ? [] : [{ name: 'create.unsupported', effect: refuse }] }),
    fork: { ...base.fork, maxCodeSize: limit ?? NO_LIMIT, maxInitCodeSize: limit && base.fork.maxInitCodeSize && 2n * limit },
  };
}
