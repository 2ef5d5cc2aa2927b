// The expressions of the spec form, and what can be told from their shape.
import type { Identifier, Span } from '../base/span.ts';
import type { AbiType, StorageType, ValueType } from '../contract/contract.ts';

/** The account that a goal is about, and the variable that holds its address. */
export const SELF = 'ACCT_ID';
/** In a loop's invariant, the account whose code is running. */
export const RUNNING = '#running';
/** The state before a write, a summarised call, a loop, or a call to unknown code. */
export const OLD = '#old';
/** The state in which a behaviour's call begins. */
export const START = '#start';

/** The variables that a behaviour has for its message. */
export const MESSAGE_VARIABLES = [SELF, 'CALLER_ID', 'VCallValue', 'VCallDepth', 'VGas'];
/** In a rule, whether the last call kept all its storage accesses on one side of unknown code. */
export const REENTRY_SAFE = 'reentrySafe';

export const BLOCK_FIELDS = {
  ORIGIN_ID: 'origin',
  COINBASE: 'coinbase',
  TIME: 'timestamp',
  BLOCK_NUMBER: 'number',
  VChainId: 'chainId',
  GAS_PRICE: 'gasPrice',
  PREVRANDAO: 'prevRandao',
  GAS_LIMIT: 'gasLimit',
  BASE_FEE: 'baseFee',
  BLOB_BASE_FEE: 'blobBaseFee',
} as const;

export type BlockName = keyof typeof BLOCK_FIELDS;

/** `/` and `%` truncate toward zero. `div` and `mod` are Euclidean. */
export type Arithmetic =
  | '+'
  | '-'
  | '*'
  | '^'
  | '/'
  | '%'
  | 'div'
  | 'mod'
  | '<<'
  | '>>'
  | '&'
  | '|'
  | 'xor'
  | '<'
  | '<='
  | '>'
  | '>=';

export type Infix = Arithmetic | '==' | '=/=' | 'and' | 'or' | 'implies' | 'xorBool';

/** operators.ts says what each means. */
export type Operation =
  | Infix
  | 'not'
  | 'min'
  | 'max'
  | 'abs'
  | 'ceilDiv'
  | 'evmDiv'
  | 'evmMod'
  | 'chop'
  | 'signed'
  | 'number'
  | 'indicator'
  | 'word'
  | 'fits'
  | 'fitsUnsigned'
  | 'fitsSigned'
  | 'concat'
  | 'packed'
  | 'zeros'
  | 'take'
  | 'drop'
  | 'asWord'
  | 'asBytes'
  | 'wideWord'
  | 'constant'
  | 'wordOf'
  | 'encoded'
  | 'keccak'
  | 'sha256'
  | 'ripemd160'
  | 'ecrecover'
  | 'newAddress'
  | 'load'
  | 'defined'
  | 'unchecked'
  | 'apart'
  | 'besideNumber';

export interface Variable {
  readonly name: string;
  readonly type: AbiType;
}

/** It ranges over a type, or over 0 to `below` - 1. It hides no other variable. */
export type Binder = Identifier & ({ readonly type: ValueType } | { readonly below: Expr });

/** A variable of the source, as it lies on the stack at the head of a loop. */
export interface Local {
  readonly kind: 'local';
  readonly name: string;
  /** The number of items above its first word. */
  readonly depth: number;
  readonly words: number;
  readonly type: StorageType;
  readonly location: 'calldata' | 'memory' | 'storage';
}

/**
 * What depends on the state in which it is read. An account may hold one of several contracts, so
 * its variables, constants and functions go by the names that its source gives them.
 */
export type StateExpr = { readonly span: Span } & (
  | { readonly kind: 'block'; readonly name: BlockName }
  | {
      readonly kind: 'account';
      readonly fact: 'balance' | 'nonce' | 'codeSize';
      readonly address: Expr;
    }
  /** A state variable or a constant: `total`, `Base.total`, `Phase.Open`. */
  | { readonly kind: 'declared'; readonly account: string; readonly path: readonly string[] }
  | {
      readonly kind: 'slot';
      readonly account: string;
      readonly space: 'storage' | 'transient';
      readonly slot: Expr;
    }
  | {
      readonly kind: 'ghost';
      readonly account: string;
      readonly name: string;
      readonly args: readonly Expr[];
    }
  | {
      readonly kind: 'view';
      readonly account: string;
      readonly function: Identifier;
      readonly args: readonly Expr[];
    }
  /** Whether an account's storage, or without one all ether, is as in another state. */
  | { readonly kind: 'same'; readonly state: string; readonly account?: string }
  | { readonly kind: 'memory'; readonly offset: Expr }
  | Local
);

