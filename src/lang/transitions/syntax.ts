// Specs in today's Act, as they are written.
import type { Identifier, Span } from '../../base/span.ts';
import type { ValueType } from '../../contract/contract.ts';
import type { Infix } from '../../spec/expression.ts';

export type Type =
  | ValueType
  | { readonly kind: 'bytes' | 'string' }
  | { readonly kind: 'array'; readonly element: Type; readonly length: number }
  | { readonly kind: 'mapping'; readonly key: ValueType; readonly value: Type }
  | StructType
  /** `Token` in storage, and `address<Token>` in a signature. */
  | { readonly kind: 'contract'; readonly name: Identifier };

export interface StructType {
  readonly kind: 'struct';
  readonly members: readonly { readonly name: string; readonly type: Type }[];
}

export type Entry = readonly [key: Term, value: Term];
export type MemberValue = readonly [name: Identifier, value: Term];

export type Term = { readonly span: Span } & (
  | { readonly kind: 'number'; readonly value: bigint }
  | { readonly kind: 'boolean'; readonly value: boolean }
  | { readonly kind: 'string'; readonly bytes: Uint8Array }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'member'; readonly object: Term; readonly member: Identifier }
  | { readonly kind: 'index'; readonly object: Term; readonly index: Term }
  | { readonly kind: 'unary'; readonly operator: '-' | 'not'; readonly operand: Term }
  | { readonly kind: 'binary'; readonly operator: Infix; readonly left: Term; readonly right: Term }
  | {
      readonly kind: 'conditional';
      readonly condition: Term;
      readonly ifTrue: Term;
      readonly ifFalse: Term;
    }
  | { readonly kind: 'array'; readonly items: readonly Term[] }
  /** `base[key => value]`. Without a base, all other keys have their default. */
  | { readonly kind: 'entries'; readonly base?: Term; readonly entries: readonly Entry[] }
  /** `{ price: 1 }`. A member that is left out has its default. */
  | { readonly kind: 'members'; readonly members: readonly MemberValue[] }
  | { readonly kind: 'inRange'; readonly type: Type; readonly operand: Term }
  | { readonly kind: 'pre' | 'post' | 'address'; readonly operand: Term }
  | {
      readonly kind: 'new';
      readonly contract: Identifier;
      readonly value?: Term;
      readonly args: readonly Term[];
    }
);

export type TermOf<K extends Term['kind']> = Term & { readonly kind: K };

export const ADDRESS_NAMES = ['CALLER', 'ORIGIN', 'THIS', 'COINBASE'];
export const NUMBER_NAMES = [
  'CALLVALUE',
  'TIMESTAMP',
  'BLOCKNUMBER',
  'CHAINID',
  'GASLIMIT',
  'DIFFICULTY',
  'CALLDEPTH',
  'BLOCKHASH',
  'NONCE',
];

export interface Typed {
  readonly name: Identifier;
  readonly type: Type;
}

export interface Case {
  /** Absent for the one case of an action that has no others. */
  readonly condition?: Term;
  readonly creates: readonly (Typed & { readonly value: Term; readonly span: Span })[];
  readonly updates: readonly { readonly target: Term; readonly value: Term; readonly span: Span }[];
  readonly returns?: Term;
}

/** A constructor or a transition. */
export interface Action {
  readonly kind: 'constructor' | 'transition';
  readonly name: Identifier;
  readonly inputs: readonly Typed[];
  readonly isPayable: boolean;
  readonly output?: Type;
  readonly iff: readonly Term[];
  readonly cases: readonly Case[];
  readonly ensures: readonly Term[];
  readonly invariants: readonly Term[];
  /** Its first line. */
  readonly span: Span;
}

/** What stands from one header to the next. */
export type Block =
  | { readonly kind: 'contract'; readonly name: Identifier }
  | { readonly kind: 'struct'; readonly name: Identifier; readonly members: readonly Typed[] }
  | Action;

export interface ContractSpec {
  readonly name: Identifier;
  /** What its constructor creates, without `BALANCE`. */
  readonly fields: readonly Typed[];
  readonly creation: Action;
  readonly transitions: readonly Action[];
}

/** The ether of a contract, which specs treat as one of its variables. */
export const BALANCE = 'BALANCE';
