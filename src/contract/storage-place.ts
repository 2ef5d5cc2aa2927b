// Where a variable, or a part of one, lies in storage.
import { Bytes, type Path, STANDING, type Store, Stuck, wordSource } from '../kernel/evm/index.ts';
import {
  add,
  all,
  and,
  bitField,
  type Bool,
  chop,
  div,
  eq,
  ge,
  HASH_GAP,
  inRange,
  type Int,
  isConstant,
  ite,
  keccak,
  lt,
  mod,
  mul,
  variable,
} from '../kernel/term/index.ts';
import { encode, tupleOf, unknownValue } from './abi-encoding.ts';
import type { AbiType, StorageField, StorageType } from './contract.ts';
import { isValueType, slotsOf } from './storage-layout.ts';
import { fromField, MismatchError, UINT256, type Value } from './values.ts';

/**
 * Where a value lies in storage. With `balances` at slot 1, `balances[a]` has the slot `keccak(a,
 * 1)`, the offset 0 and the mapping's value type. A member, key or index leads from one place to
 * the next.
 */
export interface Place {
  readonly slot: Int;
  /** Bytes from the low end of the slot. */
  readonly offset: Int;
  readonly type: StorageType;
  /**
   * The way there: a name, then `.member` texts and keys. An index into a dynamic array has the
   * number of elements that there is `room` for.
   */
  readonly steps: readonly (
    | string
    | { readonly key: Value; readonly type: AbiType; readonly room?: bigint }
  )[];
}

/**
 * The length that stands for a stored string whose encoding is not valid, so that any bound on the
 * length excludes it.
 */
const INVALID_LENGTH = 1n << 255n;

export const placeOf = ({ slot, offset, type, name }: StorageField): Place => ({
  slot,
  offset: BigInt(offset),
  type,
  steps: [name],
});

export const wholeSlot = (slot: Int): Place => ({
  slot,
  offset: 0n,
  type: UINT256,
  steps: ['slot ', { key: slot, type: { kind: 'fixedBytes', bits: 256 } }],
});

export function memberOf(place: Place, field: StorageField): Place {
  return {
    slot: add(place.slot, field.slot),
    offset: BigInt(field.offset),
    type: field.type,
    steps: [...place.steps, `.${field.name}`],
  };
}

export const lengthPlace = (array: Place): Place => ({
  ...array,
  type: UINT256,
  steps: [...array.steps, '.length'],
});

export function dataSlot({ slot }: Place, path: Path): Int {
  path.relyOn(STANDING.keccak);
  return keccak(32, [path.simplify(slot)]);
}

/** How many elements share a slot. */
export const elementsPerSlot = (element: StorageType): bigint =>
  isValueType(element) ? BigInt(Math.floor(256 / element.bits)) : 1n;

/** How many elements a dynamic array can have before it may reach another variable. */
export const roomFor = (element: StorageType): bigint =>
  (HASH_GAP / slotsOf(element)) * elementsPerSlot(element);

/**
 * The entry of a mapping or the element of an array. Any index has a place, whatever the array's
 * length.
 */
export function entryOf(place: Place, key: Value, path: Path): Place {
  const { type } = place;
  if (type.kind === 'mapping') {
    if (!isValueType(type.key) && !(key instanceof Bytes))
      throw new MismatchError(`this mapping's keys are of type ${type.key.kind}`);
    const data = isValueType(type.key) ? encode(type.key, key, path) : (key as Bytes);
    const word =
      type.hashesSlotFirst && !isValueType(type.key) ? Bytes.ofInt(data.hash(path)) : data;
    const parts = [word, Bytes.ofInt(place.slot)];
    const slot = Bytes.concat(...(type.hashesSlotFirst ? parts.toReversed() : parts)).hash(path);
    return { slot, offset: 0n, type: type.value, steps: [...place.steps, { key, type: type.key }] };
  }
  if (type.kind !== 'array') throw new MismatchError('only a mapping or an array has an index');
  const [index, perSlot] = [key as Int, elementsPerSlot(type.element)];
  const first = type.length === undefined ? dataSlot(place, path) : place.slot;
  return {
    slot: chop(add(first, mul(div(index, perSlot), slotsOf(type.element)))),
    offset: isValueType(type.element)
      ? mul(mod(index, perSlot), BigInt(type.element.bits / 8))
      : 0n,
    type: type.element,
    steps: [
      ...place.steps,
      { key, type: UINT256, room: type.length === undefined ? roomFor(type.element) : undefined },
    ],
  };
}

