// Where forge counts gas otherwise than the EVM. kact follows a pause that ends in the frame that began it, and of all else
// only notes that its own count is off.
import { type Call, ConcretePath, warmed } from '../../src/kernel/evm/index.ts';
import { add, type Int, sub } from '../../src/kernel/term/index.ts';
import { price } from '../evm/row.ts';
import { changingAccount, type Cheat, cheat, type Context, type Reply } from './cheat.ts';

const MISCOUNTED: Reply = { state: { miscountsGas: true, gasPause: undefined } };

function pause({ machine: { frame }, state }: Context): Reply {
  return state.miscountsGas ? {} : { state: { miscountsGas: true, gasPause: { message: frame!.message, spent: frame!.gasSpent } } };
}

/** Only the call that ends the pause is paid for. If it is the bare selector and takes no output, its price is that of a warm account. */
function resume({ machine, state: { gasPause } }: Context): Reply {
  const [frame, call] = [machine.frame!, machine.task as Call];
  const isPlain = call.data.length === 4n && call.returnArea[1] === 0n && call.value === 0n;
  if (gasPause?.message !== frame.message || !isPlain) return MISCOUNTED;
  const spends = sub(add(gasPause.spent, price(machine, 'accountAccess')), frame.gasSpent);
  return { spends, state: { miscountsGas: false, gasPause: undefined, hasResumedGas: true } };
}

/** Kontrol's. Where gas is ample it stays so. */
function setGas({ amount }: Record<string, Int>, { machine: { frame } }: Context): Reply {
  const left = frame!.gasLeft;
  return left === undefined ? MISCOUNTED : { spends: sub(left, amount) };
}

/**
 * forge warms the slot that a cheatcode reads or writes. It may warm whatever else one names or changes, so a proof that counts
 * gas cannot rely on the count after that.
 */
export function withWarmth(reply: Reply, { machine, world, path, inputs }: Context): Reply {
  if (machine.frame!.gasLeft === undefined) return reply;
  if (reply.accesses) {
    const { address, slot } = reply.accesses;
    return { ...reply, world: changingAccount(warmed(reply.world ?? world, address), address, path, ({ warmSlots }) => ({ warmSlots: warmSlots.set(slot, 1n) })) };
  }
  const mayWarm = reply.world !== undefined || inputs.some(({ type }) => type.kind === 'address');
  return mayWarm && !(path instanceof ConcretePath) ? { ...reply, state: { ...reply.state, ...MISCOUNTED.state } } : reply;
}

export const gasMeteringCheats: readonly Cheat[] = [
  cheat('pauseGasMetering()', (_, context) => pause(context)),
  cheat('resumeGasMetering()', (_, context) => resume(context)),
  cheat('resetGasMetering|infiniteGas()', () => MISCOUNTED),
  cheat('setGas(uint256 amount)', setGas),
];
