// Types as specs spell them.
import { parseElementaryType } from '../solidity/abi.ts';
import type { AbiType, ValueType } from '../solidity/contract.ts';
import { isValueType } from '../solidity/storage-layout.ts';
import { InputError } from '../source/input-error.ts';
import { textOf } from '../source/span.ts';
import { didYouMean } from '../source/suggest.ts';
import type { TypeName } from './syntax.ts';

const COMMON_TYPES = ['uint256', 'int256', 'uint128', 'uint8', 'address', 'bool', 'bytes32', 'bytes', 'string'];

export function typeNamed(type: TypeName): AbiType {
  if (type.kind === 'array') return { kind: 'array', element: typeNamed(type.element), length: type.length };
  if (type.kind === 'tuple') return { kind: 'tuple', fields: type.fields.map((field) => ({ name: field.name?.name ?? '', type: typeNamed(field.type) })) };
  const known = parseElementaryType(type.name);
  if (!known) throw new InputError(`\`${type.name}\` is not a type.${didYouMean(type.name, COMMON_TYPES)}`, type.span);
  return known;
}

export function valueTypeNamed(type: TypeName): ValueType {
  const known = typeNamed(type);
  if (!isValueType(known)) throw new InputError(`only a type that fits in a word can stand here, not \`${textOf(type.span)}\``, type.span);
  return known;
}

/**
 * The ABI's type with the field names that the spec gives, if the two agree. A capitalised name is a struct, an enum, a
 * contract or a user-defined value type, which the ABI does not name.
 */
export function agreeingType(written: TypeName, actual: AbiType): AbiType | undefined {
  if (written.kind === 'named') {
    const known = parseElementaryType(written.name);
    if (!known) return /^[A-Z]/.test(written.name) && (actual.kind === 'tuple' || isValueType(actual)) ? actual : undefined;
    return known.kind === actual.kind && (!isValueType(known) || known.bits === (actual as ValueType).bits) ? actual : undefined;
  }
  if (written.kind === 'array') {
    const element = actual.kind === 'array' && actual.length === written.length ? agreeingType(written.element, actual.element) : undefined;
    return element && { kind: 'array', element, length: written.length };
  }
  if (actual.kind !== 'tuple' || actual.fields.length !== written.fields.length) return undefined;
  const fields = written.fields.map((field, i) => ({ name: field.name?.name ?? actual.fields[i].name, type: agreeingType(field.type, actual.fields[i].type)! }));
  return fields.every(({ type }) => type) ? { kind: 'tuple', fields } : undefined;
}
