// What each operator means.
import { digestOf, ECRECOVER } from '../../rewrite-rules/evm/precompiles.ts';
import { InputError } from '../base/input-error.ts';
import { type Span, textOf } from '../base/span.ts';
import { fits } from '../contract/abi-encoding.ts';
import { abiTypeName } from '../contract/abi.ts';
import type { ValueType } from '../contract/contract.ts';
import { areEqual, isTerm, toOperand, toWord, type Value } from '../contract/values.ts';
import { Bytes, createdAddress, type Path, saltedAddress } from '../kernel/evm/index.ts';
import {
  abs,
  add,
  all,
  and,
  apply,
  bitAnd,
  bitField,
  bitOr,
  bitXor,
  type Bool,
  chop,
  div,
  ge,
  gt,
  iff,
  implies,
  indicator,
  inRange,
  type Int,
  isBool,
  isConstant,
  le,
  lt,
  max,
  min,
  mod,
  mul,
  ne,
  not,
  or,
  pow,
  quot,
  type Range,
  remainder,
  signed,
  signedRange,
  sub,
  unsignedRange,
  WORDS,
} from '../kernel/term/index.ts';
import { commonType, type DataType, withTextAs } from './data-types.ts';
import { UnclearNameError } from './declared.ts';
import type { Arithmetic, Expr, ExprOf, Operation } from './expression.ts';
import { PlainPath } from './plain-path.ts';
import { type Defined, isDefined, type Reference } from './scope.ts';

/** What an operator may ask about its operands. */
export interface OperandReader {
  readonly path: Path;
  value(expression: Expr): Value;
  reference(expression: Expr): Value | Reference;
  valueAs(type: DataType | undefined, expression: Expr): Value;
  int(expression: Expr): Int;
  bool(expression: Expr): Bool;
  bytes(expression: Expr): Bytes;
  word(expression: Expr, bits?: number): Int;
  typeOf(expression: Expr): DataType | undefined;
  check(holds: Bool, problem: string, span: Span): void;
  located<T>(span: Span, compute: () => T): T;
  given(condition: Bool): OperandReader;
  isolated<T>(compute: (reader: OperandReader) => T): Defined<T>;
}

type Meaning = (
  args: readonly Expr[],
  reader: OperandReader,
  whole: ExprOf<'operator'>,
) => Value | Reference;

const ARITHMETIC: Record<Arithmetic, (a: Int, b: Int) => Int | Bool> = {
  '+': add,
  '-': sub,
  '*': mul,
  '^': pow,
  '/': quot,
  '%': remainder,
  div,
  mod,
  '<<': (a, b) => mul(a, pow(2n, b)),
  '>>': (a, b) => div(a, pow(2n, b)),
  '&': bitAnd,
  '|': bitOr,
  xor: bitXor,
  '<': lt,
  '<=': le,
  '>': gt,
  '>=': ge,
};

const NONZERO = { holds: (operand: Int) => ne(operand, 0n), problem: 'may divide by zero' };

const NATURAL = {
  holds: (operand: Int) => ge(operand, 0n),
  problem: 'may have a negative exponent',
};

const RIGHT_OPERAND: Partial<Record<Arithmetic, typeof NONZERO>> = {
  '/': NONZERO,
  '%': NONZERO,
  div: NONZERO,
  mod: NONZERO,
  '^': NATURAL,
  '<<': NATURAL,
  '>>': NATURAL,
};

/** Text takes the width of the other operand. */
function operand(expression: Expr, other: Expr, reader: OperandReader): Int {
  const { path } = reader;
  return reader.located(expression.span, () => {
    const value = reader.value(expression);
    return toOperand(isTerm(value) ? value : withTextAs(reader.typeOf(other), value, path), path);
  });
}

const arithmetic: Meaning = ([left, right], reader, { operator, span }) => {
  const [a, b] = [operand(left, right, reader), operand(right, left, reader)];
  const domain = RIGHT_OPERAND[operator as Arithmetic];
  if (domain) reader.check(domain.holds(b), domain.problem, span);
  return ARITHMETIC[operator as Arithmetic](a, b);
};

