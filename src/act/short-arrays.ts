import { STANDING, Store } from '../evm/index.ts';
import type { StorageField, StorageType } from '../solidity/contract.ts';
import { isValueType, slotsOf } from '../solidity/storage-layout.ts';
import { placesAt } from '../solidity/storage-lookup.ts';
import { apply, eq, HASH_GAP, implies, lt, mod, mul, WORDS } from '../term/index.ts';

function hasLengths(type: StorageType, seen: Set<StorageType>): boolean {
  if (isValueType(type) || seen.has(type)) return false;
  seen.add(type);
  if (type.kind === 'mapping') return hasLengths(type.value, seen);
  if (type.kind === 'struct') return type.members.some((member) => hasLengths(member.type, seen));
  return type.kind !== 'array' || type.length === undefined || hasLengths(type.element, seen);
}

/** A storage that holds anything, but for the standing assumption that its arrays end well before the next hash. */
export function unknownStorage(name: string, layout: readonly StorageField[] = []): Store {
  const seen = new Set<StorageType>();
  if (!layout.some(({ type }) => hasLengths(type, seen))) return Store.unknown(name);
  return Store.over((key, path) => {
    const word = apply({ name, range: WORDS }, [key]);
    for (const { type, when } of placesAt(layout, key, path)) {
      if (type.kind !== 'array' && type.kind !== 'bytes' && type.kind !== 'string') continue;
      const isShort =
        type.kind === 'array'
          ? lt(mul(word, slotsOf(type.element)), HASH_GAP / 2n)
          : implies(eq(mod(word, 2n), 1n), lt(word, HASH_GAP));
      path.learn(implies(when, isShort), STANDING.shortArrays);
    }
    return word;
  });
}
