import type { Identifier, Span } from '../../base/span.ts';
import type { Infix } from '../../spec/expression.ts';

/**
 * Each operator has one name here, whichever way it was spelled: `+` and `+Int`, `and` and
 * `andBool`.
 */
export type BinaryOperator = Infix | ':' | '++';

/** A type as written: `uint256`, `(address to, uint96)[]`, `address Token`. */
export type TypeName = { readonly span: Span } & (
  | { readonly kind: 'named'; readonly name: string; readonly holds?: Identifier }
  | { readonly kind: 'array'; readonly element: TypeName; readonly length?: number }
  | { readonly kind: 'tuple'; readonly fields: readonly ParameterSyntax[] }
);

export interface ParameterSyntax {
  readonly type: TypeName;
  readonly name?: Identifier;
}

export interface Declaration {
  readonly variable: Identifier;
  readonly type: TypeName;
}

/** `a : address` ranges over a type, `i < n` over 0 to n - 1. */
export type BinderSyntax =
  | Declaration
  | { readonly variable: Identifier; readonly below: Expression };

export type Expression = { readonly span: Span } & (
  | { readonly kind: 'number'; readonly value: bigint }
  | { readonly kind: 'boolean'; readonly value: boolean }
  | { readonly kind: 'string'; readonly bytes: Uint8Array }
  | { readonly kind: 'wildcard' }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'member'; readonly object: Expression; readonly member: Identifier }
  | { readonly kind: 'index'; readonly object: Expression; readonly index: Expression }
  | { readonly kind: 'call'; readonly callee: Expression; readonly args: readonly Expression[] }
  | { readonly kind: 'unary'; readonly operator: '-' | 'not' | '~'; readonly operand: Expression }
  | {
      readonly kind: 'binary';
      readonly operator: BinaryOperator;
      readonly left: Expression;
      readonly right: Expression;
    }
  | {
      readonly kind: 'conditional';
      readonly condition: Expression;
      readonly ifTrue: Expression;
      readonly ifFalse: Expression;
    }
  | {
      readonly kind: 'quantifier';
      readonly quantifier: 'forall' | 'exists' | 'sum';
      readonly binders: readonly BinderSyntax[];
      readonly filter?: Expression;
      readonly body: Expression;
    }
  /** The value of a definition with parameters. */
  | {
      readonly kind: 'template';
      readonly parameters: readonly Identifier[];
      readonly body: Expression;
    }
  /** `(a, b)` and `[a, b]`. */
  | { readonly kind: 'tuple' | 'array'; readonly items: readonly Expression[] }
  /** K's space-separated lists: `keccakIntList(A B C)`. */
  | { readonly kind: 'juxtaposition'; readonly items: readonly Expression[] }
);

/** `before` or `before => after`. */
export interface Rewrite {
  readonly before: Expression;
  readonly after?: Expression;
  readonly span: Span;
}

/**
 * `key |-> before => after`, or for many keys at once
 * `forall(who : address, key |-> before => after)`.
 */
export interface StorageEntry extends Rewrite {
  readonly binders: readonly BinderSyntax[];
  readonly key: Expression;
}

export interface StorageBlock {
  /** Absent for the contract's own storage. */
  readonly account?: Identifier;
  readonly creates: boolean;
  readonly entries: readonly StorageEntry[];
  readonly span: Span;
}

export interface InterfaceSyntax {
  /** A function's name, or `constructor`, `fallback` or `receive`. */
  readonly name: Identifier;
  readonly parameters: readonly ParameterSyntax[];
  readonly isInternal: boolean;
  readonly span: Span;
}

export interface Condition {
  readonly expression: Expression;
  /** Set under `iff in range T`. */
  readonly range?: TypeName;
}

export type GasSyntax = { readonly span: Span } & (
  | { readonly kind: 'exact' | 'atMost'; readonly cost: Expression }
  | { readonly kind: 'rewrite'; readonly before: Expression; readonly after: Expression }
);

