// What a revert leaves of `deal` and `etch`. forge undoes payments and not deals, so a deal's gain stays, and it undoes an
// `etch` by clearing the code. When the transaction ends it saves that only if something else has touched the account.
import { Code, type Machine, type Return, Stuck, toAddress, type World } from '../../src/kernel/evm/index.ts';
import { add, any, eq, type Int, mod, POW256 } from '../../src/kernel/term/index.ts';
import type { EffectChange } from '../evm/row.ts';
import { changingAccount, type Context, isSame, type Reply } from './cheat.ts';
import { type AccountPart, type CheatState, type LastingChange, stateOf } from './state.ts';

export function noteLasting(change: AccountPart & { gain?: Int }, { state, depth, harness }: Context): Reply['state'] {
  const matters = harness.followsForge && (depth > 0n || state.doubtful.length > 0);
  return matters ? { lasting: [...state.lasting, { ...change, depth }] } : undefined;
}

function redone(world: World, { address, gain }: LastingChange, { path }: Machine): World {
  if (gain === undefined) return changingAccount(world, address, path, () => ({ code: Code.of(new Uint8Array()) }));
  // It wraps where a deal has taken away ether whose payment is now undone.
  const balance = path.simplify(mod(add(world.balances.read(address, path), gain), POW256));
  return { ...world, balances: world.balances.write(address, balance, path) };
}

function afterTransaction({ status }: Return, { lasting, doubtful }: CheatState, { path }: Machine): Partial<CheatState> {
  if (status !== 'success') return { lasting: [] };
  const isAmong = (parts: readonly AccountPart[], { address, part }: AccountPart): boolean =>
    parts.some((other) => other.part === part && isSame(other.address, address, path));
  const reverted = lasting.filter(({ isReverted }) => isReverted).map(({ address, part }) => ({ address, part }));
  return { lasting: [], doubtful: [...doubtful.filter((old) => !isAmong(lasting, old)), ...reverted] };
}

/** The machine's world is already that of the EVM after the return. */
export function afterLasting(outcome: Return, state: CheatState, machine: Machine): Reply {
  if (state.lasting.length === 0) return {};
  if (!machine.frame) return { state: afterTransaction(outcome, state, machine) };
  const [depth, hasFailed] = [outcome.message.depth as bigint, outcome.status !== 'success'];
  const inside = state.lasting.filter((change) => change.depth >= depth);
  const lasting = state.lasting.map((change) =>
    (inside.includes(change) ? { ...change, depth: depth - 1n, isReverted: change.isReverted === true || hasFailed } : change));
  return { state: { lasting }, world: hasFailed ? inside.reduce((world, change) => redone(world, change, machine), machine.world) : undefined };
}

/** A part that is in doubt may be used again once it has been set anew. */
export function requireSure(address: Int, part: AccountPart['part'], machine: Machine): void {
  const { doubtful, lasting } = stateOf(machine);
  const isAmong = (parts: readonly AccountPart[]): boolean => machine.path.decide(any(parts.map((other) => other.part === part && eq(other.address, address))));
  if (isAmong(doubtful) && !isAmong(lasting)) throw new Stuck(`an earlier transaction set the ${part} of an account in a call that reverted, which forge may not have saved`);
}

const usingCodeIn = (operand: number): EffectChange => (effect) => (operands, machine) => {
  if (stateOf(machine).doubtful.length > 0) requireSure(toAddress(operands[operand]), 'code', machine);
  return effect(operands, machine);
};

export const CODE_USES: Readonly<Record<string, EffectChange>> = {
  EXTCODESIZE: usingCodeIn(0), EXTCODECOPY: usingCodeIn(0), EXTCODEHASH: usingCodeIn(0),
  CALL: usingCodeIn(1), CALLCODE: usingCodeIn(1), DELEGATECALL: usingCodeIn(1), STATICCALL: usingCodeIn(1),
};