/** Tuples and arrays that are written out are compared item by item, so each pair finds its type. */
function equal([left, right]: readonly Expr[], reader: OperandReader): Bool {
  const isWrittenOut = (left.kind === 'tuple' || left.kind === 'array') && right.kind === left.kind;
  if (isWrittenOut && left.args.length === right.args.length)
    return all(left.args.map((item, i) => equal([item, right.args[i]], reader)));
  const type = commonType([reader.typeOf(left), reader.typeOf(right)]);
  const [a, b] = [reader.valueAs(type, left), reader.valueAs(type, right)];
  const areConditions = isTerm(a) && isTerm(b) && isBool(a) && isBool(b);
  return areConditions ? iff(a as Bool, b as Bool) : areEqual(a, b, reader.path);
}

/** The second operand needs a value only where the first is `decisive`'s opposite. */
const connective =
  (join: (a: Bool, b: Bool) => Bool, decisive: boolean): Meaning =>
  ([left, right], reader) => {
    const first = reader.bool(left);
    return join(first, reader.given(decisive ? not(first) : first).bool(right));
  };

const onIntegers =
  (gives: (...args: Int[]) => Value): Meaning =>
  (args, reader) =>
    gives(...args.map((arg, i) => operand(arg, args[1 - i] ?? arg, reader)));

function constantIn(least: number, most: number, expression: Expr, reader: OperandReader): number {
  const value = reader.int(expression);
  if (!isConstant(value) || value < least || value > most)
    throw new InputError(`expected a constant from ${least} to ${most}`, expression.span);
  return Number(value);
}

const fitsBits =
  (rangeOfBits: (bits: number) => Range): Meaning =>
  ([bits, value], reader) =>
    inRange(reader.int(value), rangeOfBits(constantIn(1, 512, bits, reader)));

const joined = (args: readonly Expr[], reader: OperandReader): Bytes =>
  Bytes.concat(...args.map((arg) => reader.bytes(arg)));

/** The operators whose value, and so whose type, is that of their last operand. */
export const TRANSPARENT: readonly Operation[] = ['load', 'unchecked', 'besideNumber'];

