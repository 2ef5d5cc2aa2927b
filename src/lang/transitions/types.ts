// The types of today's Act, beside those of the ABI and of storage.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import { abiTypeName } from '../../contract/abi.ts';
import type { AbiType, StorageType, ValueType } from '../../contract/contract.ts';
import { ADDRESS } from '../../contract/values.ts';
import type { Type } from './syntax.ts';

export function typeName(type: Type | StorageType | AbiType): string {
  if (type.kind === 'contract') return type.name.name;
  if (type.kind === 'mapping') return `mapping(${typeName(type.key)} => ${typeName(type.value)})`;
  if (type.kind === 'array') return `${typeName(type.element)}[${type.length ?? ''}]`;
  if (type.kind === 'struct') return 'a struct';
  return abiTypeName('bits' in type ? (type.declared ?? type) : type);
}

/** The type as the code has it, where a contract is an address. */
export const inCode = (type: Type): Type => (type.kind === 'contract' ? ADDRESS : type);

export const isWord = (type: Type): type is ValueType => 'bits' in type;

export const partType = (type: Type | undefined): Type | undefined =>
  type?.kind === 'mapping' ? type.value : type?.kind === 'array' ? type.element : undefined;

export function abiTypeOf(type: Type, span: Span): AbiType {
  if (type.kind === 'mapping') throw new InputError('only storage can hold a mapping', span);
  if (type.kind === 'array') return { ...type, element: abiTypeOf(type.element, span) };
  return inCode(type) as AbiType;
}
