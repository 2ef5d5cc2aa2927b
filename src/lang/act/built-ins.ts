// The constants and functions that every spec and lemma may use. docs/language.md lists them.
import { digestOf, ECRECOVER } from '../../../rewrite-rules/evm/precompiles.ts';
import { bytesToUtf8, hexToBytes } from '../../base/bytes.ts';
import { InputError } from '../../base/input-error.ts';
import { textOf } from '../../base/span.ts';
import type { Value } from '../../contract/values.ts';
import { Bytes, createdAddress, saltedAddress } from '../../kernel/evm/index.ts';
import {
  abs,
  add,
  ADDRESSES,
  apply,
  BITS,
  chop,
  div,
  eq,
  ge,
  gt,
  indicator,
  inRange,
  type Int,
  isConstant,
  le,
  lt,
  max,
  min,
  mod,
  mul,
  ne,
  quot,
  signed,
  signedRange,
  sub,
  unsignedRange,
  weightedSum,
} from '../../kernel/term/index.ts';
import type { Evaluator } from './evaluate.ts';
import { isCallOf } from './names.ts';
import type { Vocabulary } from './scope.ts';
import type { Expression } from './syntax.ts';

const RAY = 10n ** 27n;

const CONSTANTS: Readonly<Record<string, Value | undefined>> = {
  '#Ray': RAY,
  '#Wad': 10n ** 18n,
  '#Rad': 10n ** 45n,
  '.WordStack': Bytes.empty,
  '.Bytes': Bytes.empty,
  '.ByteArray': Bytes.empty,
};

/** `pow160`, `maxUInt48`, `minSInt256` and so on. */
function sizedConstant(name: string): bigint | undefined {
  const [, kind, digits] = /^(pow|maxUInt|minUInt|maxSInt|minSInt)([1-9]\d{0,2})$/.exec(name) ?? [];
  const size = digits === undefined || Number(digits) > 512 ? undefined : 1n << BigInt(digits);
  return (
    size &&
    { pow: size, maxUInt: size - 1n, minUInt: 0n, maxSInt: size / 2n - 1n, minSInt: -size / 2n }[
      kind
    ]
  );
}

interface BuiltIn {
  /** The numbers of arguments that it takes, if not any. */
  readonly takes?: readonly number[];
  readonly gives: (args: readonly Expression[], evaluator: Evaluator) => Value;
}

function onIntegers(count: number, gives: (...args: Int[]) => Value): BuiltIn {
  return {
    takes: [count],
    gives: (args, evaluator) => gives(...args.map((arg) => evaluator.int(arg))),
  };
}

function size(expression: Expression, evaluator: Evaluator, most: number): number {
  const value = evaluator.int(expression);
  if (!isConstant(value) || value < 1n || value > most)
    throw new InputError(`expected a constant from 1 to ${most}`, expression.span);
  return Number(value);
}

function text(expression: Expression): Uint8Array {
  if (expression.kind !== 'string') throw new InputError('expected a string', expression.span);
  return expression.bytes;
}

function hexDigits(expression: Expression): string {
  const digits = /^(?:0x)?([0-9a-f]*)$/i.exec(bytesToUtf8(text(expression)))?.[1];
  if (digits === undefined) throw new InputError('expected hexadecimal digits', expression.span);
  return digits.padStart(digits.length + (digits.length % 2), '0');
}

const joined = (args: readonly Expression[], evaluator: Evaluator): Bytes =>
  Bytes.concat(...args.map((arg) => evaluator.bytes(arg)));

/** klab spells a preimage of odd length with its leading bytes as a first item. */
function intList([list]: readonly Expression[], evaluator: Evaluator): Bytes {
  const [first, ...rest] = list.kind === 'juxtaposition' ? list.items : [list];
  return joined([isCallOf(first, '#asWord') ? first.args[0] : first, ...rest], evaluator);
}

