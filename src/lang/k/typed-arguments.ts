// KEVM's typed arguments, as in `#abiCallData("f", #uint256(X))`. A klab project may add types with
// rules of its own.
import { utf8ToBytes } from '../../base/bytes.ts';
import { InputError } from '../../base/input-error.ts';
import { textOf } from '../../base/span.ts';
import { parseElementaryType } from '../../contract/abi.ts';
import type { AbiType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { rangeOf, toWord, type Value } from '../../contract/values.ts';
import { Bytes } from '../../kernel/evm/index.ts';
import { add, inRange, type Int, mod, sub } from '../../kernel/term/index.ts';
import type { Evaluator } from '../act/evaluate.ts';
import type { Expression } from '../act/syntax.ts';

type Call = Expression & { kind: 'call' };
type Gives = (args: readonly Expression[], evaluator: Evaluator) => Value;

export const callOf = (name: string, argument: Expression): Call => ({
  kind: 'call',
  callee: { kind: 'name', name, span: argument.span },
  args: [argument],
  span: argument.span,
});

/** Undefined for anything but `#uint256(X)` and its like. */
function typedArgument(
  expression: Expression,
): { name: string; type: AbiType; data: Expression } | undefined {
  if (
    expression.kind !== 'call' ||
    expression.callee.kind !== 'name' ||
    expression.args.length !== 1
  )
    return undefined;
  const name = /^#(u?int\d+|bytes\d*|address|bool|string)$/.exec(expression.callee.name)?.[1];
  const type = name === undefined ? undefined : parseElementaryType(name);
  return type && { name: name!, type, data: expression.args[0] };
}

function required(expression: Expression): NonNullable<ReturnType<typeof typedArgument>> {
  const argument = typedArgument(expression);
  if (!argument)
    throw new InputError('expected a typed argument, such as `#uint256(X)`', expression.span);
  return argument;
}

const wordOf: Gives = ([argument], evaluator) => {
  const { name, type, data } = required(argument);
  if (!isValueType(type))
    throw new InputError(`\`#${name}\` does not fit in a word`, argument.span);
  const value = evaluator.int(data);
  evaluator.check(inRange(value, rangeOf(type)), `may not fit in ${name}`, data.span);
  return toWord(type, value);
};

/** Bytes are encoded as their length and then themselves, padded to whole words. */
const encoded: Gives = ([argument], evaluator) => {
  const typed = typedArgument(argument);
  if (typed && isValueType(typed.type)) return evaluator.bytes(callOf('#getValue', argument));
  const data = evaluator.value(typed?.data ?? argument);
  if (!(data instanceof Bytes)) return evaluator.bytes(argument);
  return Bytes.concat(Bytes.ofInt(data.length), data, Bytes.zeros(mod(sub(0n, data.length), 32n)));
};

/** Each part is asked for by name, so that a project's rule for it takes the place of kact's. */
export const callData: Gives = ([name, ...list], evaluator) => {
  const args = list.filter((argument) => textOf(argument.span) !== '.TypedArgs');
  const text = (literal: string): Bytes => Bytes.of(utf8ToBytes(literal));
  const types = args.flatMap((argument, i) => [
    text(i === 0 ? '' : ','),
    evaluator.bytes(callOf('#typeName', argument)),
  ]);
  const signature = Bytes.concat(evaluator.bytes(name), text('('), ...types, text(')'));
  const [heads, tails]: Bytes[][] = [[], []];
  let offset = args.reduce<Int>(
    (sum, argument) => add(sum, evaluator.int(callOf('#lenOfHead', argument))),
    0n,
  );
  for (const argument of args) {
    const data = evaluator.bytes(callOf('#enc', argument));
    const isStatic = evaluator.path.decide(evaluator.bool(callOf('#isStaticType', argument)));
    heads.push(isStatic ? data : Bytes.ofInt(offset));
    if (isStatic) continue;
    tails.push(data);
    offset = add(offset, data.length);
  }
  return Bytes.concat(
    Bytes.ofInt(signature.hash(evaluator.path)).slice(0n, 4n, evaluator.path),
    ...heads,
    ...tails,
  );
};

export const ARGUMENT_BUILT_INS = {
  '#enc': [1, encoded],
  '#getValue': [1, wordOf],
  '#typeName': [1, ([argument]) => Bytes.of(utf8ToBytes(required(argument).name))],
  '#lenOfHead': [1, ([argument]) => required(argument) && 32n],
  '#isStaticType': [1, ([argument]) => isValueType(required(argument).type)],
} satisfies Record<string, readonly [number, Gives]>;
