// Code that is not known may fail, return anything, and call back into any contract as often as it likes.
import { afterUnknownReads, Bytes, type Call, type Effect, type Machine, NONCES, returning, someGas, Store, type Transition, unknownAnswer, type UnknownCall, withAccounts, type World } from '../../src/kernel/evm/index.ts';
import { type Int, le, min, not, POW256 } from '../../src/kernel/term/index.ts';
import { paid, price } from './row.ts';

/** A stipend pays for no write to storage, no payment and no creation, though it may for a log or a transient write. */
function hasOnlyStipend({ gas }: Call, machine: Machine): boolean {
  return typeof gas !== 'string' && machine.path.holds(le(gas, price(machine, 'callStipend')));
}

/** Forgets the logs and transient storage as well. */
export function afterCheapWrites(world: World, label: string): World {
  const logged = { ...afterUnknownReads(world, label), logs: { last: 'unknown' as const, earlier: world.logs } };
  return withAccounts(logged, (_, index) => ({ transient: Store.unknown(`#transient${label}.${index}`) }));
}

/** Forgets all that can change. Known code stays, since an account is removed only when the transaction ends. */
export function afterUnknownWrites(world: World, label: string): World {
  const changed = { unknownCode: label, balances: Store.unknown(`#balance${label}`), nonces: Store.unknown(`#nonce${label}`, NONCES) };
  return withAccounts({ ...afterCheapWrites(world, label), ...changed }, (_, index) => ({ storage: Store.unknown(`#storage${label}.${index}`) }));
}

/** An account without code may have been given some. It keeps its position, but no address leads there any more. */
export function afterUnknownCreations(world: World, exempt: readonly number[] = []): World {
  return withAccounts(world, ({ code, isNew }, index) => (code.isEmpty && !isNew && !exempt.includes(index) ? { address: POW256 + BigInt(index) } : {}));
}

/** Returns from a call that was not run, with any amount of its gas used. */
export function answering(call: Call, succeeds: boolean, output: Bytes, world: World, machine: Machine): Effect {
  const gasUsed: Int = typeof call.gas === 'string' ? someGas(machine) : min(someGas(machine), call.gas);
  return { world, next: returning(call, succeeds ? 'success' : 'revert', output, gasUsed), opensValue: true };
}

const labelOf = (machine: Machine): string => String(machine.openValues);

function outcome(name: string, when: Transition<UnknownCall>['when'], after: (world: World, label: string) => World): Transition<UnknownCall> {
  return {
    name,
    when,
    effect: ({ call }, machine) => answering(call, true, unknownAnswer(labelOf(machine)).output, after(paid(call, machine), labelOf(machine)), machine),
  };
}

export const unknownCodeRules: readonly Transition<UnknownCall>[] = [
  {
    name: 'unknown-code.fails',
    when: (_, machine) => not(unknownAnswer(labelOf(machine)).succeeds),
    effect: ({ call }, machine) => answering(call, false, unknownAnswer(labelOf(machine)).output, machine.world, machine),
  },
  outcome('unknown-code.reads', ({ call }) => call.isStatic, afterUnknownReads),
  outcome('unknown-code.stipend', ({ call }, machine) => hasOnlyStipend(call, machine), afterCheapWrites),
  outcome('unknown-code.writes', undefined, (world, label) => afterUnknownCreations(afterUnknownWrites(world, label))),
];
