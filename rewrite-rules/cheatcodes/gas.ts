// A proof does not count gas at first, but knows the limit. A run on constants counts it, as forge does unless a cheatcode interferes.
import { asked, ConcretePath, type Effect, failure, type Machine, PROVED, type Return, Stuck, type Transition } from '../../src/kernel/evm/index.ts';
import { add, ge, type Int, isConstant, le } from '../../src/kernel/term/index.ts';
import { type EffectChange, price } from '../evm/row.ts';
import type { Harness } from './cheat.ts';
import { isAside } from './dispatch.ts';
import { noting, stateOf } from './state.ts';

const CALLS = ['CALL', 'CALLCODE', 'DELEGATECALL', 'STATICCALL'];
export const WRONG_GAS = 'the test reads its gas where forge does not count as the EVM does';
const UNMETERED = asked('unmetered', 'As in Halmos, hevm and Kontrol, a call runs out of gas only if it is given a fixed amount.');

function isPassedOn({ frame, semantics }: Machine): boolean {
  return CALLS.includes(semantics.opcodes[frame!.code.opcodes[frame!.pc + 1]]?.name ?? '');
}

const reading = ({ gasLimit, isolatesCalls }: Harness): EffectChange => (effect) => (operands, machine) => {
  const read = effect(operands, machine);
  if (isPassedOn(machine)) return read;
  const isCounted = operands.length > 0;
  const { miscountsGas } = stateOf(machine);
  if (!isCounted && !miscountsGas) machine.path.learn(le(read.gives!, gasLimit - price(machine, 'transaction')), PROVED.protocol);
  const isWrong = isCounted && (isolatesCalls || miscountsGas);
  if (isWrong && !(machine.path instanceof ConcretePath)) throw new Stuck(WRONG_GAS);
  return isWrong ? { ...read, notes: noting(machine, { hasReadWrongGas: true }) } : read;
};

/** A call that asks for the whole limit or more gets what is left. */
const sending = ({ gasLimit, followsForge }: Harness): EffectChange => (effect) => (operands, machine): Effect => {
  const { frame, path } = machine;
  const sent = effect(operands, machine);
  const { next } = sent;
  if (frame!.message.gas !== 'ample' || (next?.kind !== 'call' && next?.kind !== 'create')) return sent;
  if (typeof next.gas !== 'string' && !path.decide(ge(next.gas, gasLimit))) return sent;
  if (!followsForge && (next.kind === 'create' || !isAside(next, machine))) path.relyOn(UNMETERED);
  return { ...sent, next: { ...next, gas: 'ample' } };
};

function wordsInUse(frame: Machine['frame']): Int {
  return frame ? add(frame.memory.size(), wordsInUse(frame.parent)) : 0n;
}

/** forge limits the memory of all running calls together. A size that varies is noted, so that a run can be made with a large one. */
const halting = ({ memoryLimit }: Harness): EffectChange => (effect) => (operands, machine) => {
  const [usual, words] = [effect(operands, machine), wordsInUse(machine.frame)];
  if (isConstant(words)) return 32n * words > memoryLimit ? { next: failure('out of gas') } : usual;
  return { ...usual, notes: noting(machine, { memorySizes: [...stateOf(machine).memorySizes, words] }) };
};

export function gasHooks(harness: Harness): Record<string, EffectChange> {
  return {
    GAS: reading(harness),
    ...Object.fromEntries([...CALLS, 'CREATE', 'CREATE2'].map((name) => [name, sending(harness)])),
    ...(harness.followsForge && { STOP: halting(harness), RETURN: halting(harness), REVERT: halting(harness) }),
  };
}

export const miscountedGasRule: Transition<Return> = {
  name: 'return.gas-miscounted',
  when: ({ status }, machine) => status === 'out of gas' && stateOf(machine).miscountsGas === true,
  effect: () => {
    throw new Stuck('a call runs out of gas after a cheatcode has changed how gas is counted');
  },
};