const MEANINGS: Record<Exclude<Operation, Arithmetic>, Meaning> = {
  '==': equal,
  '=/=': (args, reader) => not(equal(args, reader)),
  and: connective(and, false),
  or: connective(or, true),
  implies: connective(implies, false),
  xorBool: ([left, right], reader) => not(iff(reader.bool(left), reader.bool(right))),
  not: ([condition], reader) => not(reader.bool(condition)),

  min: onIntegers(min),
  max: onIntegers(max),
  abs: onIntegers(abs),
  ceilDiv([a, b], reader) {
    const divisor = operand(b, a, reader);
    reader.check(gt(divisor, 0n), 'may divide by zero', b.span);
    return div(add(operand(a, b, reader), sub(divisor, 1n)), divisor);
  },
  evmDiv: onIntegers((a, b) => div(a, b)),
  evmMod: onIntegers((a, b) => mod(a, b)),
  chop: onIntegers(chop),
  signed: onIntegers((word) => signed(word)),
  // Text is read as a whole word.
  number: ([value], reader) => reader.int(value),
  indicator: ([condition], reader) => indicator(reader.bool(condition)),
  // The value, which must fit in so many bits.
  word: ([value, bits], reader) => reader.word(value, constantIn(1, 256, bits, reader)),
  // The value, which must be a constant between two others.
  constant: ([value, least, most], reader) =>
    BigInt(constantIn(Number(reader.int(least)), Number(reader.int(most)), value, reader)),
  fits: ([value], reader, { type }) => fits(type!, reader.value(value), reader.path),
  // The word in which the ABI has a value of the type.
  wordOf([data], reader, { type }) {
    const value = reader.int(data);
    reader.check(
      fits(type!, value, reader.path),
      `may not fit in ${abiTypeName(type!)}`,
      data.span,
    );
    return toWord(type as ValueType, value);
  },
  fitsUnsigned: fitsBits(unsignedRange),
  fitsSigned: fitsBits(signedRange),

  concat: joined,
  packed([bytes, value], reader) {
    const count = constantIn(1, 32, bytes, reader);
    return Bytes.ofInt(reader.word(value, 8 * count), count);
  },
  // A number as its word, and bytes as their length and then themselves, padded to whole words.
  encoded([value], reader) {
    const data = reader.value(value);
    if (!(data instanceof Bytes)) return reader.bytes(value);
    return Bytes.concat(
      Bytes.ofInt(data.length),
      data,
      Bytes.zeros(mod(sub(0n, data.length), 32n)),
    );
  },
  zeros: onIntegers((length) => Bytes.zeros(length)),
  take: ([count, data], reader) => reader.bytes(data).slice(0n, reader.int(count), reader.path),
  drop([count, whole], reader) {
    const data = reader.bytes(whole);
    const dropped = min(reader.int(count), data.length);
    return data.slice(dropped, sub(data.length, dropped), reader.path);
  },
  asWord([data], reader) {
    const words = reader.bytes(data).words(reader.path);
    if (!words || words.length > 1)
      throw new InputError('expected at most 32 bytes, of a known length', data.span);
    return words[0] ?? 0n;
  },
  // A word's bytes without the leading zeros.
  asBytes([value], reader) {
    const word = reader.word(value);
    const sizes = Array.from({ length: 32 }, (_, i) => BigInt(32 - i));
    const length = sizes.find((size) => reader.path.decide(ge(word, 256n ** (size - 1n)))) ?? 0n;
    return Bytes.ofInt(word).slice(32n - length, length, reader.path);
  },
  // A word's 32 bytes, and 33 for any other integer. A path that cannot split takes it for a word.
  wideWord([integer], reader) {
    const { path } = reader;
    if (path instanceof PlainPath) return reader.bytes(integer);
    const value = reader.int(integer);
    const high = path.decide(inRange(value, WORDS))
      ? []
      : [Bytes.ofInt(bitField(value, 256, 8), 1)];
    return Bytes.concat(...high, Bytes.ofInt(path.simplify(chop(value))));
  },

  keccak: (args, reader) => joined(args, reader).hash(reader.path),
  sha256: (args, reader) => digestOf('sha256', joined(args, reader), reader.path),
  ripemd160: (args, reader) => digestOf('ripemd160', joined(args, reader), reader.path),
  ecrecover: (args, reader) =>
    apply(
      ECRECOVER,
      args.map((arg) => reader.word(arg)),
    ),
  newAddress([creator, nonceOrSalt, code], reader) {
    const [from, { path }] = [reader.word(creator, 160), reader];
    if (!code) return createdAddress(from, reader.word(nonceOrSalt, 64));
    return saltedAddress(from, reader.word(nonceOrSalt), reader.bytes(code).hash(path), path);
  },

  // What a place holds now, as a value that can no longer be indexed past its end.
  load: ([place], reader) => reader.value(place),
  defined: ([value], reader) => isDefined(reader.isolated((own) => own.reference(value)).checks),
  // The value, and where the operand has none, whatever the computation gives.
  unchecked: ([value], reader) => reader.isolated((own) => own.reference(value)).value,
  // Two places that start at one offset lie in different slots.
  apart(args, reader) {
    const [a, b] = args.map((arg) => (reader.reference(arg) as Reference).place);
    return a.offset !== b.offset || ne(a.slot, b.slot);
  },
  // A number has no members, so one that is called `Phase` does not hide the constant `Phase.Open`.
  besideNumber([namesake, constant], reader, { span }) {
    if (isTerm(reader.isolated((own) => own.value(namesake)).value)) return reader.value(constant);
    const name = textOf(namesake.span);
    throw new UnclearNameError(
      `\`${name}\` is a name of this spec, and the source declares \`${textOf(span)}\` too; rename the first`,
      span,
    );
  },
};

export const applyOperator = (
  whole: ExprOf<'operator'>,
  reader: OperandReader,
): Value | Reference =>
  ((MEANINGS as Partial<Record<Operation, Meaning>>)[whole.operator] ?? arithmetic)(
    whole.args,
    reader,
    whole,
  );
