// KEVM's functions that slot rules and klab specs use, beyond those that every spec has.
import { InputError } from '../../base/input-error.ts';
import { textOf } from '../../base/span.ts';
import { builderAt, type Expr } from '../../spec/expression.ts';
import { type BuiltIn, macro, resolveBuiltIn } from '../act/built-ins.ts';
import { isCallOf } from '../act/names.ts';
import { asNumber, Names } from '../act/resolve.ts';
import type { Expression } from '../act/syntax.ts';
import { ARGUMENT_BUILT_INS, lengthOf, paddingAfter } from './typed-arguments.ts';

const width = (size: Expr): Expr => builderAt(size.span)('constant', size, 0n, 1024n);

/**
 * Solidity hashes a key before the slot of its mapping, and Vyper after it. klab hashes any integer,
 * so that `bids[Kicks + 1]` is a slot even where the sum overflows, and one that the code never touches.
 */
const hashedLocation = (hashesAnyInteger: boolean): BuiltIn => ({
  takes: [3],
  gives([language, base, list], names, apply) {
    const name = textOf(language.span);
    if (name !== '"Solidity"' && name !== '"Vyper"')
      throw new InputError('expected "Solidity" or "Vyper"', language.span);
    const keys = (list.kind === 'juxtaposition' ? list.items : [list]).filter(
      (key) => textOf(key.span) !== '.IntList',
    );
    return names.resolveAll(keys).reduce(
      (slot, key) => {
        const parts = [hashesAnyInteger ? apply('wideWord', key) : key, slot];
        return apply('keccak', ...(name === '"Vyper"' ? parts.reverse() : parts));
      },
      apply('word', names.resolve(base), 256n),
    );
  },
});

const padded = (order: (padding: Expr, data: Expr) => Expr[]): BuiltIn =>
  macro((apply, size, list) => {
    const missing = apply('max', apply('-', width(size), lengthOf(list)), 0n);
    return apply('concat', ...order(apply('zeros', missing), list));
  });

const FUNCTIONS: Readonly<Record<string, BuiltIn>> = {
  '#hashedLocation': hashedLocation(false),
  ...ARGUMENT_BUILT_INS,
  '#asByteStack': macro((apply, word) => apply('asBytes', word)),
  '#asByteStackInWidth': macro((apply, value, size) => apply('packed', size, value)),
  '#buf': macro((apply, size, value) => apply('packed', size, value)),
  '#asByteStackInWidthaux': macro((apply, value, last, size, rest) =>
    apply('concat', apply('take', apply('+', width(last), 1n), apply('packed', size, value)), rest),
  ),
  '#take': macro((apply, count, data) => apply('take', width(count), data)),
  '#drop': macro((apply, count, data) => apply('drop', width(count), data)),
  '#padToWidth': padded((padding, data) => [padding, data]),
  '#padRightToWidth': padded((padding, data) => [data, padding]),
  lengthBytes: macro((_, data) => lengthOf(data)),
  '#sizeByteArray': macro((_, data) => lengthOf(data)),
  '#ceil32': macro((apply, size) => apply('+', asNumber(size), paddingAfter(size))),
  sgn: macro((apply, word) => {
    const [ifTrue, ifFalse] = [-1n, 1n].map((value): Expr => ({
      kind: 'literal',
      value,
      span: word.span,
    }));
    const condition = apply('<', apply('signed', apply('word', word, 256n)), 0n);
    return { kind: 'conditional', condition, ifTrue, ifFalse, span: word.span };
  }),
};

const IN_KLAB = { ...FUNCTIONS, '#hashedLocation': hashedLocation(true) };

export function resolveKBuiltIn(
  expression: Expression,
  names: Names,
  isKlab: boolean,
): Expr | undefined {
  // A definition's own variable stands where the built-in function wants a literal.
  if (isCallOf(expression, '#parseByteStackRaw') && expression.args[0].kind === 'name')
    return builderAt(expression.span)('concat', names.resolve(expression.args[0]));
  if (isCallOf(expression, '#abiCallData', 0)) return undefined;
  return resolveBuiltIn(isKlab ? IN_KLAB : FUNCTIONS, expression, names);
}
