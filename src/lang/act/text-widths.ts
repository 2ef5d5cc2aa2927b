// Text that meets a `bytesN` is padded to N bytes. A number does not say what N is, so that is
// taken from declared types.
import type { AbiType, StorageType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { isList, isTuple, toNumber, type Value } from '../../contract/values.ts';
import { Bytes, type Path } from '../../kernel/evm/index.ts';
import { isReference, type Scope } from './scope.ts';
import type { Expression } from './syntax.ts';

export type DataType = AbiType | StorageType;

/** The members that a value of the type has. */
function membersOf(type: DataType | undefined): readonly { name: string; type: DataType }[] {
  return type?.kind === 'tuple'
    ? type.fields
    : type?.kind === 'struct'
      ? type.members.filter((member) => member.type.kind !== 'mapping')
      : [];
}

/** The type that the expressions share. A word goes first, since text takes its width. */
export function commonType(expressions: readonly Expression[], scope: Scope): DataType | undefined {
  const types = expressions.flatMap((expression) => typeOf(expression, scope) ?? []);
  return types.find(isValueType) ?? types[0];
}

/** The type of what an expression reads. One that computes has none. */
export function typeOf(expression: Expression, scope: Scope): DataType | undefined {
  const bound = expression.kind === 'name' ? scope.lookUp(expression.name) : undefined;
  if (bound) return isReference(bound.value) ? bound.value.place.type : bound.type;
  for (const vocabulary of scope.vocabularies) {
    const type = vocabulary.typeOf?.(expression, scope);
    if (type) return type;
  }
  if (expression.kind === 'conditional')
    return commonType([expression.ifTrue, expression.ifFalse], scope);
  if (expression.kind !== 'member' && expression.kind !== 'index') return undefined;
  const whole = typeOf(expression.object, scope);
  if (expression.kind === 'member') {
    return (whole?.kind === 'struct' ? whole.members : membersOf(whole)).find(
      ({ name }) => name === expression.member.name,
    )?.type;
  }
  if (whole?.kind === 'mapping') return whole.value;
  if (whole?.kind === 'array') return whole.element;
  if (whole?.kind === 'bytes' || whole?.kind === 'string') return { kind: 'fixedBytes', bits: 8 };
  return expression.index.kind === 'number'
    ? membersOf(whole)[Number(expression.index.value)]?.type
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
