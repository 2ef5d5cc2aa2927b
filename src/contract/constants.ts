// The values of constants and enum members, computed from the AST. Whatever would wrap or is not
// understood gets no value.
import { hexToBytes } from '../base/bytes.ts';
import { bytesToInt, inRange, keccakBytes } from '../kernel/term/index.ts';
import { parseValueType } from './abi.ts';
import { nodesIn, rationalValue, typeStringOf } from './ast.ts';
import type { AstNode, Contract, ValueType } from './contract.ts';
import { declarationsNamed, declaredNames } from './declared-names.ts';
import { declaredValueType } from './functions.ts';
import { ADDRESS, rangeOf } from './values.ts';

/** A number as specs read its type, or the bytes of a string. */
type Literal = bigint | Uint8Array;

export interface Constant {
  /** Absent for a string, for `bytes` and for a member of an enum. */
  readonly type?: ValueType;
  /** Absent if it cannot be computed. */
  readonly value?: Literal;
}

const MAX_EXPONENT = 256n;

const OPERATORS: Readonly<Partial<Record<string, (a: bigint, b: bigint) => bigint | undefined>>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => (b === 0n ? undefined : a / b),
  '%': (a, b) => (b === 0n ? undefined : a % b),
  '**': (a, b) => (b < 0n || b > MAX_EXPONENT ? undefined : a ** b),
  '<<': (a, b) => (b < 0n || b > MAX_EXPONENT ? undefined : a << b),
  // Compilers before 0.5 round a negative number the other way.
  '>>': (a, b) => (a < 0n || b < 0n ? undefined : a >> b),
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
};

const child = (node: AstNode, field: string): AstNode => nodesIn(node, field)[0];
export const isConstantDeclaration = (node: AstNode): boolean =>
  node.nodeType === 'VariableDeclaration' && node.constant === true;
const valueTypeAt = (node: AstNode): ValueType | undefined =>
  typeStringOf(node).startsWith('contract ') ? ADDRESS : parseValueType(typeStringOf(node));

function fitting(value: bigint | undefined, type: ValueType | undefined): bigint | undefined {
  return value !== undefined && type && inRange(value, rangeOf(type)) === true ? value : undefined;
}

function memberIndex(enumeration: AstNode, name: unknown): bigint | undefined {
  const index = nodesIn(enumeration, 'members').findIndex((member) => member.name === name);
  return index < 0 ? undefined : BigInt(index);
}

/**
 * The value of an expression once it is converted to the type. Between sizes of `bytesN` it is the
 * right end that moves.
 */
function converted(
  expression: AstNode,
  type: ValueType | undefined,
  contract: Contract,
): Literal | undefined {
  const value = valueOf(expression, contract);
  if (value instanceof Uint8Array) {
    if (type?.kind !== 'fixedBytes') return type ? undefined : value;
    return bytesToInt(value) << BigInt(type.bits - 8 * value.length);
  }
  const from = valueTypeAt(expression);
  const isResized =
    value !== undefined && from?.kind === 'fixedBytes' && type?.kind === 'fixedBytes';
  return isResized ? value << BigInt(type.bits - from.bits) : fitting(value, type);
}

function operation(node: AstNode, contract: Contract): bigint | undefined {
  const type = valueTypeAt(node);
  const [left, right] = ['leftExpression', 'rightExpression'].map((side) =>
    valueOf(child(node, side), contract),
  );
  if (
    (type?.kind !== 'uint' && type?.kind !== 'int') ||
    typeof left !== 'bigint' ||
    typeof right !== 'bigint'
  )
    return undefined;
  return fitting(OPERATORS[node.operator as string]?.(left, right), type);
}

function call(node: AstNode, contract: Contract): Literal | undefined {
  const [callee, [argument, ...more]] = [child(node, 'expression'), nodesIn(node, 'arguments')];
  if (!argument || more.length > 0) return undefined;
  if (node.kind === 'typeConversion') return converted(argument, valueTypeAt(node), contract);
  const isHash =
    callee.name === 'keccak256' && !contract.declaration(callee.referencedDeclaration as number);
  const data = isHash ? valueOf(argument, contract) : undefined;
  return data instanceof Uint8Array ? keccakBytes(data) : undefined;
}