/** Fields from the low end of a word up. It is defined only if each fits. */
function packing(...widths: number[]): BuiltIn {
  const weights = widths.map((_, i) => 1n << BigInt(widths.slice(0, i).reduce((a, b) => a + b, 0)));
  return {
    takes: [widths.length],
    gives: (args, evaluator) =>
      weightedSum(
        args.map((arg, i) => evaluator.word(evaluator.int(arg), arg.span, widths[i])),
        weights,
      ),
  };
}

function asWord([data]: readonly Expression[], evaluator: Evaluator): Int {
  const words = evaluator.bytes(data).words(evaluator.path);
  if (!words || words.length > 1)
    throw new InputError('expected at most 32 bytes, of a known length', data.span);
  return words[0] ?? 0n;
}

function newAddress([creator, ...rest]: readonly Expression[], evaluator: Evaluator): Int {
  const from = evaluator.word(evaluator.int(creator), creator.span, 160);
  if (rest.length === 1)
    return createdAddress(from, evaluator.word(evaluator.int(rest[0]), rest[0].span, 64));
  return saltedAddress(
    from,
    evaluator.word(evaluator.int(rest[0]), rest[0].span),
    evaluator.bytes(rest[1]).hash(evaluator.path),
    evaluator.path,
  );
}

const recover: BuiltIn = {
  takes: [4],
  gives: (args, evaluator) =>
    apply(
      ECRECOVER,
      args.map((arg) => evaluator.word(evaluator.int(arg), arg.span)),
    ),
};
const literalBytes: BuiltIn = { takes: [1], gives: ([literal]) => Bytes.of(text(literal)) };

const ceilingQuotient: BuiltIn = {
  takes: [2],
  gives: ([a, b], evaluator) => {
    const divisor = evaluator.int(b);
    evaluator.check(gt(divisor, 0n), 'may divide by zero', b.span);
    return div(add(evaluator.int(a), sub(divisor, 1n)), divisor);
  },
};

/** K's operators on words. */
const WORD_OPERATORS: Readonly<Record<string, (a: Int, b: Int) => Int>> = {
  '+': (a, b) => chop(add(a, b)),
  '-': (a, b) => chop(sub(a, b)),
  '*': (a, b) => chop(mul(a, b)),
  '/': div,
  '%': mod,
  '<': (a, b) => indicator(lt(a, b)),
  '>': (a, b) => indicator(gt(a, b)),
  '<=': (a, b) => indicator(le(a, b)),
  '>=': (a, b) => indicator(ge(a, b)),
  '==': (a, b) => indicator(eq(a, b)),
};

