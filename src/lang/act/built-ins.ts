// The constants and functions that every spec and lemma may use. docs/language.md lists them.
import { bytesToUtf8, hexToBytes } from '../../base/bytes.ts';
import { InputError } from '../../base/input-error.ts';
import { textOf } from '../../base/span.ts';
import {
  type Builder,
  builderAt,
  type Expr,
  type ExprOf,
  type Infix,
  type Operation,
} from '../../spec/expression.ts';
import { isCallOf } from './names.ts';
import { asNumber, Names, type Vocabulary } from './resolve.ts';
import type { Expression } from './syntax.ts';

const RAY = 10n ** 27n;
const NO_BYTES = new Uint8Array();

const CONSTANTS = new Map<string, bigint | Uint8Array>([
  ['#Ray', RAY],
  ['#Wad', 10n ** 18n],
  ['#Rad', 10n ** 45n],
  ['.WordStack', NO_BYTES],
  ['.Bytes', NO_BYTES],
  ['.ByteArray', NO_BYTES],
]);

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

export const builtInConstant = (name: string): bigint | Uint8Array | undefined =>
  CONSTANTS.get(name) ?? sizedConstant(name);

export const isBuiltInConstant = (name: string): boolean => builtInConstant(name) !== undefined;

/** A function as the operators that it comes to. */
export interface BuiltIn {
  /** The numbers of arguments that it takes, if not any. */
  readonly takes?: readonly number[];
  readonly gives: (args: readonly Expression[], names: Names, apply: Builder) => Expr;
}

/** It takes as many arguments as `gives` does after the builder. */
export const macro = (gives: (apply: Builder, ...args: Expr[]) => Expr): BuiltIn => ({
  takes: [gives.length - 1],
  gives: (args, names, apply) => gives(apply, ...names.resolveAll(args)),
});

const operator = (name: Operation, ...takes: number[]): BuiltIn => ({
  takes: takes.length > 0 ? takes : undefined,
  gives: (args, names, apply) => apply(name, ...names.resolveAll(args)),
});

function text(expression: Expression): Uint8Array {
  if (expression.kind !== 'string') throw new InputError('expected a string', expression.span);
  return expression.bytes;
}

function hexDigits(expression: Expression): string {
  const digits = /^(?:0x)?([0-9a-f]*)$/i.exec(bytesToUtf8(text(expression)))?.[1];
  if (digits === undefined) throw new InputError('expected hexadecimal digits', expression.span);
  return digits.padStart(digits.length + (digits.length % 2), '0');
}

export const ofLiteral = (read: (written: Expression) => ExprOf<'literal'>['value']): BuiltIn => ({
  takes: [1],
  gives: ([written]) => ({ kind: 'literal', value: read(written), span: written.span }),
});

/** klab spells a preimage of odd length with its leading bytes as a first item. */
const keccakIntList: BuiltIn = {
  takes: [1],
  gives([list], names, apply) {
    const [first, ...rest] = list.kind === 'juxtaposition' ? list.items : [list];
    return apply(
      'keccak',
      ...names.resolveAll([isCallOf(first, '#asWord') ? first.args[0] : first, ...rest]),
    );
  },
};

/** Fields from the low end of a word up. It is defined only if each fits. */
const packing = (...widths: bigint[]): BuiltIn => ({
  takes: [widths.length],
  gives: (args, names, apply) =>
    names
      .resolveAll(args)
      .map((field, i) => apply('word', field, widths[i]))
      .reduceRight((higher, field, i) => apply('+', field, apply('*', higher, 1n << widths[i]))),
});

const onWords = (infix: Infix, then: Operation): BuiltIn =>
  macro((apply, a, b) => apply(then, apply(infix, asNumber(a), asNumber(b))));

