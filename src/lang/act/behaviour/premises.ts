// What a behaviour takes for granted: its types, the left sides of its lines, and its `if` lines.
import { textOf } from '../../../base/span.ts';
import type { Line } from '../../../spec/behaviour.ts';
import { builderAt, type Expr, fitting, SELF, shared } from '../../../spec/expression.ts';
import { asNumber, Names } from '../resolve.ts';
import type { Condition, TypeName } from '../syntax.ts';
import { valueTypeNamed } from '../types.ts';
import { Bindings, type StateLine } from './bindings.ts';
import type { ListedEntry } from './final-names.ts';

export const lineOf = (holds: Expr, text = textOf(holds.span)): Line => ({ holds, text });

function typeLine(name: string, { span }: TypeName, bindings: Bindings): Line[] {
  const { names, context, accounts, variables, finalNames } = bindings;
  const type = bindings.declaredType(name);
  if (!type || finalNames.has(name)) return [];
  const apply = builderAt(span);
  const value = apply('unchecked', names.meaningOf(name)!({ name, span }));
  const text = `${name} : ${textOf(span)}`;
  if (context.klab && type.kind === 'address') {
    const isNoPrecompile = apply(
      'not',
      apply('and', apply('>=', value, 1n), apply('<=', value, 9n)),
    );
    return [
      { holds: apply('and', fitting(type, value), isNoPrecompile), text, isConvention: true },
    ];
  }
  // Where a fragment is applied, a variable of its stack is whatever lies there.
  const isFree = variables.some((free) => free.name === name && free.stackItem === undefined);
  const isSaidAlready =
    isFree || (type.kind === 'address' && accounts.some((account) => account.name === name));
  return isSaidAlready
    ? []
    : [{ holds: fitting(type, value), text, isConvention: context.klab !== undefined }];
}

/**
 * A key needs a meaning only where the call succeeds, and elsewhere one without it assumes nothing.
 * A `failure` has no such place.
 */
function equation(line: StateLine, bindings: Bindings): Line {
  const { names, context, outline } = bindings;
  const apply = builderAt(line.span);
  const [value, before] = [shared(bindings.valueAt(line)), names.resolve(line.before)];
  if (outline.behaviour.kind === 'failure' && !context.klab)
    return lineOf(apply('==', value, before));
  const isEqual = apply('==', apply('unchecked', value), before);
  return lineOf(context.klab ? isEqual : apply('implies', apply('defined', value), isEqual));
}

/** One fork of klab assumes that the listed keys of an account differ. */
function distinctKeys(bindings: Bindings): Line[] {
  const { entries } = bindings.outline;
  const accountOf = ({ block }: ListedEntry): string => block.account?.name ?? SELF;
  return entries.flatMap((entry, i) => {
    const apply = builderAt(entry.span);
    return entries
      .slice(0, i)
      .filter((other) => accountOf(other) === accountOf(entry))
      .map((other) =>
        apply('unchecked', apply('apart', bindings.placeOf(entry), bindings.placeOf(other))),
      )
      .map((holds) => ({ ...lineOf(holds), isConvention: true }));
  });
}

export function premisesOf(bindings: Bindings): Line[] {
  const {
    names,
    patterns,
    singleLines,
    context,
    outline: { behaviour, types },
  } = bindings;
  // Only once every key is resolved is it known which names are patterns.
  for (const line of singleLines) bindings.placeOf(line);
  for (const [name, { span }] of patterns) names.meaningOf(name)!({ name, span });
  const bindsItsName = (line: StateLine): boolean =>
    line.before.kind === 'name' && patterns.get(line.before.name) === line;
  const equations = singleLines.filter(
    (line) => line.before.kind !== 'wildcard' && !bindsItsName(line),
  );
  return [
    ...[...types].flatMap(([name, type]) => typeLine(name, type, bindings)),
    ...equations.map((line) => equation(line, bindings)),
    ...(context.klab === 'M' ? distinctKeys(bindings) : []),
    ...names.resolveAll(behaviour.assumptions).map((holds) => lineOf(holds)),
  ];
}

export function conditionOf({ expression, range }: Condition, names: Names): Line {
  const value = names.resolve(expression);
  if (!range) return lineOf(value);
  return lineOf(
    fitting(valueTypeNamed(range), asNumber(value)),
    `${textOf(expression.span)} in range ${textOf(range.span)}`,
  );
}
