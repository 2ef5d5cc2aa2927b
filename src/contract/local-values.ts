// The value of a local variable, from its words on the stack.
import type { Frame, Path } from '../kernel/evm/index.ts';
import { add, indicator, type Int, mul, ne } from '../kernel/term/index.ts';
import { decode, staticWords, tupleOf } from './abi-encoding.ts';
import type { AbiType, StorageType, ValueType } from './contract.ts';
import { isValueType } from './storage-layout.ts';
import { fromWord, MismatchError, type Value } from './values.ts';

/** Solidity leaves the unused bits of a narrow value as they fall. */
export const valueOnStack = (type: ValueType, word: Int): Int =>
  type.kind === 'bool' ? indicator(ne(word, 0n)) : fromWord(type, word);

/** In memory each element and member takes a word: its value, or a pointer to it. */
export function valueInMemory(type: StorageType, word: Int, frame: Frame, path: Path): Value {
  if (isValueType(type)) return path.simplify(valueOnStack(type, word));
  const load = (offset: Int): Int =>
    path.simplify(frame.memory.load(path.simplify(add(word, offset)), path));
  if (type.kind === 'mapping') throw new MismatchError('a mapping has no value in memory');
  if (type.kind === 'struct') {
    const items = type.members.map((member, i) =>
      valueInMemory(member.type, load(BigInt(32 * i)), frame, path),
    );
    return { ...tupleOf(items), names: type.members.map(({ name }) => name) };
  }
  if (type.kind !== 'array') return frame.memory.read(add(word, 32n), load(0n), path);
  const first = type.length === undefined ? 32n : 0n;
  return {
    kind: 'list',
    length: type.length ?? load(0n),
    at: (index) => valueInMemory(type.element, load(add(first, mul(32n, index))), frame, path),
  };
}

export function asAbiType(type: StorageType): AbiType {
  if (type.kind === 'mapping') throw new MismatchError('a mapping has no value in calldata');
  if (type.kind === 'struct')
    return {
      kind: 'tuple',
      fields: type.members.map((member) => ({ name: member.name, type: asAbiType(member.type) })),
    };
  return type.kind === 'array'
    ? {
        kind: 'array',
        element: asAbiType(type.element),
        length: type.length === undefined ? undefined : Number(type.length),
      }
    : type;
}

/** What has a length of its own is an offset and that length, and anything else an offset alone. */
export function valueInCalldata(
  declared: StorageType,
  [offset, length]: readonly Int[],
  { calldata }: Frame,
  path: Path,
): Value {
  const type = asAbiType(declared);
  if (length === undefined) return decode(type, calldata, path, offset);
  if (type.kind !== 'array') return calldata.slice(offset, length, path);
  const size = staticWords(type.element);
  const startOf = (index: Int): Int =>
    add(
      offset,
      size === undefined
        ? calldata.load(add(offset, mul(32n, index)), path)
        : mul(BigInt(32 * size), index),
    );
  return {
    kind: 'list',
    length,
    at: (index) => decode(type.element, calldata, path, startOf(index)),
  };
}
