// Values of Solidity's types, as terms.
import { bytesToHex, bytesToUtf8 } from '../base/bytes.ts';
import { Bytes, type Path } from '../kernel/evm/index.ts';
import {
  ADDRESSES,
  all,
  and,
  bitField,
  BITS,
  type Bool,
  choose,
  chop,
  eq,
  forall,
  hasPlaceholder,
  indicator,
  type Int,
  isBool,
  isConstant,
  ite,
  mod,
  mul,
  ne,
  type Range,
  signed,
  signedRange,
  type Term,
  unsignedRange,
} from '../kernel/term/index.ts';
import type { AbiType, ValueType } from './contract.ts';

export interface List {
  readonly kind: 'list';
  readonly length: Int;
  at(index: Int): Value;
}

export interface Tuple {
  readonly kind: 'tuple';
  readonly items: readonly Value[];
  readonly names: readonly string[];
}

/** A value type is a number: signed as signed, a bool as 0 or 1, a `bytes4` as its 32 bits. */
export type Value = Term | Bytes | List | Tuple;

export const isList = (value: Value): value is List =>
  typeof value === 'object' && 'kind' in value && value.kind === 'list';
export const isTuple = (value: Value): value is Tuple =>
  typeof value === 'object' && 'kind' in value && value.kind === 'tuple';
export const isTerm = (value: Value): value is Term => typeof value !== 'object' || 'op' in value;

/** Two values, or a value and a type, that do not go together. */
export class MismatchError extends Error {}

export function kindOf(value: Value): string {
  if (isTerm(value)) return isBool(value) ? 'a condition' : 'a number';
  return value instanceof Bytes ? 'bytes' : `a ${value.kind}`;
}

export function rangeOf({ kind, bits }: ValueType): Range {
  if (kind === 'bool') return BITS;
  return kind === 'int' ? signedRange(bits) : unsignedRange(bits);
}

/** A number in the type's range as the word that the ABI has for it. */
export function toWord({ kind, bits }: ValueType, value: Int): Int {
  if (kind === 'int') return chop(value);
  const fitted = mod(value, 1n << BigInt(bits));
  return kind === 'fixedBytes' ? mul(fitted, 1n << BigInt(256 - bits)) : fitted;
}

/** The number that `bits` bits of a word hold, from bit `low` up. */
export function fromField({ kind, bits }: ValueType, word: Int, low: number): Int {
  const field = bitField(word, low, bits);
  return kind === 'int' ? signed(field, bits) : kind === 'bool' ? indicator(ne(field, 0n)) : field;
}

export const fromWord = (type: ValueType, word: Int): Int =>
  fromField(type, word, type.kind === 'fixedBytes' ? 256 - type.bits : 0);

/** A value as a number. Text is a fixed-size byte array of the given width, padded on the right. */
export function toNumber(value: Value, path: Path, bits = 256): Int {
  if (isTerm(value)) return isBool(value) ? indicator(value as Bool) : (value as Int);
  if (value instanceof Bytes && isConstant(value.length) && 8n * value.length <= bits)
    return bitField(value.load(0n, path), 256 - bits, bits);
  throw new MismatchError(`expected a number, but this is ${kindOf(value)}`);
}

/** `pick` gives the item at an index that is symbolic or out of bounds. */
export function listOf(
  items: readonly Value[],
  pick?: (index: Int, items: readonly Value[]) => Value,
): List {
  return {
    kind: 'list',
    length: BigInt(items.length),
    at: (index) => (isConstant(index) ? items[Number(index)] : undefined) ?? pick!(index, items),
  };
}

/** Splits the path by the list's length. */
export function itemsOf<T extends Value = Value>(list: List, path: Path): T[] {
  return Array.from(
    { length: Number(path.constantOf(list.length, 'the length of an array')) },
    (_, i) => list.at(BigInt(i)) as T,
  );
}

const MAX_SPLIT_LENGTH = 64n;

/** May split the path: short data is far easier to compare length by length. */
function areEqualBytes(a: Bytes, b: Bytes, path: Path): Bool {
  const short = [a, b]
    .map(({ length }) => path.simplify<Int>(length))
    .find((length) => !hasPlaceholder(length) && path.range(length).hi <= MAX_SPLIT_LENGTH);
  if (short !== undefined) path.constantOf(short, 'a length');
  return a.equals(b, path);
}

/**
 * Text of fewer than 32 bytes is a different number at each width, so it must have met its type
 * before it meets a number.
 */
export function toOperand(value: Value, path: Path): Int {
  if (value instanceof Bytes && isConstant(value.length) && value.length < 32n)
    throw new MismatchError(
      'text meets a number that has no declared width; write the number, or `#string2Word("...")` for 32 bytes',
    );
  return toNumber(value, path);
}

