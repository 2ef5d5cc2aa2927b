// Text that meets a `bytesN` is padded to N bytes. A number does not say what N is, so that is
// taken from declared types.
import type { AbiType, StorageType } from '../contract/contract.ts';
import { isValueType } from '../contract/storage-layout.ts';
import { isList, isTuple, toNumber, type Value } from '../contract/values.ts';
import { Bytes, type Path } from '../kernel/evm/index.ts';
import type { ExprOf } from './expression.ts';

export type DataType = AbiType | StorageType;

/** The members that a value of the type has. */
function membersOf(type: DataType | undefined): readonly { name: string; type: DataType }[] {
  return type?.kind === 'tuple'
    ? type.fields
    : type?.kind === 'struct'
      ? type.members.filter((member) => member.type.kind !== 'mapping')
      : [];
}

/** The type that values share. A word goes first, since text takes its width. */
export const commonType = (types: readonly (DataType | undefined)[]): DataType | undefined =>
  types.find((type) => type && isValueType(type)) ?? types.find(Boolean);

export function typeOfPart(
  whole: DataType | undefined,
  part: ExprOf<'member' | 'index'>,
): DataType | undefined {
  if (part.kind === 'member') {
    const members = whole?.kind === 'struct' ? whole.members : membersOf(whole);
    return members.find(({ name }) => name === part.member.name)?.type;
  }
  if (whole?.kind === 'mapping') return whole.value;
  if (whole?.kind === 'array') return whole.element;
  if (whole?.kind === 'bytes' || whole?.kind === 'string') return { kind: 'fixedBytes', bits: 8 };
  return part.index.kind === 'literal'
    ? membersOf(whole)[Number(part.index.value)]?.type
    : undefined;
}

/** The value with a number for each text that stands where the type has a word. */
export function withTextAs(type: DataType | undefined, value: Value, path: Path): Value {
  if (!type) return value;
  if (value instanceof Bytes) return isValueType(type) ? toNumber(value, path, type.bits) : value;
  if (isTuple(value))
    return {
      ...value,
      items: value.items.map((item, i) => withTextAs(membersOf(type)[i]?.type, item, path)),
    };
  return isList(value) && type.kind === 'array'
    ? { ...value, at: (index) => withTextAs(type.element, value.at(index), path) }
    : value;
}
