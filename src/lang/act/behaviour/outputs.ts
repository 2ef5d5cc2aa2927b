// What a behaviour says that a call gives out: its results, its logs, and its reasons for reverting.
import { InputError } from '../../../base/input-error.ts';
import { textOf } from '../../../base/span.ts';
import { didYouMean } from '../../../base/suggest.ts';
import { staticWords } from '../../../contract/abi-encoding.ts';
import { abiTypeName } from '../../../contract/abi.ts';
import type { AbiEntry, AbiType, Parameter } from '../../../contract/contract.ts';
import { BUILT_IN_ERRORS } from '../../../contract/outcomes.ts';
import { isValueType } from '../../../contract/storage-layout.ts';
import { UINT256 } from '../../../contract/values.ts';
import {
  type Behaviour,
  type Emission,
  type RevertReason,
  topicCountOf,
} from '../../../spec/behaviour.ts';
import { builderAt, type Expr, shared } from '../../../spec/expression.ts';
import type { Expression, RevertSyntax } from '../syntax.ts';
import { Bindings } from './bindings.ts';

/** The members of static tuples and arrays side by side, as `returns a : b` may list them. */
function flattened(type: AbiType): AbiType[] {
  if (staticWords(type) === undefined) return [type];
  if (type.kind === 'array')
    return Array.from({ length: type.length! }, () => flattened(type.element)).flat();
  return type.kind === 'tuple' ? type.fields.flatMap((field) => flattened(field.type)) : [type];
}

function returnTypes(count: number, { outline, context }: Bindings): Parameter[] {
  const declared = outline.entryPoint.abi?.outputs.map(({ type }) => type) ?? [];
  const types =
    [declared, declared.flatMap(flattened)].find(({ length }) => length === count) ??
    Array.from({ length: count }, () => UINT256);
  // klab's items are words.
  return types.map((type) => ({
    name: '',
    type: context.klab && type.kind !== 'int' && isValueType(type) ? UINT256 : type,
  }));
}

export function returnsOf(bindings: Bindings): Behaviour['returns'] {
  const { returns, returnsRaw } = bindings.outline.behaviour;
  if (returnsRaw || !returns) return returnsRaw && bindings.names.resolve(returnsRaw);
  const items = returns.items.map((item) => bindings.expected(item));
  return { items, types: returnTypes(items.length, bindings), span: returns.span };
}

/** Unlike a signature, it tells ERC-20's `Transfer` from ERC-721's. */
const declarationOf = ({ name, inputs }: AbiEntry): string =>
  `${name}(${inputs.map(({ type, indexed }) => abiTypeName(type) + (indexed ? ' indexed' : '')).join(',')})`;

/**
 * The events or errors with the name and the number of arguments, from the first group that has
 * any. There are several only if they have one signature and `shapeOf` tells them apart.
 */
function declared<T extends AbiEntry>(
  what: string,
  name: string,
  use: Expression & { kind: 'call' },
  groups: readonly (readonly T[])[],
  shapeOf: (entry: T) => number = () => 0,
): T[] {
  const fitting = groups
    .map((group) =>
      group.filter((entry) => entry.name === name && entry.inputs.length === use.args.length),
    )
    .find((group) => group.length > 0);
  if (!fitting) {
    const known = groups.flat();
    const namesake = known.find((entry) => entry.name === name);
    const hint = didYouMean(
      name,
      known.map((entry) => entry.name),
    );
    throw new InputError(
      namesake ? `the ${what} is ${namesake.signature}` : `there is no ${what} \`${name}\`.${hint}`,
      use.span,
    );
  }
  const byDeclaration = new Map(fitting.map((entry) => [declarationOf(entry), entry]));
  const entries = [...byDeclaration.values()];
  const areTwins =
    entries.every(({ signature }) => signature === entries[0].signature) &&
    new Set(entries.map(shapeOf)).size === entries.length;
  if (areTwins) return entries;
  throw new InputError(
    `this fits more than one ${what}: ${[...byDeclaration.keys()].join(', ')}`,
    use.span,
  );
}

function asCall(expression: Expression, example: string): Expression & { kind: 'call' } {
  if (expression.kind === 'name')
    return { kind: 'call', callee: expression, args: [], span: expression.span };
  if (expression.kind !== 'call')
    throw new InputError(`expected something like ${example}`, expression.span);
  return expression;
}

const isNothing = (expression: Expression): boolean =>
  expression.kind === 'name' && expression.name === 'nothing';

/** The events of a line: one, or under `if c then E else nothing` one for each case that has any. */
export function emissionsOf(
  line: Expression,
  bindings: Bindings,
  conditions: readonly Expr[] = [],
): Emission[] {
  if (isNothing(line)) return [];
  const { span } = line;
  if (line.kind === 'conditional') {
    const condition = shared(bindings.names.resolve(line.condition));
    return [
      ...emissionsOf(line.ifTrue, bindings, [...conditions, condition]),
      ...emissionsOf(line.ifFalse, bindings, [...conditions, builderAt(span)('not', condition)]),
    ];
  }
  const use = asCall(line, '`Transfer(from, to, value)`');
  const { callee } = use;
  const { account, contracts } = bindings.ownerOf(
    callee.kind === 'member' && callee.object.kind === 'name' ? callee.object : undefined,
  );
  const name = callee.kind === 'member' ? callee.member.name : textOf(callee.span);
  const groups = [contracts, bindings.context.contracts].map((group) =>
    group.flatMap(({ abi }) => abi.events),
  );
  const events = declared('event', name, use, groups, topicCountOf);
  return [
    { conditions, account, events, args: use.args.map((arg) => bindings.expected(arg)), span },
  ];
}

export function revertReasonOf(
  { reason, condition: written }: RevertSyntax,
  bindings: Bindings,
): RevertReason {
  const { names, outline, context } = bindings;
  const { span } = reason;
  const condition = written && names.resolve(written);
  if (isNothing(reason)) return { condition, args: [], span };
  const callee = { kind: 'name', name: 'Error', span } as const;
  const use = asCall(
    reason.kind === 'string' ? { kind: 'call', callee, args: [reason], span } : reason,
    '`Error("text")`, `Panic(0x11)` or `Custom(a, b)`',
  );
  const groups = [
    outline.contract.abi.errors,
    BUILT_IN_ERRORS,
    context.contracts.flatMap(({ abi }) => abi.errors),
  ];
  const [error] = declared('error', use.callee.kind === 'name' ? use.callee.name : '', use, groups);
  return { condition, error, args: use.args.map((arg) => bindings.expected(arg)), span };
}
