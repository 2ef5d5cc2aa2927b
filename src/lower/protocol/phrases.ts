// Expressions that kact makes up. Each has its text in Act as its span, so it is shown like one that
// a user wrote.
import { type Span, spelled } from '../../base/span.ts';
import { builderAt, type Expr, type Infix, OLD, SELF } from '../../spec/expression.ts';
import type { Variable } from '../../spec/expression.ts';
import { abiTypeName } from '../../contract/abi.ts';
import type { ValueType } from '../../contract/contract.ts';

const spanOf = (text: string): Span => ({
  file: { path: 'found by kact', text },
  start: 0,
  end: text.length,
});

export const number = (value: bigint): Expr => ({
  kind: 'literal',
  value,
  span: spanOf(String(value)),
});

export const named = ({ name }: Variable): Expr => ({ kind: 'variable', name, span: spanOf(name) });

export const stored = (name: string): Expr => ({
  kind: 'declared',
  account: SELF,
  path: [name],
  span: spanOf(name),
});

export const TIME: Expr = { kind: 'block', name: 'TIME', span: spanOf('TIME') };

export const entry = (object: Expr, index: Expr): Expr => ({
  kind: 'index',
  object,
  index,
  span: spanOf(`${spelled(object)}[${spelled(index)}]`),
});

export function member(object: Expr, name: string): Expr {
  const span = spanOf(`${spelled(object)}.${name}`);
  return { kind: 'member', object, member: { name, span }, span };
}

export function total(keys: readonly Variable[], body: Expr): Expr {
  const declared = keys.map(({ name, type }) => `${name} : ${abiTypeName(type)}`);
  const span = spanOf(`sum(${declared.join(', ')}, ${spelled(body)})`);
  const binders = keys.map(({ name, type }) => ({ name, type: type as ValueType, span }));
  return { kind: 'quantifier', quantifier: 'sum', binders, body, span };
}

export const old = (body: Expr): Expr => ({
  kind: 'at',
  state: OLD,
  body,
  span: spanOf(`old(${spelled(body)})`),
});

export const bracketed = (body: Expr): Expr => ({ ...body, span: spanOf(`(${spelled(body)})`) });

export const negated = (body: Expr): Expr => builderAt(spanOf(`not ${spelled(body)}`))('not', body);

/** The operands must bind more tightly than the operator. */
export const infix = (left: Expr, operator: Infix, right: Expr): Expr =>
  builderAt(spanOf(`${spelled(left)} ${operator} ${spelled(right)}`))(operator, left, right);
