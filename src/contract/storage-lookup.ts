// From a slot back to what the layout keeps there, by the structure of its key.
import { Bytes, type Path, sameSlot, unfoldHashes } from '../kernel/evm/index.ts';
import {
  add,
  and,
  type Bool,
  div,
  inRange,
  type Int,
  isWithin,
  knownHashNear,
  linear,
  mod,
  mul,
  type Preimage,
  preimageOf,
  sub,
  wordSize,
} from '../kernel/term/index.ts';
import type { StorageField, StorageType } from './contract.ts';
import { isValueType, slotsOf } from './storage-layout.ts';
import {
  elementsPerSlot,
  entryOf,
  isInItsArray,
  memberOf,
  type Place,
  placeOf,
} from './storage-place.ts';
import { fromWord } from './values.ts';

/**
 * A slot with an index that is not known to be within bounds may lie in another variable. It is
 * this place only `when` it is.
 */
export interface FoundPlace extends Place {
  readonly when: Bool;
}

/** That the slot really is the place's. One that was hashed from a key with unused bits set is not. */
export const isAt = (place: FoundPlace, slot: Int, path: Path): Bool =>
  and(place.when, isInItsArray(place), sameSlot(path.simplify(place.slot), slot, path));

const onlyIf = (condition: Bool, places: readonly FoundPlace[]): FoundPlace[] =>
  places.map((place) => ({ ...place, when: and(condition, place.when) }));

function elementsAt(array: Place, element: StorageType, distance: Int, path: Path): FoundPlace[] {
  const [size, perSlot] = [slotsOf(element), elementsPerSlot(element)];
  const indices = Array.from({ length: Number(perSlot) }, (_, i) =>
    add(mul(div(distance, size), perSlot), BigInt(i)),
  );
  return indices.flatMap((index) =>
    within(entryOf(array, path.simplify(index), path), path.simplify(mod(distance, size)), path),
  );
}

/** The innermost places in the slot that lies `distance` slots into a place. */
function within(place: Place, distance: Int, path: Path): FoundPlace[] {
  const { type } = place;
  const [range, slots] = [path.range(distance), { lo: 0n, hi: slotsOf(type) - 1n }];
  const { constant } = linear(distance);
  const isInside = isWithin(range, slots);
  if (!isInside && (range.hi < 0n || range.lo > slots.hi || constant < 0n || constant > slots.hi))
    return [];
  if (type.kind === 'struct')
    return type.members.flatMap((member) =>
      within(memberOf(place, member), sub(distance, member.slot), path),
    );
  if (type.kind === 'array' && type.length !== undefined)
    return onlyIf(
      isInside || inRange(distance, slots),
      elementsAt(place, type.element, distance, path),
    );
  return distance === 0n || isInside ? [{ ...place, when: true }] : [];
}

const hashesSlotFirst = ({ type }: StorageField): boolean =>
  type.kind === 'mapping' && type.hashesSlotFirst === true;

/** Vyper's entries. A key that is itself hashed cannot be told. */
function underSlotAndKey(
  layout: readonly StorageField[],
  [slot, word]: readonly Int[],
  distance: Int,
  path: Path,
): FoundPlace[] {
  return placesAt(layout, path.simplify(slot), path).flatMap((parent) => {
    const { type } = parent;
    if (type.kind !== 'mapping' || !isValueType(type.key)) return [];
    const entry = entryOf(parent, path.simplify(fromWord(type.key, word)), path);
    return onlyIf(parent.when, within(entry, distance, path));
  });
}

function underHash(
  layout: readonly StorageField[],
  { size, words }: Preimage,
  distance: Int,
  path: Path,
): FoundPlace[] {
  if (size < 32) return [];
  if (layout.some(hashesSlotFirst))
    return size === 64 ? underSlotAndKey(layout, words, distance, path) : [];
  const data = Bytes.concat(...words.map((word, i) => Bytes.ofInt(word, wordSize(size, i))));
  return placesAt(layout, path.simplify(data.load(BigInt(size - 32), path)), path).flatMap(
    (parent) => {
      const { type } = parent;
      if (type.kind === 'array' && size === 32)
        return onlyIf(parent.when, elementsAt(parent, type.element, distance, path));
      if (type.kind !== 'mapping' || (isValueType(type.key) && size !== 64)) return [];
      const key = isValueType(type.key)
        ? path.simplify(fromWord(type.key, words[0]))
        : data.slice(0n, BigInt(size - 32), path);
      return onlyIf(parent.when, within(entryOf(parent, key, path), distance, path));
    },
  );
}

/**
 * The variables in a slot. A dynamic array, a string or a mapping counts for the slot that it
 * starts from.
 */
export function placesAt(layout: readonly StorageField[], slot: Int, path: Path): FoundPlace[] {
  unfoldHashes(slot);
  const { atoms, constant } = linear(slot);
  const hash = atoms.find(({ op }) => op === 'keccak');
  if (hash) return underHash(layout, preimageOf(hash), sub(slot, hash), path);
  const known = knownHashNear(constant);
  const direct = layout.flatMap((field) => within(placeOf(field), sub(slot, field.slot), path));
  return known && direct.length === 0
    ? underHash(layout, known, sub(slot, known.value), path)
    : direct;
}