/**
 * An expression whose names are resolved: the kind of each node says what it reads, whatever
 * language it came from. In Act, `balanceOf[who] + FEE` may become the operator `+` on an `index`
 * into the `declared` variable `balanceOf` by the `variable` `who`, and on the `definition` `FEE`.
 * Integers are unbounded, and an expression may have no value, as where it divides by zero.
 */
export type Expr =
  | StateExpr
  | ({ readonly span: Span } & (
      | { readonly kind: 'literal'; readonly value: bigint | boolean | Uint8Array }
      | { readonly kind: 'variable'; readonly name: string }
      /** It stands for its body, which all its uses share. It may have no name. */
      | { readonly kind: 'definition'; readonly name: string; readonly body: Expr }
      /** The body as it reads in a snapshot, in `OLD` or in `START`. */
      | { readonly kind: 'at'; readonly state: string; readonly body: Expr }
      /** Only `fits` and `wordOf` have a type. */
      | {
          readonly kind: 'operator';
          readonly operator: Operation;
          readonly args: readonly Expr[];
          readonly type?: AbiType;
        }
      /** A function that the project's lemma files define. */
      | { readonly kind: 'function'; readonly name: string; readonly args: readonly Expr[] }
      | { readonly kind: 'tuple' | 'array'; readonly args: readonly Expr[] }
      | { readonly kind: 'member'; readonly object: Expr; readonly member: Identifier }
      | { readonly kind: 'index'; readonly object: Expr; readonly index: Expr }
      | {
          readonly kind: 'conditional';
          readonly condition: Expr;
          readonly ifTrue: Expr;
          readonly ifFalse: Expr;
        }
      | {
          readonly kind: 'quantifier';
          readonly quantifier: 'forall' | 'exists' | 'sum';
          readonly binders: readonly Binder[];
          readonly filter?: Expr;
          readonly body: Expr;
        }
    ));

export type ExprOf<K extends Expr['kind']> = Expr & { readonly kind: K };

/** Applies an operator. A constant stands for its literal. */
export type Builder = (operator: Operation, ...args: (Expr | bigint | Uint8Array)[]) => Expr;

/** Builds expressions that all have the span. */
export const builderAt =
  (span: Span): Builder =>
  (operator, ...operands) => {
    const args = operands.map((value): Expr =>
      typeof value === 'bigint' || value instanceof Uint8Array
        ? { kind: 'literal', value, span }
        : value,
    );
    return { kind: 'operator', operator, args, span };
  };

export const fitting = (type: AbiType, value: Expr, span = value.span): Expr => ({
  kind: 'operator',
  operator: 'fits',
  type,
  args: [value],
  span,
});

/** The expression, computed once however often it is used. */
export const shared = (body: Expr, name = ''): Expr => ({
  kind: 'definition',
  name,
  body,
  span: body.span,
});

export const boundsOf = (binders: readonly Binder[]): Expr[] =>
  binders.flatMap((binder) => ('below' in binder ? [binder.below] : []));

export function childrenOf(expression: Expr): readonly Expr[] {
  switch (expression.kind) {
    case 'account':
      return [expression.address];
    case 'slot':
      return [expression.slot];
    case 'memory':
      return [expression.offset];
    case 'definition':
    case 'at':
      return [expression.body];
    case 'member':
      return [expression.object];
    case 'index':
      return [expression.object, expression.index];
    case 'conditional':
      return [expression.condition, expression.ifTrue, expression.ifFalse];
    case 'quantifier':
      return [...boundsOf(expression.binders), expression.filter ?? [], expression.body].flat();
    default:
      return 'args' in expression ? expression.args : [];
  }
}

/** The expressions and all their parts, each once, as far as `enters` lets the walk go. */
export function partsIn(
  expressions: readonly Expr[],
  enters: (part: Expr) => boolean = () => true,
): Expr[] {
  const parts = new Set<Expr>();
  const visit = (part: Expr): void => {
    if (parts.has(part)) return;
    parts.add(part);
    if (enters(part)) childrenOf(part).forEach(visit);
  };
  expressions.forEach(visit);
  return [...parts];
}

/** The parts that stand in the expression's own text, and not in the definitions that it uses. */
export const writtenIn = (expression: Expr): Expr[] =>
  partsIn([expression], (part) => part.kind !== 'definition' || part.name === '');

const mentioned = new WeakMap<Expr, ReadonlySet<string>>();

/** The free variables, and the accounts whose state is read. */
export function mentionsOf(expression: Expr): ReadonlySet<string> {
  const known = mentioned.get(expression);
  if (known) return known;
  const names = new Set(childrenOf(expression).flatMap((child) => [...mentionsOf(child)]));
  if (expression.kind === 'variable') names.add(expression.name);
  if ('account' in expression && expression.account) names.add(expression.account);
  if (expression.kind === 'quantifier')
    for (const { name } of expression.binders) names.delete(name);
  mentioned.set(expression, names);
  return names;
}
