// Solidity's spellings of what Act has its own names for.
import { InputError } from '../../base/input-error.ts';
import { parseValueType } from '../../contract/abi.ts';
import { builderAt, type Expr, SELF } from '../../spec/expression.ts';
import { dottedName, isCallOf } from './names.ts';
import type { Expression } from './syntax.ts';

/** What the spellings need of the names around them. */
interface Surroundings {
  all(): string[];
  has(name: string): boolean;
  resolve(expression: Expression): Expr;
}

export const ACT_NAMES = new Map([
  ['this', SELF],
  ['msg.sender', 'CALLER_ID'],
  ['msg.value', 'VCallValue'],
  ['tx.origin', 'ORIGIN_ID'],
  ['tx.gasprice', 'GAS_PRICE'],
  ['block.timestamp', 'TIME'],
  ['block.number', 'BLOCK_NUMBER'],
  ['block.chainid', 'VChainId'],
  ['block.coinbase', 'COINBASE'],
  ['block.gaslimit', 'GAS_LIMIT'],
  ['block.basefee', 'BASE_FEE'],
  ['block.blobbasefee', 'BLOB_BASE_FEE'],
  ['block.prevrandao', 'PREVRANDAO'],
]);

function environmentValue(expression: Expression, names: Surroundings): Expr | undefined {
  const parts = dottedName(expression) ?? [];
  const written = parts.join('.');
  const name = ACT_NAMES.get(written);
  if (name === undefined || names.all().includes(parts[0])) return undefined;
  const { span } = expression;
  if (!names.has(name)) throw new InputError(`\`${written}\` has no value here`, span);
  const value = names.resolve({ kind: 'name', name, span });
  const isOfMessage = parts[0] === 'msg' || name === SELF;
  if (isOfMessage ? value.kind === 'variable' && value.name === name : value.kind === 'block')
    return value;
  throw new InputError(
    `\`${written}\` is \`${name}\`, which this spec gives another meaning`,
    span,
  );
}

/** `type(T).min` or `type(T).max`. */
function limitOf(written: Expression, end: 'min' | 'max'): bigint {
  const type = written.kind === 'name' ? parseValueType(written.name) : undefined;
  if (type?.kind !== 'uint' && type?.kind !== 'int')
    throw new InputError('expected an integer type, such as `uint256`', written.span);
  const size = 1n << BigInt(type.bits);
  const min = type.kind === 'int' ? -size / 2n : 0n;
  return end === 'min' ? min : min + size - 1n;
}

/** Nothing if it is no such spelling, or if the spec or the contract has taken its first word. */
export function soliditySpelling(expression: Expression, names: Surroundings): Expr | undefined {
  const { span } = expression;
  if (isCallOf(expression, 'address'))
    return builderAt(span)('word', names.resolve(expression.args[0]), 160n);
  if (expression.kind === 'member') {
    const { object, member } = expression;
    if (isCallOf(object, 'type') && (member.name === 'min' || member.name === 'max'))
      return { kind: 'literal', value: limitOf(object.args[0], member.name), span };
    if (isCallOf(object, 'address') && member.name === 'balance')
      return names.resolve({ ...object, callee: { kind: 'name', ...member }, span });
  }
  return environmentValue(expression, names);
}
