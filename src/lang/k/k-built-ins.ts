// KEVM's functions that slot rules and klab specs use, beyond those that every spec has.
import { InputError } from '../../base/input-error.ts';
import { textOf } from '../../base/span.ts';
import type { Value } from '../../contract/values.ts';
import { Bytes } from '../../kernel/evm/index.ts';
import {
  addAll,
  bitField,
  chop,
  ge,
  inRange,
  type Int,
  isConstant,
  ite,
  lt,
  max,
  min,
  mod,
  pow,
  signed,
  sub,
  WORDS,
} from '../../kernel/term/index.ts';
import { requireArity } from '../act/built-ins.ts';
import type { Evaluator } from '../act/evaluate.ts';
import { isCallOf } from '../act/names.ts';
import { PlainPath } from '../act/plain-path.ts';
import type { Vocabulary } from '../act/scope.ts';
import type { Expression } from '../act/syntax.ts';
import { ARGUMENT_BUILT_INS, callData } from './typed-arguments.ts';

type Gives = (args: readonly Expression[], evaluator: Evaluator) => Value;

function width(expression: Expression, evaluator: Evaluator): bigint {
  const value = evaluator.int(expression);
  if (!isConstant(value) || value < 0n || value > 1024n)
    throw new InputError('expected a constant from 0 to 1024', expression.span);
  return value;
}

/** Solidity hashes a key before the slot of its mapping, and Vyper after it. */
function hashedLocation(
  [language, base, keys]: readonly Expression[],
  evaluator: Evaluator,
  bytesOf = (key: Expression): Bytes => evaluator.bytes(key),
): Int {
  const name = textOf(language.span);
  if (name !== '"Solidity"' && name !== '"Vyper"')
    throw new InputError('expected "Solidity" or "Vyper"', language.span);
  return (keys.kind === 'juxtaposition' ? keys.items : [keys])
    .filter((key) => textOf(key.span) !== '.IntList')
    .reduce<Int>(
      (slot, key) => {
        const parts = [bytesOf(key), Bytes.ofInt(slot)];
        return Bytes.concat(...(name === '"Vyper"' ? parts.reverse() : parts)).hash(evaluator.path);
      },
      evaluator.word(evaluator.int(base), base.span),
    );
}

/**
 * klab hashes any integer, so that `bids[Kicks + 1]` is a slot even where the sum overflows, and
 * one that the code never touches. Such a key is hashed here with a byte more than a word.
 */
export const klabLocations: Vocabulary = {
  evaluate(expression, evaluator) {
    const { path } = evaluator;
    if (!isCallOf(expression, '#hashedLocation', 3) || path instanceof PlainPath) return undefined;
    return hashedLocation(expression.args, evaluator, (key) => {
      const value = evaluator.int(key);
      const high = path.decide(inRange(value, WORDS))
        ? []
        : [Bytes.ofInt(bitField(value, 256, 8), 1)];
      return Bytes.concat(...high, Bytes.ofInt(path.simplify(chop(value))));
    });
  },
  names: () => [],
};

function inWidth(value: Expression, size: Expression, evaluator: Evaluator): Bytes {
  const bytes = Number(width(size, evaluator));
  if (bytes < 1 || bytes > 32) throw new InputError('expected a constant from 1 to 32', size.span);
  return Bytes.ofInt(evaluator.word(evaluator.int(value), value.span, 8 * bytes), bytes);
}

/** A word's bytes without the leading zeros. */
const asByteStack: Gives = ([value], evaluator) => {
  const word = evaluator.word(evaluator.int(value), value.span);
  const length = BigInt(
    Array.from({ length: 32 }, (_, i) => 32 - i).find((size) =>
      evaluator.path.decide(ge(word, pow(256n, BigInt(size - 1)))),
    ) ?? 0,
  );
  return Bytes.ofInt(word).slice(sub(32n, length), length, evaluator.path);
};

const padding = (size: Int, data: Bytes): Bytes => Bytes.zeros(max(sub(size, data.length), 0n));

const FUNCTIONS = new Map<string, readonly [arity: number, gives: Gives]>(
  Object.entries({
    '#hashedLocation': [3, hashedLocation],
    ...ARGUMENT_BUILT_INS,
    '#asByteStack': [1, asByteStack],
    '#asByteStackInWidth': [2, ([value, size], evaluator) => inWidth(value, size, evaluator)],
    '#buf': [2, ([size, value], evaluator) => inWidth(value, size, evaluator)],
    '#asByteStackInWidthaux': [
      4,
      ([value, last, size, rest], evaluator) => {
        const count = width(last, evaluator) + 1n;
        return Bytes.concat(
          inWidth(value, size, evaluator).slice(0n, count, evaluator.path),
          evaluator.bytes(rest),
        );
      },
    ],
    '#take': [
      2,
      ([count, data], evaluator) =>
        evaluator.bytes(data).slice(0n, width(count, evaluator), evaluator.path),
    ],
    '#drop': [
      2,
      ([count, list], evaluator) => {
        const data = evaluator.bytes(list);
        const dropped = min(width(count, evaluator), data.length);
        return data.slice(dropped, sub(data.length, dropped), evaluator.path);
      },
    ],
    '#padToWidth': [
      2,
      ([size, list], evaluator) =>
        Bytes.concat(padding(width(size, evaluator), evaluator.bytes(list)), evaluator.bytes(list)),
    ],
    '#padRightToWidth': [
      2,
      ([size, list], evaluator) =>
        Bytes.concat(evaluator.bytes(list), padding(width(size, evaluator), evaluator.bytes(list))),
    ],
    lengthBytes: [1, ([data], evaluator) => evaluator.bytes(data).length],
    '#sizeByteArray': [1, ([data], evaluator) => evaluator.bytes(data).length],
    '#ceil32': [
      1,
      ([size], evaluator) => addAll([evaluator.int(size), mod(sub(0n, evaluator.int(size)), 32n)]),
    ],
    sgn: [
      1,
      ([word], evaluator) =>
        ite(lt(signed(evaluator.word(evaluator.int(word), word.span)), 0n), -1n, 1n),
    ],
  } satisfies Record<string, readonly [number, Gives]>),
);

export const kBuiltIns: Vocabulary = {
  evaluate(expression, evaluator) {
    if (expression.kind !== 'call' || expression.callee.kind !== 'name') return undefined;
    const { name } = expression.callee;
    // A definition's own variable stands where the built-in function wants a literal.
    if (name === '#parseByteStackRaw' && expression.args[0]?.kind === 'name')
      return evaluator.bytes(expression.args[0]);
    if (name === '#abiCallData' && expression.args.length > 0)
      return callData(expression.args, evaluator);
    const [arity, gives] = FUNCTIONS.get(name) ?? [];
    if (arity !== undefined) requireArity(expression, [arity]);
    return gives?.(expression.args, evaluator);
  },
  names: () => [],
};
