// What a test's arguments meet beyond their ABI types.
import { type Span, textOf } from '../../base/span.ts';
import { nodesIn } from '../../contract/ast.ts';
import type { AbiType, AstNode, Contract } from '../../contract/contract.ts';
import { asked } from '../../kernel/evm/index.ts';
import { builderAt, type Expr, type Variable } from '../../spec/expression.ts';
import type { Test } from './discovery.ts';
import { commentsOn } from './inline-config.ts';

const itemOf = (object: Expr, index: Expr): Expr => ({
  kind: 'index',
  object,
  index,
  span: object.span,
});

const fieldOf = (tuple: Expr, position: number): Expr =>
  itemOf(tuple, { kind: 'literal', value: BigInt(position), span: tuple.span });

const lengthOf = (object: Expr): Expr => ({
  kind: 'member',
  object,
  member: { name: 'length', span: object.span },
  span: object.span,
});

/** `depth` counts the arrays around this one. */
function ofEachItem(array: Expr, depth: number, boundsOf: (item: Expr) => Expr[]): Expr[] {
  const [name, { span }] = [`#index${depth}`, array];
  const binders = [{ name, span, below: lengthOf(array) }];
  return boundsOf(itemOf(array, { kind: 'variable', name, span })).map((body) => ({
    kind: 'quantifier',
    quantifier: 'forall',
    binders,
    body,
    span,
  }));
}

/** The ABI has an enum as any `uint8`, on most of which the decoder reverts. */
export function enumBounds(typeName: AstNode, value: Expr, contract: Contract, depth = 0): Expr[] {
  if (typeName.nodeType === 'ArrayTypeName')
    return ofEachItem(value, depth, (item) =>
      enumBounds(typeName.baseType as AstNode, item, contract, depth + 1),
    );
  const declared =
    typeName.nodeType === 'UserDefinedTypeName'
      ? contract.declaration(typeName.referencedDeclaration as number)
      : undefined;
  if (declared?.nodeType === 'EnumDefinition')
    return [builderAt(value.span)('<', value, BigInt(nodesIn(declared, 'members').length))];
  const members = declared?.nodeType === 'StructDefinition' ? nodesIn(declared, 'members') : [];
  return members.flatMap((member, i) =>
    enumBounds(member.typeName as AstNode, fieldOf(value, i), contract, depth),
  );
}

export const ANNOTATED_LENGTHS = asked(
  'annotated lengths',
  "Arguments have the lengths that the test's `@custom:kontrol` comments give them.",
);

/** By the name of an argument or of a field: `proof: 10 2, name: 32` gives a length for each dimension. */
function lengthsUnder(tag: string, test: Test): Map<string, bigint[]> {
  const annotations = commentsOn(test, tag).flatMap((comment) =>
    textOf(comment).split(tag).slice(1),
  );
  const entries = annotations.flatMap((rest) => [
    ...rest.split('@')[0].matchAll(/([\w$]+)\s*:\s*(\d+(?: +\d+)*)/g),
  ]);
  return new Map(entries.map(([, name, lengths]) => [name, lengths.split(/ +/).map(BigInt)]));
}

/** Kontrol's annotations. What they do not name keeps every length. */
export function annotatedLengths(test: Test, variables: readonly Variable[], span: Span): Expr[] {
  const ofArrays = lengthsUnder('@custom:kontrol-array-length-equals', test);
  const ofBytes = lengthsUnder('@custom:kontrol-bytes-length-equals', test);
  const hasLength = (value: Expr, length: bigint | undefined): Expr[] =>
    length === undefined ? [] : [builderAt(span)('==', lengthOf(value), length)];
  const boundsOf = (
    name: string,
    type: AbiType,
    value: Expr,
    depth: number,
    dimension = 0,
  ): Expr[] => {
    if (type.kind === 'bytes' || type.kind === 'string')
      return hasLength(value, ofBytes.get(name)?.[0]);
    if (type.kind === 'tuple')
      return type.fields.flatMap((field, i) =>
        boundsOf(field.name, field.type, fieldOf(value, i), depth),
      );
    if (type.kind !== 'array') return [];
    const isDynamic = type.length === undefined;
    return [
      ...hasLength(value, isDynamic ? ofArrays.get(name)?.[dimension] : undefined),
      ...ofEachItem(value, depth, (item) =>
        boundsOf(name, type.element, item, depth + 1, dimension + Number(isDynamic)),
      ),
    ];
  };
  return variables.flatMap(({ name, type }) =>
    boundsOf(name, type as AbiType, { kind: 'variable', name, span }, 0),
  );
}
