// Where forge counts gas otherwise than the EVM. kact follows a pause that ends in the frame that began it, and of all else
// only notes that its own count is off.
import { type Call, warmed } from '../../src/kernel/evm/index.ts';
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

/** Warmth counts even where gas is ample, since a later call may be given a fixed amount. */
export function withWarmth(reply: Reply, context: Context): Reply {
  if (!reply.accesses) return reply;
  const { address, slot } = reply.accesses;
  const world = warmed(reply.world ?? context.world, address);
  if (slot === undefined) return { ...reply, world };
  return { ...reply, world: changingAccount(world, address, context.path, ({ warmSlots }) => ({ warmSlots: warmSlots.set(slot, 1n) })) };
}

export const gasMeteringCheats: readonly Cheat[] = [
  cheat('pauseGasMetering()', (_, context) => pause(context)),
  cheat('resumeGasMetering()', (_, context) => resume(context)),
  cheat('resetGasMetering|infiniteGas()', () => MISCOUNTED),
  cheat('setGas(uint256 amount)', setGas),
];
