// What a call finds warm. That changes only what it costs, and so what a callee with a fixed amount
// of gas can do.
import { isPrecompile } from '../../rewrite-rules/evm/precompiles.ts';
import {
  ConcretePath,
  type Environment,
  type Fork,
  Store,
  type World,
} from '../kernel/evm/index.ts';
import type { ClaimPath } from '../kernel/proof/index.ts';
import {
  apply,
  BITS,
  eq,
  indicator,
  type Int,
  ite,
  max,
  ne,
  or,
  type Symbol,
} from '../kernel/term/index.ts';

/**
 * The world with the accounts warm that a transaction starts with. A caller is running, so it is
 * warm too.
 */
export function withWarmStart(
  world: World,
  { origin, coinbase }: Environment,
  parties: readonly Int[],
  fork: Fork,
): World {
  const warm = [origin, ...parties, ...(fork.warmsCoinbase ? [coinbase] : [])];
  return {
    ...world,
    warmAccounts: Store.over((address) =>
      indicator(or(isPrecompile(address, fork), ...warm.map((other) => eq(address, other)))),
    ),
  };
}

const hex = (word: bigint): string => `0x${word.toString(16)}`;

/** Adds to the last call of a counterexample what it needs to find warm or written. */
function tellKeys(symbol: Symbol, describe: (key: string) => string, path: ClaimPath): void {
  if (!(path instanceof ConcretePath)) return;
  path.narrate(({ calls }) => {
    const keys = path.model.entries(symbol).filter(({ value }) => value !== 0n);
    if (keys.length > 0)
      (calls[calls.length - 1].warm ??= []).push(
        ...keys.map(({ args: [key] }) => describe(hex(key))),
      );
  });
}

/**
 * The world after an access list, or earlier calls of the transaction, have made any slots and
 * accounts warm.
 */
export function withAnyWarmth(world: World, label: string, path: ClaimPath): World {
  const orAny = (known: Store, name: string, describe: (key: string) => string): Store => {
    const symbol = { name: `#${name}${label}`, range: BITS };
    tellKeys(symbol, describe, path);
    return Store.over((key, reader) => max(known.read(key, reader), apply(symbol, [key])));
  };
  const accounts = world.accounts.map((account, index) => ({
    ...account,
    warmSlots: orAny(
      account.warmSlots,
      `warmSlot.${index}.`,
      (slot) => `slot ${slot} of ${hex(path.constantOf(account.address, 'an address'))}`,
    ),
  }));
  return {
    ...world,
    accounts,
    warmAccounts: orAny(world.warmAccounts, 'warmAccount', (address) => address),
  };
}

/**
 * The world after earlier calls of the transaction have written any slots, which makes the next
 * write there cheap.
 */
export function withAnyEarlierWrites(world: World, label: string, path: ClaimPath): World {
  const accounts = world.accounts.map((account, index) => {
    const isWritten = { name: `#written.${index}.${label}`, range: BITS };
    const earlier = Store.unknown(`#original.${index}.${label}`);
    tellKeys(isWritten, (slot) => `slot ${slot}, written earlier in the transaction`, path);
    const original = Store.over((key, reader) =>
      ite(
        ne(apply(isWritten, [key]), 0n),
        earlier.read(key, reader),
        account.original.read(key, reader),
      ),
    );
    return { ...account, original };
  });
  return { ...world, accounts };
}
