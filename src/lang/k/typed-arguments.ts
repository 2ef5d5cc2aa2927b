// KEVM's typed arguments, as in `#abiCallData("f", #uint256(X))`. A klab project may add types with
// rules of its own.
import { utf8ToBytes } from '../../base/bytes.ts';
import { InputError } from '../../base/input-error.ts';
import { textOf } from '../../base/span.ts';
import { parseElementaryType } from '../../contract/abi.ts';
import type { AbiType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { builderAt, type Expr, shared } from '../../spec/expression.ts';
import { type BuiltIn, ofLiteral } from '../act/built-ins.ts';
import { asNumber } from '../act/resolve.ts';
import type { Expression } from '../act/syntax.ts';

type Call = Expression & { kind: 'call' };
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

/** A number stands for its word. */
export const lengthOf = (data: Expr): Expr => ({
  kind: 'member',
  object: builderAt(data.span)('concat', data),
  member: { name: 'length', span: data.span },
  span: data.span,
});

/** How much a size lacks of whole words. */
export function paddingAfter(size: Expr): Expr {
  const apply = builderAt(size.span);
  return apply('mod', apply('-', 0n, asNumber(size)), 32n);
}

const wordOf: BuiltIn['gives'] = ([argument], names) => {
  const { name, type, data } = required(argument);
  if (!isValueType(type))
    throw new InputError(`\`#${name}\` does not fit in a word`, argument.span);
  return {
    kind: 'operator',
    operator: 'wordOf',
    type,
    args: [names.resolve(data)],
    span: data.span,
  };
};

const encoded: BuiltIn['gives'] = ([argument], names, apply) => {
  const typed = typedArgument(argument);
  if (typed && isValueType(typed.type))
    return apply('concat', names.resolve(callOf('#getValue', argument)));
  return apply('encoded', names.resolve(typed?.data ?? argument));
};

/** Each part is asked for by name, so that a project's rule for it takes the place of kact's. */
const callData: BuiltIn['gives'] = ([name, ...list], names, apply) => {
  const args = list.filter((argument) => textOf(argument.span) !== '.TypedArgs');
  const part = (head: string, argument: Expression): Expr =>
    shared(names.resolve(callOf(head, argument)));
  const types = args.flatMap((argument, i) => [
    utf8ToBytes(i === 0 ? '' : ','),
    part('#typeName', argument),
  ]);
  const signature = apply(
    'keccak',
    names.resolve(name),
    utf8ToBytes('('),
    ...types,
    utf8ToBytes(')'),
  );
  const [heads, tails]: Expr[][] = [[], []];
  let offset = args.reduce(
    (sum, argument) => apply('+', sum, part('#lenOfHead', argument)),
    apply('number', 0n),
  );
  for (const argument of args) {
    const [data, condition] = [
      apply('concat', part('#enc', argument)),
      part('#isStaticType', argument),
    ];
    const ifStatic = (ifTrue: Expr, ifFalse: Expr): Expr => ({
      kind: 'conditional',
      condition,
      ifTrue,
      ifFalse,
      span: argument.span,
    });
    heads.push(ifStatic(data, apply('concat', offset)));
    tails.push(ifStatic(apply('concat'), data));
    offset = shared(apply('+', offset, lengthOf(tails.at(-1)!)));
  }
  return apply('concat', apply('take', 4n, signature), ...heads, ...tails);
};

export const ARGUMENT_BUILT_INS: Readonly<Record<string, BuiltIn>> = {
  '#abiCallData': { gives: callData },
  '#enc': { takes: [1], gives: encoded },
  '#getValue': { takes: [1], gives: wordOf },
  '#typeName': ofLiteral((argument) => utf8ToBytes(required(argument).name)),
  '#lenOfHead': ofLiteral((argument) => required(argument) && 32n),
  '#isStaticType': ofLiteral((argument) => isValueType(required(argument).type)),
};