const FUNCTIONS: Readonly<Record<string, BuiltIn>> = {
  min: operator('min', 2),
  max: operator('max', 2),
  abs: operator('abs', 1),
  minInt: operator('min', 2),
  maxInt: operator('max', 2),
  absInt: operator('abs', 1),
  '#min': operator('min', 2),
  ceilDiv: operator('ceilDiv', 2),
  '_up/Int_': operator('ceilDiv', 2),
  chop: operator('chop', 1),
  uint: operator('chop', 1),
  '#unsigned': operator('chop', 1),
  '#signed': operator('signed', 1),
  bool2Word: operator('indicator', 1),
  word2Bool: macro((apply, word) => apply('=/=', asNumber(word), 0n)),
  '#rangeUInt': operator('fitsUnsigned', 2),
  '#rangeSInt': operator('fitsSigned', 2),
  '#rangeBytes': macro((apply, bytes, value) =>
    apply('fitsUnsigned', apply('*', 8n, apply('constant', bytes, 1n, 32n)), value),
  ),
  '#rangeAddress': macro((apply, value) => apply('fitsUnsigned', 160n, value)),
  '#rangeBool': macro((apply, value) => apply('fitsUnsigned', 1n, value)),
  '#rmul': macro((apply, a, b) => apply('/', apply('*', asNumber(a), asNumber(b)), RAY)),
  '#WordPackAddrUInt48UInt48': packing(160n, 48n, 48n),
  '#WordPackUInt48UInt48': packing(48n, 48n),
  '#WordPackAddrUInt8': packing(160n, 8n),
  '#WordPackUInt112UInt112UInt32': packing(112n, 112n, 32n),
  abi: operator('concat'),
  packed: operator('packed', 2),
  keccak: operator('keccak'),
  keccakIntList,
  sha256: operator('sha256'),
  ripemd160: operator('ripemd160'),
  ecrecover: operator('ecrecover', 4),
  '#symEcrec': operator('ecrecover', 4),
  '#newAddr': operator('newAddress', 2, 3),
  '#string2Word': operator('number', 1),
  '#parseByteStackRaw': ofLiteral(text),
  '#string': ofLiteral(text),
  '#parseByteStack': ofLiteral((digits) => hexToBytes(hexDigits(digits))),
  '#parseHexWord': ofLiteral((digits) => BigInt(`0x0${hexDigits(digits)}`)),
  '#asWord': operator('asWord', 1),
  '_+Word_': onWords('+', 'chop'),
  '_-Word_': onWords('-', 'chop'),
  '_*Word_': onWords('*', 'chop'),
  '_/Word_': operator('evmDiv', 2),
  '_%Word_': operator('evmMod', 2),
  '_<Word_': onWords('<', 'indicator'),
  '_>Word_': onWords('>', 'indicator'),
  '_<=Word_': onWords('<=', 'indicator'),
  '_>=Word_': onWords('>=', 'indicator'),
  '_==Word_': onWords('==', 'indicator'),
};

/** Nothing if the expression is no call of one of the functions. */
export function resolveBuiltIn(
  functions: Readonly<Record<string, BuiltIn>>,
  expression: Expression,
  names: Names,
): Expr | undefined {
  if (expression.kind !== 'call' || expression.callee.kind !== 'name') return undefined;
  const { callee, args, span } = expression;
  if (!Object.hasOwn(functions, callee.name)) return undefined;
  const { takes = [args.length], gives } = functions[callee.name];
  if (takes.includes(args.length)) return gives(args, names, builderAt(span));
  const count = `${takes.join(' or ')} argument${takes.at(-1) === 1 ? '' : 's'}`;
  throw new InputError(`\`${textOf(callee.span)}\` takes ${count}`, span);
}

export const builtIns = {
  resolve(expression, names): Expr | undefined {
    if (expression.kind !== 'name') return resolveBuiltIn(FUNCTIONS, expression, names);
    const value = builtInConstant(expression.name);
    return value === undefined ? undefined : { kind: 'literal', value, span: expression.span };
  },
  names: () => [
    ...CONSTANTS.keys(),
    ...Object.keys(FUNCTIONS),
    'maxUInt256',
    'minSInt256',
    'maxSInt256',
    'pow256',
  ],
} satisfies Vocabulary;

export const isBuiltInFunction = (name: string, arity: number): boolean =>
  Object.hasOwn(FUNCTIONS, name) && (FUNCTIONS[name].takes?.includes(arity) ?? true);