/** An index outside the room of its array leads into other variables. */
export function isInItsArray({ steps }: Place): Bool {
  return all(
    steps.map(
      (step) =>
        typeof step === 'string' ||
        step.room === undefined ||
        inRange(step.key as Int, { lo: 0n, hi: step.room - 1n }),
    ),
  );
}

/**
 * The offsets that a place may have on a path. Only an element of a packed array has more than one.
 */
export function possibleOffsets({ offset, type }: Place, path: Path): bigint[] {
  const known = path.simplify(offset);
  if (isConstant(known) || !isValueType(type)) return [known as bigint];
  return Array.from({ length: Number(elementsPerSlot(type)) }, (_, i) =>
    BigInt((i * type.bits) / 8),
  );
}

function storedBytes(place: Place, store: Store, path: Path): Bytes {
  const word = store.read(path.simplify(place.slot), path);
  const [isShort, shortLength, longLength] = [
    eq(mod(word, 2n), 0n),
    bitField(word, 1, 7),
    div(word, 2n),
  ];
  const length = ite(
    and(isShort, lt(shortLength, 32n)),
    shortLength,
    ite(and(eq(mod(word, 2n), 1n), ge(longLength, 32n)), longLength, INVALID_LENGTH),
  );
  const source = wordSource((index, reader) => {
    if (reader.holds(isShort)) return word;
    return ite(
      isShort,
      word,
      store.read(reader.simplify(chop(add(dataSlot(place, reader), index))), reader),
    );
  });
  return Bytes.window(source, 0n, length);
}

export function readPlace(place: Place, store: Store, path: Path): Value {
  const { type } = place;
  if (isValueType(type)) {
    const word = store.read(path.simplify(place.slot), path);
    const [first, ...others] = possibleOffsets(place, path);
    const at = (offset: bigint): Int => fromField(type, word, 8 * Number(offset));
    return path.simplify(
      others.reduce((value, offset) => ite(eq(place.offset, offset), at(offset), value), at(first)),
    );
  }
  if (type.kind === 'mapping') throw new MismatchError('a mapping needs a key');
  if (type.kind === 'struct') {
    const members = type.members.filter((member) => member.type.kind !== 'mapping');
    return {
      ...tupleOf(members.map((member) => readPlace(memberOf(place, member), store, path))),
      names: members.map(({ name }) => name),
    };
  }
  if (type.kind !== 'array') return storedBytes(place, store, path);
  const length = type.length ?? (readPlace(lengthPlace(place), store, path) as Int);
  return {
    kind: 'list',
    length,
    at: (index) => readPlace(entryOf(place, index, path), store, path),
  };
}

/** The places within one, with a variable for each key and index. */
export function anyPlaces(
  place: Place,
  label: string,
  path: Path,
  outer: StorageType[] = [],
): Place[] {
  const { type } = place;
  if (outer.includes(type))
    throw new Stuck(`\`${place.steps[0] as string}\` has a type that holds itself`);
  const inner = (part: Place): Place[] => anyPlaces(part, label, path, [...outer, type]);
  if (type.kind === 'struct') return type.members.flatMap((part) => inner(memberOf(place, part)));
  const name = `${label} ${outer.length} of ${describePlace(place, () => '')}`;
  if (type.kind === 'mapping') return inner(entryOf(place, unknownValue(type.key, name), path));
  if (type.kind !== 'array') return [place];
  const index = variable(name, { lo: 0n, hi: (type.length ?? roomFor(type.element)) - 1n });
  return [...(type.length === undefined ? [place] : []), ...inner(entryOf(place, index, path))];
}

export function describePlace(
  { steps }: Place,
  show: (key: Value, type: AbiType) => string,
): string {
  return steps
    .map((step, i) => {
      if (typeof step === 'string') return step;
      const key = show(step.key, step.type);
      return steps[i - 1] === 'slot ' ? key : `[${key}]`;
    })
    .join('');
}