export function areEqual(a: Value, b: Value, path: Path): Bool {
  if (isTerm(a) || isTerm(b)) return eq(toOperand(a, path), toOperand(b, path));
  if (a instanceof Bytes && b instanceof Bytes) return areEqualBytes(a, b, path);
  if (isTuple(a) && isTuple(b) && a.items.length === b.items.length)
    return all(a.items.map((item, i) => areEqual(item, b.items[i], path)));
  if (!isList(a) || !isList(b))
    throw new MismatchError(`${kindOf(a)} cannot be compared with ${kindOf(b)}`);
  const sameLength = path.simplify(eq(a.length, b.length));
  return (
    sameLength !== false &&
    and(
      sameLength,
      forall(path.simplify(isConstant(b.length) ? b.length : a.length), (i) =>
        areEqual(a.at(i), b.at(i), path),
      ),
    )
  );
}

/** As `areEqual`, for K, where text that meets a number is a whole word. */
export const areEqualAsWords = (a: Value, b: Value, path: Path): Bool =>
  isTerm(a) || isTerm(b) ? eq(toNumber(a, path), toNumber(b, path)) : areEqual(a, b, path);

const MAX_SHOWN_ITEMS = 40n;
const MAX_SHOWN_BYTES = 400n;

function formatNumber(value: bigint, type: AbiType | undefined): string {
  if (type?.kind === 'bool' && value >= 0n && value <= 1n) return String(value === 1n);
  const isHex = (type?.kind === 'address' || type?.kind === 'fixedBytes') && value >= 0n;
  return isHex
    ? `0x${value.toString(16).padStart((type.declared ?? type).bits / 4, '0')}`
    : value.toString();
}

export const ADDRESS: ValueType = { kind: 'address', bits: 160 };
export const UINT8: ValueType = { kind: 'uint', bits: 8 };
export const UINT256: ValueType = { kind: 'uint', bits: 256 };

/** A value of a replay, as a user would write it. */
export function formatValue(value: Value, type: AbiType | undefined, path: Path): string {
  if (isTerm(value)) {
    const isAddress =
      typeof value === 'object' && value.op === 'variable' && value.range.hi === ADDRESSES.hi;
    const constant = path.simplify(value) as bigint | boolean;
    return typeof constant === 'boolean'
      ? String(constant)
      : formatNumber(constant, type ?? (isAddress ? ADDRESS : undefined));
  }
  if (isTuple(value))
    return `(${value.items.map((item, i) => formatValue(item, type?.kind === 'tuple' ? type.fields[i]?.type : undefined, path)).join(', ')})`;
  const length = path.constantOf(value.length, 'a length');
  if (isList(value)) {
    const shown = Array.from(
      { length: Number(length < MAX_SHOWN_ITEMS ? length : MAX_SHOWN_ITEMS) },
      (_, i) => value.at(BigInt(i)),
    );
    const items = shown.map((item) =>
      formatValue(item, type?.kind === 'array' ? type.element : undefined, path),
    );
    return `[${[...items, ...(length > MAX_SHOWN_ITEMS ? [`... ${length} in all`] : [])].join(', ')}]`;
  }
  const data = value
    .slice(0n, length < MAX_SHOWN_BYTES ? length : MAX_SHOWN_BYTES, path)
    .toArray(path)!;
  const text =
    type?.kind === 'string' ? JSON.stringify(bytesToUtf8(data)) : `0x${bytesToHex(data)}`;
  return length > MAX_SHOWN_BYTES ? `${text}... ${length} bytes in all` : text;
}

/** One of two values of the same shape. */
export function either(condition: Bool, a: Value, b: Value, path: Path): Value {
  if (isTerm(a) || isTerm(b)) {
    const areConditions = isTerm(a) && isTerm(b) && isBool(a) && isBool(b);
    return areConditions
      ? choose(condition, a as Bool, b as Bool)
      : ite(condition, toOperand(a, path), toOperand(b, path));
  }
  if (isTuple(a) && isTuple(b) && a.items.length === b.items.length)
    return { ...a, items: a.items.map((item, i) => either(condition, item, b.items[i], path)) };
  if (isList(a) && isList(b))
    return {
      kind: 'list',
      length: ite(condition, a.length, b.length),
      at: (i) => either(condition, a.at(i), b.at(i), path),
    };
  if (!(a instanceof Bytes && b instanceof Bytes))
    throw new MismatchError(`one case is ${kindOf(a)} and the other ${kindOf(b)}`);
  const known = path.simplify(condition);
  if (typeof known === 'boolean') return known ? a : b;
  return Bytes.window(
    { wordAt: (offset, reader) => ite(known, a.wordAt(offset, reader), b.wordAt(offset, reader)) },
    0n,
    ite(known, a.length, b.length),
  );
}
