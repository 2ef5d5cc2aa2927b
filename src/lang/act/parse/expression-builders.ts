import type { Node } from 'ohm-js';
import type { Identifier, Span } from '../../../base/span.ts';
import type { BinderSyntax, Expression, ParameterSyntax, TypeName } from '../syntax.ts';
import { LIMITS } from './limits.ts';
import { numberValue, stringValue, UNITS } from './literals.ts';
import { applyPrecedence, type Operand, type OperatorUse, spanning } from './operators.ts';
import type { Builders, Reader } from './reader.ts';
import * as errors from './errors.ts';

/** A suffix, or an array's dimension, waiting for what it follows. */
type Extension<T> = (base: T) => T;

const PARAMETER_MODIFIERS = new Set(['memory', 'calldata', 'storage', 'payable']);

export const identifier = (read: Reader, node: Node): Identifier => ({
  name: read.source(node),
  span: read.span(node),
});

function nameOrConstant({ name, span }: Identifier): Expression {
  if (name === '_') return { kind: 'wildcard', span };
  return name === 'true' || name === 'false'
    ? { kind: 'boolean', value: name === 'true', span }
    : { kind: 'name', name, span };
}

function maybeCalled(read: Reader, callee: Expression, optionalArguments: Node): Expression {
  const [node] = optionalArguments.children;
  return node
    ? { kind: 'call', callee, args: read.tree(node), span: spanning(callee.span, read.span(node)) }
    : callee;
}

function conditional(
  read: Reader,
  node: Node,
  ...[, condition, , ifTrue, , ifFalse]: Node[]
): Expression {
  const span = read.span(node);
  return {
    kind: 'conditional',
    condition: read.tree(condition),
    ifTrue: read.tree(ifTrue),
    ifFalse: read.tree(ifFalse),
    span,
  };
}

function conjunction(conditions: readonly Expression[]): Expression | undefined {
  if (conditions.length === 0) return undefined;
  return conditions.reduce((left, right) => ({
    kind: 'binary',
    operator: 'and',
    left,
    right,
    span: spanning(left.span, right.span),
  }));
}

const extended = <T>(base: T, extensions: readonly Extension<T>[]): T =>
  extensions.reduce((inner, extend) => extend(inner), base);
const namedType = (name: string, span: Span): TypeName => ({ kind: 'named', name, span });

