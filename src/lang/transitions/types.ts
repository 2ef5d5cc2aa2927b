// The types of today's Act, beside those of the ABI and of storage.
import { InputError } from '../../base/input-error.ts';
import type { Identifier, Span } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { abiTypeName } from '../../contract/abi.ts';
import type { AbiType, StorageType, ValueType } from '../../contract/contract.ts';
import { ADDRESS } from '../../contract/values.ts';
import type { StructType, Type } from './syntax.ts';

/** Two types are the same if their names are. `outer` stops at a struct of the code that holds itself. */
export function typeName(
  type: Type | StorageType | AbiType,
  outer: readonly object[] = [],
): string {
  const nameOf = (part: Type | StorageType | AbiType): string => typeName(part, [...outer, type]);
  if (outer.includes(type)) return 'itself';
  if (type.kind === 'contract') return type.name.name;
  if (type.kind === 'mapping') return `mapping(${nameOf(type.key)} => ${nameOf(type.value)})`;
  if (type.kind === 'array') return `${nameOf(type.element)}[${type.length ?? ''}]`;
  if (type.kind === 'struct')
    return `{ ${type.members.map((member) => `${nameOf(member.type)} ${member.name};`).join(' ')} }`;
  return abiTypeName('bits' in type ? (type.declared ?? type) : type);
}

/** The type as the code has it, where a contract is an address. */
export const inCode = (type: Type): Type => (type.kind === 'contract' ? ADDRESS : type);

export const isWord = (type: Type): type is ValueType => 'bits' in type;

/** The type of a mapping's values or of an array's elements, or those of a struct's members. */
export function partTypes(type: Type): Type[] {
  if (type.kind === 'struct') return type.members.map((member) => member.type);
  return type.kind === 'mapping' ? [type.value] : type.kind === 'array' ? [type.element] : [];
}

/** The type with the image of each part's type in its place. */
export function withParts(type: Type, image: (part: Type) => Type): Type {
  if (type.kind === 'mapping') return { ...type, value: image(type.value) };
  if (type.kind === 'array') return { ...type, element: image(type.element) };
  if (type.kind !== 'struct') return type;
  return {
    ...type,
    members: type.members.map((member) => ({ ...member, type: image(member.type) })),
  };
}

export function positionOf({ name, span }: Identifier, { members }: StructType): number {
  const names = members.map((member) => member.name);
  if (names.includes(name)) return names.indexOf(name);
  throw new InputError(`this struct has no member \`${name}\`.${didYouMean(name, names)}`, span);
}

/** `ofMapping` gives what stands for a mapping of such values. */
export function toAbiType(type: Type, ofMapping: (value: AbiType) => AbiType): AbiType {
  const converted = (part: Type): AbiType => toAbiType(part, ofMapping);
  if (type.kind === 'mapping') return ofMapping(converted(type.value));
  if (type.kind === 'array') return { ...type, element: converted(type.element) };
  if (type.kind !== 'struct') return inCode(type) as AbiType;
  return {
    kind: 'tuple',
    fields: type.members.map((member) => ({ ...member, type: converted(member.type) })),
  };
}

export const abiTypeOf = (type: Type, span: Span): AbiType =>
  toAbiType(type, () => {
    throw new InputError('only storage can hold a mapping', span);
  });