const FUNCTIONS: Readonly<Record<string, BuiltIn | undefined>> = {
  min: onIntegers(2, min),
  max: onIntegers(2, max),
  abs: onIntegers(1, abs),
  minInt: onIntegers(2, min),
  maxInt: onIntegers(2, max),
  absInt: onIntegers(1, abs),
  '#min': onIntegers(2, min),
  ceilDiv: ceilingQuotient,
  '_up/Int_': ceilingQuotient,
  chop: onIntegers(1, chop),
  uint: onIntegers(1, chop),
  '#unsigned': onIntegers(1, chop),
  '#signed': onIntegers(1, (word) => signed(word)),
  bool2Word: {
    takes: [1],
    gives: ([condition], evaluator) => indicator(evaluator.bool(condition)),
  },
  word2Bool: onIntegers(1, (word) => ne(word, 0n)),
  '#rangeUInt': {
    takes: [2],
    gives: ([bits, value], evaluator) =>
      inRange(evaluator.int(value), unsignedRange(size(bits, evaluator, 512))),
  },
  '#rangeSInt': {
    takes: [2],
    gives: ([bits, value], evaluator) =>
      inRange(evaluator.int(value), signedRange(size(bits, evaluator, 512))),
  },
  '#rangeBytes': {
    takes: [2],
    gives: ([bytes, value], evaluator) =>
      inRange(evaluator.int(value), unsignedRange(8 * size(bytes, evaluator, 32))),
  },
  '#rangeAddress': onIntegers(1, (value) => inRange(value, ADDRESSES)),
  '#rangeBool': onIntegers(1, (value) => inRange(value, BITS)),
  '#rmul': onIntegers(2, (a, b) => quot(mul(a, b), RAY)),
  '#WordPackAddrUInt48UInt48': packing(160, 48, 48),
  '#WordPackUInt48UInt48': packing(48, 48),
  '#WordPackAddrUInt8': packing(160, 8),
  '#WordPackUInt112UInt112UInt32': packing(112, 112, 32),
  abi: { gives: joined },
  packed: {
    takes: [2],
    gives: ([bytes, value], evaluator) => {
      const count = size(bytes, evaluator, 32);
      return Bytes.ofInt(evaluator.word(evaluator.int(value), value.span, 8 * count), count);
    },
  },
  keccak: { gives: (args, evaluator) => joined(args, evaluator).hash(evaluator.path) },
  keccakIntList: {
    takes: [1],
    gives: (args, evaluator) => intList(args, evaluator).hash(evaluator.path),
  },
  sha256: {
    gives: (args, evaluator) => digestOf('sha256', joined(args, evaluator), evaluator.path),
  },
  ripemd160: {
    gives: (args, evaluator) => digestOf('ripemd160', joined(args, evaluator), evaluator.path),
  },
  ecrecover: recover,
  '#symEcrec': recover,
  '#newAddr': { takes: [2, 3], gives: newAddress },
  '#string2Word': { takes: [1], gives: ([literal], evaluator) => evaluator.int(literal) },
  '#parseByteStackRaw': literalBytes,
  '#string': literalBytes,
  '#parseByteStack': { takes: [1], gives: ([literal]) => Bytes.of(hexToBytes(hexDigits(literal))) },
  '#parseHexWord': { takes: [1], gives: ([literal]) => BigInt(`0x0${hexDigits(literal)}`) },
  '#asWord': { takes: [1], gives: asWord },
  ...Object.fromEntries(
    Object.entries(WORD_OPERATORS).map(([symbol, operator]) => [
      `_${symbol}Word_`,
      onIntegers(2, operator),
    ]),
  ),
};

export function requireArity(
  { callee, args, span }: Expression & { kind: 'call' },
  takes: readonly number[],
): void {
  if (!takes.includes(args.length))
    throw new InputError(
      `\`${textOf(callee.span)}\` takes ${takes.join(' or ')} argument${takes.at(-1) === 1 ? '' : 's'}`,
      span,
    );
}

export const builtIns: Vocabulary = {
  evaluate(expression, evaluator) {
    if (expression.kind === 'name')
      return Object.hasOwn(CONSTANTS, expression.name)
        ? CONSTANTS[expression.name]
        : sizedConstant(expression.name);
    if (
      expression.kind !== 'call' ||
      expression.callee.kind !== 'name' ||
      !Object.hasOwn(FUNCTIONS, expression.callee.name)
    )
      return undefined;
    const { takes, gives } = FUNCTIONS[expression.callee.name]!;
    if (takes) requireArity(expression, takes);
    return gives(expression.args, evaluator);
  },
  names: () => [
    ...Object.keys(CONSTANTS),
    ...Object.keys(FUNCTIONS),
    'maxUInt256',
    'minSInt256',
    'maxSInt256',
    'pow256',
  ],
};

export const isBuiltInConstant = (name: string): boolean =>
  Object.hasOwn(CONSTANTS, name) || sizedConstant(name) !== undefined;

export const isBuiltInFunction = (name: string, arity: number): boolean =>
  Object.hasOwn(FUNCTIONS, name) && (FUNCTIONS[name]!.takes?.includes(arity) ?? true);