/**
 * A line under `reverts`: `Error("text")`, `Panic(0x11)`, `Custom(a, b)` or a string, then maybe
 * `if condition`.
 */
export interface RevertSyntax {
  readonly reason: Expression;
  readonly condition?: Expression;
  readonly span: Span;
}

/** `C.name`, or `name` alone for the same contract. */
export interface SpecReference {
  readonly contract?: Identifier;
  readonly name: Identifier;
  readonly span: Span;
}

/** `decreases a, b`. */
export interface MeasureSyntax {
  readonly items: readonly Expression[];
  readonly span: Span;
}

/** `loop f`, `loop Library.f` or `loop f 2`, and the lines under it. */
export interface LoopSyntax {
  readonly owner?: Identifier;
  readonly name: Identifier;
  /** Which of the function's loops, counted from 1 in the order of the source. */
  readonly position?: Expression & { readonly kind: 'number' };
  readonly invariant: readonly Expression[];
  readonly measure?: MeasureSyntax;
  readonly span: Span;
}

export interface BehaviourSyntax {
  readonly kind: 'behaviour' | 'failure';
  readonly name: Identifier;
  readonly contract: Identifier;
  /** The header line. */
  readonly span: Span;
  /** Absent for a `lemma` fragment. */
  readonly interface?: InterfaceSyntax;
  readonly declarations: readonly Declaration[];
  /** In the order written; a repeated block or key is kept as written. */
  readonly storage: readonly StorageBlock[];
  readonly balances: readonly (Rewrite & { readonly account?: Identifier })[];
  /** Absent when there is no `iff` header, and so no fail claim. */
  readonly iff?: readonly Condition[];
  readonly assumptions: readonly Expression[];
  readonly definitions: readonly { readonly variable: Identifier; readonly value: Expression }[];
  readonly postconditions: readonly Expression[];
  readonly returns?: { readonly items: readonly Expression[]; readonly span: Span };
  readonly returnsRaw?: Expression;
  /** Absent when logs are free; empty when there must be none. */
  readonly emits?: { readonly events: readonly Expression[]; readonly span: Span };
  readonly reverts: readonly RevertSyntax[];
  readonly calls: readonly SpecReference[];
  readonly loops: readonly LoopSyntax[];
  readonly gas?: GasSyntax;
  readonly failGas?: Expression;
  readonly stack?: Rewrite;
  readonly pc?: Rewrite;
  /** What goes down each time that an act with a `pc` is applied to itself. */
  readonly measure?: MeasureSyntax;
}

/** The lines under `assuming f(args)`, which are assumed in calls of that function only. */
export interface FunctionAssumption {
  readonly name: Identifier;
  /** `f(address to, uint256)` gives types, `f(to, amount)` only names. */
  readonly parameters: readonly Partial<ParameterSyntax>[];
  readonly conditions: readonly Expression[];
  readonly span: Span;
}

interface Titled {
  readonly name: Identifier;
  readonly contract: Identifier;
  /** The header line. */
  readonly span: Span;
  readonly declarations: readonly Declaration[];
}

/** A line under `callees`: an account that holds the code of one of these contracts. */
export interface CalleeList {
  readonly account: Identifier;
  readonly contracts: readonly Identifier[];
}

/** What invariants and properties share. */
export interface ProtocolSections extends Titled {
  readonly callees: readonly CalleeList[];
  readonly definitions: BehaviourSyntax['definitions'];
  readonly using: readonly SpecReference[];
  readonly loops: readonly LoopSyntax[];
}

export interface InvariantSyntax extends ProtocolSections {
  readonly kind: 'invariant';
  /** Never empty. */
  readonly holds: readonly Expression[];
  /** The standing conditions under `assuming`. */
  readonly assumptions: readonly Expression[];
  readonly functionAssumptions: readonly FunctionAssumption[];
  /** The weaker invariant that re-entering calls keep. */
  readonly duringCalls?: readonly Expression[];
}

/** `f`, or `f(uint256)` to pick one overload. */
export interface FunctionReference {
  readonly name: Identifier;
  readonly parameters?: readonly ParameterSyntax[];
}

