// What a CVL expression comes to. Data is computed when the rule runs, and all else is known here.
import { InputError } from '../../base/input-error.ts';
import type { Identifier, Span } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import type { StorageType, ValueType } from '../../contract/contract.ts';
import { ADDRESS, UINT256 } from '../../contract/values.ts';
import { type BlockName, builderAt, type Expr, type ExprOf } from '../../spec/expression.ts';
import type { Account, Method } from './scene.ts';
import type { ItemOf } from './syntax.ts';
import { areAlike, BOOL, type Type, typeName } from './types.ts';

export interface Data {
  readonly kind: 'data';
  readonly type: Type;
  readonly expr: Expr;
  /** Set for the name of a contract. */
  readonly account?: Account;
}

export type Meaning =
  | Data
  /** By the name of each field, as in `msg.sender`. `prefix` is the part of one that has been written. */
  | {
      readonly kind: 'env';
      readonly fields: Readonly<Record<string, Expr>>;
      readonly prefix?: string;
    }
  | { readonly kind: 'method'; readonly method: Method }
  | { readonly kind: 'signature'; readonly selector: bigint; readonly method?: Method }
  | { readonly kind: 'calldataarg'; readonly name: string }
  /** A snapshot, or the part of it that is to be compared. */
  | { readonly kind: 'storage'; readonly name: string; readonly part?: Meaning }
  /** A ghost with some of its keys. `state` is the snapshot that it is read in. */
  | {
      readonly kind: 'ghost';
      readonly ghost: ItemOf<'ghost'>;
      readonly keys: readonly Expr[];
      readonly state?: string;
    }
  | { readonly kind: 'place'; readonly expr: Expr; readonly type: StorageType }
  /** The struct at an ERC-7201 slot. */
  | { readonly kind: 'namespace'; readonly account: Account; readonly name: string }
  | { readonly kind: 'nativeBalances' | 'nativeCodesize' }
  /** The results of a call that gives none, or more than one. */
  | { readonly kind: 'results'; readonly items: readonly Meaning[] };

export type MeaningOf<K extends Meaning['kind']> = Meaning & { readonly kind: K };

/** The fields of an `env`. A counterexample shows the first five. */
export const ENV_FIELDS: Readonly<
  Record<string, { readonly type: ValueType; readonly block?: BlockName }>
> = {
  'msg.sender': { type: ADDRESS },
  'msg.value': { type: UINT256 },
  'block.timestamp': { type: UINT256, block: 'TIME' },
  'block.number': { type: UINT256, block: 'BLOCK_NUMBER' },
  'tx.origin': { type: ADDRESS, block: 'ORIGIN_ID' },
  'block.basefee': { type: UINT256, block: 'BASE_FEE' },
  'block.blobbasefee': { type: UINT256, block: 'BLOB_BASE_FEE' },
  'block.coinbase': { type: ADDRESS, block: 'COINBASE' },
  'block.difficulty': { type: UINT256, block: 'PREVRANDAO' },
  'block.gaslimit': { type: UINT256, block: 'GAS_LIMIT' },
};

export const data = (type: Type, expr: Expr): Data => ({ kind: 'data', type, expr });
export const literal = (value: bigint | boolean | Uint8Array, span: Span): Expr => ({
  kind: 'literal',
  value,
  span,
});
export const variableNamed = (name: string, span: Span): ExprOf<'variable'> => ({
  kind: 'variable',
  name,
  span,
});
export const addressOf = (account: Account, span: Span): Data => ({
  ...data(ADDRESS, variableNamed(account.name, span)),
  account,
});

export const allOf = (conditions: readonly Expr[], span: Span): Expr =>
  conditions.length === 0
    ? literal(true, span)
    : conditions.reduce((a, b) => builderAt(span)('and', a, b));

export const choice = (
  condition: Expr,
  ifTrue: Expr,
  ifFalse: Expr,
  span = condition.span,
): Expr => ({
  kind: 'conditional',
  condition,
  ifTrue,
  ifFalse,
  span,
});

export const resultsOf = (items: readonly Meaning[]): Meaning =>
  items.length === 1 ? items[0] : { kind: 'results', items };
export const itemsOf = (meaning: Meaning): readonly Meaning[] =>
  meaning.kind === 'results' ? meaning.items : [meaning];

export function describe(meaning: Meaning): string {
  if (meaning.kind === 'results')
    return meaning.items.length === 0 ? 'nothing' : `${meaning.items.length} values`;
  return meaning.kind === 'data' ? `of type ${typeName(meaning.type)}` : `a ${meaning.kind}`;
}

export const mismatch = (expected: string, found: Meaning, span: Span): InputError =>
  new InputError(`expected ${expected}, but this is ${describe(found)}`, span);

export const noMember = (
  object: Meaning,
  { name, span }: Identifier,
  known: readonly string[] = [],
): InputError =>
  new InputError(
    `this is ${describe(object)}, with no member \`${name}\`.${didYouMean(name, known)}`,
    span,
  );

export function asData(meaning: Meaning, span: Span): Data {
  if (meaning.kind !== 'data') throw mismatch('a value', meaning, span);
  return meaning;
}

/** The value where one of the type is expected. */
export function asType(type: Type, meaning: Meaning, span: Span): Expr {
  const { type: found, expr } = asData(meaning, span);
  if (expr.kind === 'literal' && expr.value instanceof Uint8Array && type.kind === 'fixedBytes')
    return expr;
  const isEmptyList = expr.kind === 'array' && expr.args.length === 0 && type.kind === 'array';
  if (!isEmptyList && !areAlike(found, type)) throw mismatch(typeName(type), meaning, span);
  if (found.kind === 'mathint' && !found.isConstant && type.kind !== 'mathint')
    throw new InputError(
      `this is a mathint, which may not fit; write \`require_${typeName(type)}(...)\` or \`assert_${typeName(type)}(...)\``,
      span,
    );
  return expr;
}

/** A `bool` that was stored or returned is a number. */
export function asCondition(meaning: Meaning, span: Span): Expr {
  const expr = { ...asType(BOOL, meaning, span), span };
  const isComputed =
    expr.kind === 'operator'
      ? expr.operator !== 'unchecked'
      : expr.kind === 'quantifier' || expr.kind === 'literal';
  return isComputed ? expr : builderAt(span)('=/=', expr, 0n);
}