/** The builders for expressions.ohm. */
export const EXPRESSION_BUILDERS: Builders = {
  Expression(read, node, first, infixes, rest): Expression {
    const operands = [read.tree<Operand>(first), ...read.trees<Operand>(rest)];
    const operators = read.trees<OperatorUse>(infixes);
    if (
      operands.reduce((sum, { prefixes }) => sum + prefixes.length, operators.length) >
      LIMITS.operators
    ) {
      throw errors.tooManyOperators(read.span(node));
    }
    return applyPrecedence(operands, operators, read.options.klab ?? false);
  },
  Operand: (read, _, prefixes, primary, suffixes): Operand => ({
    prefixes: read.trees(prefixes),
    value: extended(read.tree<Expression>(primary), read.trees(suffixes)),
  }),
  infix: (read, node, kind): OperatorUse => ({
    ...identifier(read, node),
    isDeclared: kind.child(0).ctorName === 'declaredOperator',
  }),
  prefix: identifier,
  identifier,

  number: (read, node): Expression => ({
    kind: 'number',
    value: numberValue(read.source(node), read.span(node)),
    span: read.span(node),
  }),
  quantity: (read, node, number, _spaces, unit): Expression => ({
    kind: 'number',
    value: numberValue(read.source(number), read.span(node), UNITS[read.source(unit)]),
    span: read.span(node),
  }),
  string: (read, node): Expression => ({
    kind: 'string',
    bytes: stringValue(read.source(node), read.span(node)),
    span: read.span(node),
  }),
  Primary_group(read, node, _open, first, _commas, rest): Expression {
    const items = [read.tree<Expression>(first), ...read.trees<Expression>(rest)];
    return items.length === 1
      ? { ...items[0], span: read.span(node) }
      : { kind: 'tuple', items, span: read.span(node) };
  },
  Primary_array: (read, node, _open, items): Expression => ({
    kind: 'array',
    items: read.trees(items),
    span: read.span(node),
  }),
  Primary_hashIf: conditional,
  Primary_if: conditional,
  Primary_quantifier: (read, node, word, _open, binders, _commas, body): Expression => {
    const parts = read.trees<{ binder: BinderSyntax; filter?: Expression }>(binders);
    return {
      kind: 'quantifier',
      quantifier: read.source(word) as 'forall' | 'exists' | 'sum',
      binders: parts.map(({ binder }) => binder),
      filter: conjunction(parts.flatMap(({ filter }) => filter ?? [])),
      body: read.tree(body),
      span: read.span(node),
    };
  },
  Primary_name(read, node, word, args): Expression {
    const name = identifier(read, word);
    const isCalled = args.numChildren > 0;
    if (isCalled && name.name === 'forall')
      throw errors.quantifierWithoutBinder(read.span(node), name.name);
    return maybeCalled(read, nameOrConstant(name), args);
  },

  Suffix_index:
    (read, node, _open, index): Extension<Expression> =>
    (object) => ({
      kind: 'index',
      object,
      index: read.tree(index),
      span: spanning(object.span, read.span(node)),
    }),
  Suffix_member:
    (read, _, _dot, word, args): Extension<Expression> =>
    (object) => {
      const member = identifier(read, word);
      return maybeCalled(
        read,
        { kind: 'member', object, member, span: spanning(object.span, member.span) },
        args,
      );
    },
  Suffix_sort: (): Extension<Expression> => (annotated) => annotated,
  Arguments: (read, _, _open, args): Expression[] => read.trees(args),
  Argument(read, node, parts): Expression {
    const items = read.trees<Expression>(parts);
    return items.length === 1 ? items[0] : { kind: 'juxtaposition', items, span: read.span(node) };
  },
  spacedVariable: (read, node): Expression => nameOrConstant(identifier(read, node)),

  FilteredBinder: (read, _, binder, _where, filter) => ({
    binder: read.tree(binder),
    filter: read.optional(filter),
  }),
  Binder_typed: (read, _, variable, _colon, type): BinderSyntax => ({
    variable: read.tree(variable),
    type: read.tree(type),
  }),
  Binder_below: (read, _, variable, _less, below): BinderSyntax => ({
    variable: read.tree(variable),
    below: read.tree(below),
  }),

  Type: (read, _, base, dimensions): TypeName =>
    extended(read.tree<TypeName>(base), read.trees(dimensions)),
  BaseType_tuple: (read, node, _word, fields): TypeName => ({
    kind: 'tuple',
    fields: read.tree(fields),
    span: read.span(node),
  }),
  BaseType_payable: (read, node): TypeName => namedType('address', read.span(node)),
  BaseType_named: (read, node): TypeName => namedType(read.source(node), read.span(node)),
  Dimension:
    (read, node, _open, size): Extension<TypeName> =>
    (element) => {
      const length = read.optional<{ value: bigint }>(size)?.value;
      const span = spanning(element.span, read.span(node));
      return {
        kind: 'array',
        element,
        length: length === undefined ? undefined : Number(length),
        span,
      };
    },
  Parameters: (read, _, _open, parameters): ParameterSyntax[] => read.trees(parameters),
  Parameter(read, _, type, rest): ParameterSyntax {
    const words = read.trees<Identifier>(rest);
    // klab takes the second word as the name, even in `bytes calldata d`.
    const names = read.options.klab
      ? words.slice(0, 1)
      : words.filter(({ name }) => !PARAMETER_MODIFIERS.has(name));
    if (names.length > 1) throw errors.extraParameterWord(names[1].span);
    return { type: read.tree(type), name: names[0] };
  },
};
