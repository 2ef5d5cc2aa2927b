// The spec form as text, for people who want to see exactly what is claimed.
import { bytesToHex, bytesToUtf8 } from '../base/bytes.ts';
import { abiTypeName } from '../contract/abi.ts';
import type { Binder, Expr, ExprOf } from './expression.ts';

const INFIX = /^(\W+|div|mod|xor|and|or|implies|xorBool)$/;

function literal(value: ExprOf<'literal'>['value']): string {
  if (!(value instanceof Uint8Array)) return String(value);
  const isText = value.length > 0 && value.every((byte) => byte >= 0x20 && byte < 0x7f);
  return isText ? JSON.stringify(bytesToUtf8(value)) : `hex"${bytesToHex(value)}"`;
}

const binder = (bound: Binder): string =>
  'type' in bound
    ? `${bound.name} : ${abiTypeName(bound.type)}`
    : `${bound.name} < ${printExpr(bound.below)}`;

function operand(part: Expr): string {
  if (part.kind === 'definition' && part.name === '') return operand(part.body);
  const isOpen =
    part.kind === 'conditional' || (part.kind === 'operator' && INFIX.test(part.operator));
  return isOpen ? `(${printExpr(part)})` : printExpr(part);
}

const list = (parts: readonly Expr[]): string => parts.map(printExpr).join(', ');

/** The state of an account always shows its owner, so that no name can be taken for another. */
export function printExpr(part: Expr): string {
  switch (part.kind) {
    case 'literal':
      return literal(part.value);
    case 'variable':
    case 'block':
      return part.name;
    case 'definition':
      return part.name || printExpr(part.body);
    case 'local':
      return `local(${part.name})`;
    case 'account':
      return `${part.fact}(${printExpr(part.address)})`;
    case 'declared':
      return [part.account, ...part.path].join('.');
    case 'slot':
      return `${part.account}.${part.space}[${printExpr(part.slot)}]`;
    case 'ghost':
      return `${part.account}.ghost ${part.name}(${list(part.args)})`;
    case 'view':
      return `${part.account}.${part.function.name}(${list(part.args)})`;
    case 'same':
      return `same(${part.account ? `${part.account}.storage` : 'balances'}, ${part.state})`;
    case 'memory':
      return `memory(${printExpr(part.offset)})`;
    case 'at':
      return `at(${part.state}, ${printExpr(part.body)})`;
    case 'operator':
      if (INFIX.test(part.operator)) return part.args.map(operand).join(` ${part.operator} `);
      return `${part.operator}${part.type ? `<${abiTypeName(part.type)}>` : ''}(${list(part.args)})`;
    case 'function': {
      // A name has a hole for each argument, as `#rmul(_,_)` does.
      const [head, ...rest] = part.name.split(/(?<=[[(,])_(?=[\]),])/);
      return rest.length === part.args.length
        ? rest.reduce((text, after, i) => text + printExpr(part.args[i]) + after, head)
        : `${part.name}(${list(part.args)})`;
    }
    case 'tuple':
      return `(${list(part.args)})`;
    case 'array':
      return `[${list(part.args)}]`;
    case 'member':
      return `${operand(part.object)}.${part.member.name}`;
    case 'index':
      return `${operand(part.object)}[${printExpr(part.index)}]`;
    case 'conditional':
      return `if ${printExpr(part.condition)} then ${operand(part.ifTrue)} else ${operand(part.ifFalse)}`;
    case 'quantifier':
      return `${part.quantifier}(${part.binders.map(binder).join(', ')}${part.filter ? ` where ${printExpr(part.filter)}` : ''}, ${printExpr(part.body)})`;
  }
}

export const printBinders = (binders: readonly Binder[]): string => binders.map(binder).join(', ');
