import { InputError } from '../../base/input-error.ts';
import type { Identifier } from '../../base/span.ts';
import type { BehaviourSyntax, BinaryOperator, Expression } from './syntax.ts';

export function operandsOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case 'member':
      return [expression.object];
    case 'index':
      return [expression.object, expression.index];
    case 'call':
      return [expression.callee, ...expression.args];
    case 'unary':
      return [expression.operand];
    case 'binary':
      return [expression.left, expression.right];
    case 'conditional':
      return [expression.condition, expression.ifTrue, expression.ifFalse];
    case 'quantifier':
      return [
        ...expression.binders.flatMap((binder) => ('below' in binder ? [binder.below] : [])),
        ...(expression.filter ? [expression.filter] : []),
        expression.body,
      ];
    case 'template':
      return [expression.body];
    case 'tuple':
    case 'array':
    case 'juxtaposition':
      return expression.items;
    default:
      return [];
  }
}

/** Every free use of a name in the expressions, and in the definitions that they lead to. */
export function namesIn(
  expressions: readonly (Expression | undefined)[],
  definitions: ReadonlyMap<string, Expression> = new Map(),
): string[] {
  const names: string[] = [];
  const expanded = new Set<string>();
  const visit = (expression: Expression | undefined, bound: readonly string[]): void => {
    if (expression?.kind === 'quantifier') {
      const inner = [...bound];
      for (const binder of expression.binders) {
        if ('below' in binder) visit(binder.below, inner);
        inner.push(binder.variable.name);
      }
      for (const part of [expression.filter, expression.body]) visit(part, inner);
    } else if (expression?.kind === 'template') {
      visit(
        expression.body,
        expression.parameters.map(({ name }) => name),
      );
    } else if (expression?.kind !== 'name') {
      for (const operand of expression ? operandsOf(expression) : []) visit(operand, bound);
    } else if (!bound.includes(expression.name)) {
      names.push(expression.name);
      if (expanded.has(expression.name)) return;
      expanded.add(expression.name);
      visit(definitions.get(expression.name), []);
    }
  };
  for (const expression of expressions) visit(expression, []);
  return names;
}

/** The variables that the quantifiers in an expression bind. */
export function boundIn(expression: Expression): Identifier[] {
  return [
    ...(expression.kind === 'quantifier' ? expression.binders.map(({ variable }) => variable) : []),
    ...operandsOf(expression).flatMap(boundIn),
  ];
}

/** The name that `a.b[c].d` starts with. */
export function rootName(expression: Expression): string | undefined {
  if (expression.kind === 'name') return expression.name;
  return expression.kind === 'member' || expression.kind === 'index'
    ? rootName(expression.object)
    : undefined;
}

/** The parts of `a.b.c`, if the expression is no more than that. */
export function dottedName(expression: Expression): string[] | undefined {
  if (expression.kind !== 'member')
    return expression.kind === 'name' ? [expression.name] : undefined;
  return dottedName(expression.object)?.concat(expression.member.name);
}

export const isCallOf = (
  expression: Expression,
  name: string,
  arity = 1,
): expression is Expression & { kind: 'call'; callee: { kind: 'name' } } =>
  expression.kind === 'call' &&
  expression.callee.kind === 'name' &&
  expression.callee.name === name &&
  expression.args.length === arity;

/** The operands of `a : b : c`, or of a run of another operator. */
export function chainOf(expression: Expression, operator: BinaryOperator): Expression[] {
  if (expression.kind !== 'binary' || expression.operator !== operator) return [expression];
  return [expression.left, expression.right].flatMap((operand) => chainOf(operand, operator));
}

export function refuseRepeats(
  names: readonly Identifier[],
  isTaken: (name: string) => boolean = () => false,
): void {
  const repeated = names.find(
    ({ name }, i) => isTaken(name) || names.findIndex((other) => other.name === name) < i,
  );
  if (repeated)
    throw new InputError(`\`${repeated.name}\` already has a meaning in this spec`, repeated.span);
}

export const definitionsOf = ({
  definitions,
}: Pick<BehaviourSyntax, 'definitions'>): Map<string, Expression> =>
  new Map(definitions.map(({ variable, value }) => [variable.name, value]));