/** `type(T).max` and the like, or a member of an enum. */
function member(node: AstNode, contract: Contract): bigint | undefined {
  const [object, type] = [child(node, 'expression'), valueTypeAt(node)];
  const owner = contract.declaration(object.referencedDeclaration as number);
  if (owner?.nodeType === 'EnumDefinition') return memberIndex(owner, node.memberName);
  if (!type || typeStringOf(object) !== `type(${typeStringOf(node)})`) return undefined;
  const { lo, hi } = rangeOf(type) as { lo: bigint; hi: bigint };
  return node.memberName === 'max' ? hi : node.memberName === 'min' ? lo : undefined;
}

export function valueOf(node: AstNode, contract: Contract): Literal | undefined {
  const folded = rationalValue(node);
  if (folded !== undefined) return folded;
  const referenced = contract.declaration(node.referencedDeclaration as number);
  if (referenced && isConstantDeclaration(referenced))
    return constantOf(referenced, contract).value;
  switch (node.nodeType) {
    case 'Literal':
      if (node.kind === 'bool') return node.value === 'true' ? 1n : 0n;
      if (node.kind !== 'number') return hexToBytes(node.hexValue as string);
      return valueTypeAt(node)?.kind === 'address'
        ? BigInt((node.value as string).replaceAll('_', ''))
        : undefined;
    case 'TupleExpression':
      return !node.isInlineArray && nodesIn(node, 'components').length === 1
        ? valueOf(child(node, 'components'), contract)
        : undefined;
    case 'UnaryOperation': {
      const operand =
        node.operator === '-' ? valueOf(child(node, 'subExpression'), contract) : undefined;
      return typeof operand === 'bigint' ? fitting(-operand, valueTypeAt(node)) : undefined;
    }
    case 'BinaryOperation':
      return operation(node, contract);
    case 'FunctionCall':
      return call(node, contract);
    case 'MemberAccess':
      return member(node, contract);
    default:
      return undefined;
  }
}

export function constantOf(declaration: AstNode, contract: Contract): Constant {
  const type = declaredValueType(declaration, contract);
  return { type, value: converted(child(declaration, 'value'), type, contract) };
}

/** Where a name is ambiguous this is only the first of its meanings. */
const declarationNamed = (contract: Contract, name: string): AstNode | undefined =>
  declarationsNamed(contract, name).at(0)?.node;

export const constantNames = (contract: Contract): string[] =>
  declaredNames(contract).filter((name) =>
    declarationsNamed(contract, name).some(({ node }) => isConstantDeclaration(node)),
  );

const partsOf = (owner: AstNode | undefined): AstNode[] =>
  owner ? nodesIn(owner, owner.nodeType === 'EnumDefinition' ? 'members' : 'nodes') : [];

const declarationAt = (
  contract: Contract,
  [first, ...rest]: readonly string[],
): AstNode | undefined =>
  rest.reduce(
    (owner, name) => partsOf(owner).find((part) => part.name === name),
    declarationNamed(contract, first),
  );

/** The names that may follow these, as its members follow an enum. */
export function namesAfter(contract: Contract, names: readonly string[]): string[] {
  return partsOf(declarationAt(contract, names))
    .filter((part) => isConstantDeclaration(part) || part.nodeType === 'EnumValue')
    .map(({ name }) => name as string);
}

/** What `CAP`, `Fees.RATE` or `Phase.Open` means in the contract, given as its parts. */
export function constantNamed(contract: Contract, names: readonly string[]): Constant | undefined {
  const declaration = declarationAt(contract, names);
  if (declaration?.nodeType === 'EnumValue')
    return { value: memberIndex(declarationAt(contract, names.slice(0, -1))!, declaration.name) };
  return declaration && isConstantDeclaration(declaration)
    ? constantOf(declaration, contract)
    : undefined;
}
