// Types as specs spell them.
import { InputError } from '../../base/input-error.ts';
import { type Identifier, textOf } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { parseElementaryType } from '../../contract/abi.ts';
import type { AbiType, ValueType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import type { TypeName } from './syntax.ts';

const COMMON_TYPES = [
  'uint256',
  'int256',
  'uint128',
  'uint8',
  'address',
  'bool',
  'bytes32',
  'bytes',
  'string',
];

/** What follows `address` in the declaration of an account: a contract's name, or `EOA`. */
export const codeHeld = (type: TypeName | undefined): Identifier | undefined =>
  type?.kind === 'named' ? type.holds : undefined;

export const contractHeld = (type: TypeName | undefined): Identifier | undefined =>
  codeHeld(type)?.name === 'EOA' ? undefined : codeHeld(type);

/** The names written for a tuple's fields. Two fields of one name would be one value. */
function fieldNames({ fields }: TypeName & { kind: 'tuple' }): (string | undefined)[] {
  const names = fields.map(({ name }) => name?.name);
  const repeated = fields.find(({ name }, i) => name && names.indexOf(name.name) < i)?.name;
  if (repeated)
    throw new InputError(`there are two fields named \`${repeated.name}\``, repeated.span);
  return names;
}

export function typeNamed(type: TypeName): AbiType {
  if (type.kind === 'array')
    return { kind: 'array', element: typeNamed(type.element), length: type.length };
  if (type.kind === 'tuple')
    return {
      kind: 'tuple',
      fields: fieldNames(type).map((name = '', i) => ({
        name,
        type: typeNamed(type.fields[i].type),
      })),
    };
  const known = parseElementaryType(type.name);
  if (!known)
    throw new InputError(
      `\`${type.name}\` is not a type.${didYouMean(type.name, COMMON_TYPES)}`,
      type.span,
    );
  return known;
}

export function valueTypeNamed(type: TypeName): ValueType {
  const known = typeNamed(type);
  if (!isValueType(known))
    throw new InputError(
      `only a type that fits in a word can stand here, not \`${textOf(type.span)}\``,
      type.span,
    );
  return known;
}

/**
 * The ABI's type with the field names that the spec gives, if the two agree. A capitalised name is
 * a struct, an enum, a contract or a user-defined value type, which the ABI does not name.
 */
export function agreeingType(written: TypeName, actual: AbiType): AbiType | undefined {
  if (written.kind === 'named') {
    const known = parseElementaryType(written.name);
    if (!known)
      return /^[A-Z]/.test(written.name) && (actual.kind === 'tuple' || isValueType(actual))
        ? actual
        : undefined;
    return known.kind === actual.kind &&
      (!isValueType(known) || known.bits === (actual as ValueType).bits)
      ? actual
      : undefined;
  }
  if (written.kind === 'array') {
    const element =
      actual.kind === 'array' && actual.length === written.length
        ? agreeingType(written.element, actual.element)
        : undefined;
    return element && { kind: 'array', element, length: written.length };
  }
  if (actual.kind !== 'tuple' || actual.fields.length !== written.fields.length) return undefined;
  const names = fieldNames(written);
  const fields = actual.fields.map(({ name, type }, i) => ({
    name: names[i] ?? (names.includes(name) ? '' : name),
    type: agreeingType(written.fields[i].type, type)!,
  }));
  return fields.every(({ type }) => type) ? { kind: 'tuple', fields } : undefined;
}
