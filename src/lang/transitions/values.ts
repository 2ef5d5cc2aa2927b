// What the expressions of today's Act stand for. Mappings and contracts are values there, and have
// none in the spec form, so they are taken apart here until only numbers are left.
import { InputError } from '../../base/input-error.ts';
import type { Identifier, Span } from '../../base/span.ts';
import { builderAt, type Expr, type ExprOf } from '../../spec/expression.ts';
import { printExpr } from '../../spec/print.ts';
import type { ContractSpec, StructType, Type } from './syntax.ts';
import { isWord, partTypes, positionOf, typeName } from './types.ts';

export interface Scalar {
  readonly kind: 'number' | 'condition' | 'text';
  readonly expr: Expr;
  /** Set where it is known to have this type. */
  readonly type?: Type;
  /** Set for `address(instance)`. */
  readonly of?: Instance;
}

/** A mapping, an array, or a struct by the positions of its members: what `origin` holds, but at `keys`. */
export interface Table {
  readonly kind: 'table';
  /** Absent for an array that is written out, until it meets a type. */
  readonly type?: Type;
  readonly length?: number;
  /** A place as it is spelled, or `DEFAULTS`. Absent if it depends on a condition. */
  readonly origin?: string;
  readonly keys: readonly Expr[];
  at(key: Expr): Value;
}

/** One account with a contract's code. */
export interface Instance {
  readonly kind: 'instance';
  readonly name: string;
  readonly spec: ContractSpec;
  readonly address: Expr;
  readonly isNew: boolean;
  /** What its variables, and `BALANCE`, hold before the call. */
  readonly before: ReadonlyMap<string, Value>;
}

export type Value = Scalar | Table | Instance;

export const DEFAULTS = 'defaults';

export const literal = (value: bigint | boolean | Uint8Array, span: Span): Expr => ({
  kind: 'literal',
  value,
  span,
});

export const conjoined = (conditions: readonly Expr[], span: Span): Expr =>
  conditions.length === 0
    ? literal(true, span)
    : conditions.reduce((left, right) => builderAt(span)('and', left, right));

export const indicesOf = (length: number, span: Span): Expr[] =>
  Array.from({ length }, (_, i) => literal(BigInt(i), span));

export function scalarOf(type: Type, expr: Expr): Scalar {
  const kind = type.kind === 'bool' ? 'condition' : isWord(type) ? 'number' : 'text';
  return { kind, expr, type };
}

const lengthOf = (type: Type): number | undefined =>
  type.kind === 'array' ? type.length : type.kind === 'struct' ? type.members.length : undefined;

/** A struct is read only at the positions of its members, which are literals. */
const memberAt = ({ members }: StructType, key: Expr): StructType['members'][number] =>
  members[Number((key as ExprOf<'literal'>).value)];

export const typeAt = (whole: Type, key: Expr): Type =>
  whole.kind === 'struct' ? memberAt(whole, key).type : partTypes(whole)[0];

export function placeAt(object: Expr, whole: Type | undefined, key: Expr, span: Span): Expr {
  if (whole?.kind !== 'struct') return { kind: 'index', object, index: key, span };
  return { kind: 'member', object, member: { name: memberAt(whole, key).name, span }, span };
}

/** The value at a place, or in a variable, of a type other than a contract. */
export function valueAt(place: Expr, type: Type): Scalar | Table {
  if (partTypes(type).length === 0) return scalarOf(type, place);
  if (place.kind === 'conditional') {
    const [ifTrue, ifFalse] = [place.ifTrue, place.ifFalse].map((each) => valueAt(each, type));
    return either(place.condition, ifTrue, ifFalse, place.span) as Table;
  }
  const at = (key: Expr): Value => valueAt(placeAt(place, type, key, key.span), typeAt(type, key));
  return { kind: 'table', type, length: lengthOf(type), origin: printExpr(place), keys: [], at };
}

export function defaultOf(type: Type, span: Span): Scalar | Table {
  if (partTypes(type).length === 0) {
    const zero = type.kind === 'bool' ? false : isWord(type) ? 0n : new Uint8Array();
    return scalarOf(type, literal(zero, span));
  }
  const at = (key: Expr): Value => defaultOf(typeAt(type, key), span);
  return { kind: 'table', type, length: lengthOf(type), origin: DEFAULTS, keys: [], at };
}

export const isStruct = (value: Value): value is Table & { readonly type: StructType } =>
  value.kind === 'table' && value.type?.kind === 'struct';

/** The key at which a struct has a member. */
export const keyOfMember = (member: Identifier, type: StructType): Expr =>
  literal(BigInt(positionOf(member, type)), member.span);

export function describe(value: Value): string {
  if (value.kind === 'instance') return `a ${value.spec.name.name}`;
  if (value.kind !== 'table') return value.kind === 'text' ? 'text' : `a ${value.kind}`;
  return value.type ? typeName(value.type) : `an array of ${value.length}`;
}

export const mismatch = (expected: string, value: Value, span: Span): InputError =>
  new InputError(`expected ${expected}, but this is ${describe(value)}`, span);

export function either(condition: Expr, a: Value, b: Value, span: Span): Value {
  const isSameType = (x?: Type, y?: Type): boolean => !!x && !!y && typeName(x) === typeName(y);
  if (a.kind === 'table' && b.kind === 'table' && a.length === b.length) {
    const type = isSameType(a.type, b.type) ? a.type : undefined;
    const origin = a.origin === b.origin ? a.origin : undefined;
    const at = (key: Expr): Value => either(condition, a.at(key), b.at(key), span);
    const areArrays = a.length !== undefined && !isStruct(a) && !isStruct(b);
    if (type || areArrays)
      return { kind: 'table', type, length: a.length, origin, keys: [...a.keys, ...b.keys], at };
  }
  if (!('expr' in a && 'expr' in b) || a.kind !== b.kind) throw mismatch(describe(a), b, span);
  const expr: Expr = { kind: 'conditional', condition, ifTrue: a.expr, ifFalse: b.expr, span };
  return { kind: a.kind, expr, type: isSameType(a.type, b.type) ? a.type : undefined };
}

/** The table with another value at one key. */
export function withEntry(table: Table, key: Expr, value: Value): Table {
  const at = (asked: Expr): Value => {
    if (printExpr(asked) === printExpr(key)) return value;
    if (asked.kind === 'literal' && key.kind === 'literal') return table.at(asked);
    return either(builderAt(key.span)('==', asked, key), value, table.at(asked), key.span);
  };
  return { ...table, keys: [...table.keys, key], at };
}

export function arrayOf(items: readonly Value[], span: Span, type?: Type): Table {
  const rest: Table = { kind: 'table', type, length: items.length, keys: [], at: () => items[0] };
  return indicesOf(items.length, span).reduce(
    (table, index, i) => withEntry(table, index, items[i]),
    rest,
  );
}

export function equal(a: Value, b: Value, span: Span): Expr {
  if ('expr' in a && 'expr' in b && a.kind === b.kind) return builderAt(span)('==', a.expr, b.expr);
  if (a.kind === 'instance' || b.kind === 'instance')
    throw new InputError('contracts are compared by `address(...)`', span);
  if (a.kind !== 'table' || b.kind !== 'table' || a.length === undefined || a.length !== b.length)
    throw new InputError(`${describe(a)} cannot be compared with ${describe(b)}`, span);
  return conjoined(
    indicesOf(a.length, span).map((index) => equal(a.at(index), b.at(index), span)),
    span,
  );
}