/** What a call step says about its message. */
export interface CallParties {
  /** Absent for the contract that the property is about. */
  readonly account?: Identifier;
  readonly sender?: Expression;
  readonly value?: Expression;
  readonly time?: Expression;
}

export interface CallStep extends CallParties {
  readonly kind: 'call';
  /**
   * `call` drops the runs that revert, `try` keeps them, `must` claims that there are none,
   * `reverts` that there are no others.
   */
  readonly mode: 'call' | 'try' | 'must' | 'reverts';
  /** The first name before `:= try`. */
  readonly success?: Identifier;
  /** Names for the returned values; `_` skips one. */
  readonly results: readonly Identifier[];
  readonly name: Identifier;
  readonly args: readonly Expression[];
}

export interface AnyCallStep extends CallParties {
  readonly kind: 'callAny';
  readonly mode: 'call' | 'try';
  /** Names for whether a `try` succeeded, and for the message. */
  readonly results: readonly Identifier[];
  readonly filter?: {
    readonly kind: 'only' | 'except';
    readonly functions: readonly FunctionReference[];
  };
}

export type StepSyntax = { readonly span: Span } &
  /** An `if` or an `else` holds the steps that follow it and are indented further. */
  (
    | { readonly kind: 'assume' | 'assert' | 'satisfy' | 'if'; readonly condition: Expression }
    | { readonly kind: 'else' }
    | { readonly kind: 'assign'; readonly variable: Identifier; readonly value: Expression }
    | CallStep
    | AnyCallStep
    /** `wait any` has no `seconds`. */
    | { readonly kind: 'wait'; readonly seconds?: Expression }
    | { readonly kind: 'forget' }
    | { readonly kind: 'snapshot' | 'restore'; readonly name: Identifier }
  );

export interface PropertySyntax extends ProtocolSections {
  readonly kind: 'property';
  /** Never empty. */
  readonly steps: readonly StepSyntax[];
}

/** `ghost[key] := value`. */
export interface GhostUpdate {
  /** Keys for all of which it is made at once. */
  readonly binders?: readonly BinderSyntax[];
  readonly target: Expression;
  readonly value: Expression;
}

/** A number that is kept beside the contract's state. Its declarations are its keys. */
export interface GhostSyntax extends Titled {
  readonly kind: 'ghost';
  readonly initially?: Expression;
  /** The `on change` sections. */
  readonly hooks: readonly {
    readonly place: Expression;
    readonly updates: readonly GhostUpdate[];
  }[];
}

/**
 * What stands in for calls to unknown code, or for an internal function. Its declarations are new
 * at each call.
 */
export interface SummarySyntax extends Titled {
  readonly kind: 'summary';
  /** Empty for one that speaks of every call to unknown code. */
  readonly interfaces: readonly InterfaceSyntax[];
  /** Absent if the call may fail for any reason. */
  readonly iff?: readonly Expression[];
  readonly returns?: readonly Expression[];
  readonly postconditions: readonly Expression[];
  readonly updates: readonly GhostUpdate[];
  readonly isTrusted: boolean;
}

export interface EquivalenceSyntax extends Titled {
  readonly kind: 'equivalence';
  readonly second: Identifier;
  readonly interface?: InterfaceSyntax;
  readonly assumptions: readonly Expression[];
  readonly using: readonly SpecReference[];
  /** The lines under `where`. */
  readonly relations: readonly Expression[];
}

export type Spec =
  | BehaviourSyntax
  | EquivalenceSyntax
  | InvariantSyntax
  | PropertySyntax
  | GhostSyntax
  | SummarySyntax;

export const isBehaviour = (spec: Spec): spec is BehaviourSyntax =>
  spec.kind === 'behaviour' || spec.kind === 'failure';

export const nameOf = ({ contract, name }: Pick<Spec, 'contract' | 'name'>): string =>
  `${contract.name}.${name.name}`;

export const referenceName = ({ contract, name }: SpecReference, user: Spec): string =>
  nameOf({ contract: contract ?? user.contract, name });
