// A CVL file as it was written.
import type { Identifier, Span } from '../../base/span.ts';

export interface TypeName {
  /** `uint256`, or `Vault` and `Account`. */
  readonly path: readonly string[];
  /** Undefined for `[]`. */
  readonly dimensions: readonly (number | undefined)[];
  /** For a mapping, the types of its keys and then that of its values. */
  readonly parts?: readonly TypeName[];
  readonly span: Span;
}

export interface Parameter {
  readonly type: TypeName;
  readonly location?: string;
  readonly name?: Identifier;
}

export type Named = Parameter & { readonly name: Identifier };

/** Some functions: `f(uint)`, `Token.f(uint)`, `_.f(uint)` or `Token._`. */
export interface Pattern {
  readonly owner?: Identifier;
  readonly name: Identifier;
  readonly parameters?: readonly Parameter[];
  readonly span: Span;
}

export type Expression = { readonly span: Span } & (
  | { readonly kind: 'number'; readonly value: bigint }
  | { readonly kind: 'string'; readonly value: string }
  /** `moment` is the word after `@`. */
  | { readonly kind: 'name'; readonly name: string; readonly moment?: string }
  | { readonly kind: 'signature'; readonly pattern: Pattern }
  | { readonly kind: 'group' | 'array'; readonly items: readonly Expression[] }
  | { readonly kind: 'prefix'; readonly operator: string; readonly operand: Expression }
  | {
      readonly kind: 'infix';
      readonly operator: string;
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
      readonly word: string;
      readonly variables: readonly Named[];
      readonly body: Expression;
    }
  | { readonly kind: 'member'; readonly object: Expression; readonly member: Identifier }
  | { readonly kind: 'index'; readonly object: Expression; readonly index: Expression }
  | {
      readonly kind: 'call';
      readonly callee: Expression;
      readonly tag?: Identifier;
      readonly args: readonly Expression[];
      readonly at?: Identifier;
    }
);

export type ExpressionOf<K extends Expression['kind']> = Expression & { readonly kind: K };

export type Command = { readonly span: Span } & (
  | { readonly kind: 'block'; readonly body: readonly Command[] }
  | {
      readonly kind: 'require' | 'assert' | 'satisfy';
      readonly condition: Expression;
      readonly message?: string;
    }
  | { readonly kind: 'requireInvariant' | 'reset'; readonly subject: Expression }
  | { readonly kind: 'call'; readonly subject: ExpressionOf<'call'> }
  | {
      readonly kind: 'if';
      readonly condition: Expression;
      readonly ifTrue: Command;
      readonly ifFalse?: Command;
    }
  | { readonly kind: 'return'; readonly values: readonly Expression[] }
  | { readonly kind: 'revert' }
  | {
      readonly kind: 'havoc';
      readonly targets: readonly Expression[];
      readonly condition?: Expression;
    }
  | { readonly kind: 'declare'; readonly variables: readonly Named[]; readonly value?: Expression }
  | { readonly kind: 'assign'; readonly targets: readonly Expression[]; readonly value: Expression }
);

export type CommandOf<K extends Command['kind']> = Command & { readonly kind: K };

export type Summary = { readonly span: Span } & (
  | {
      readonly kind:
        | 'CONSTANT'
        | 'PER_CALLEE_CONSTANT'
        | 'NONDET'
        | 'HAVOC_ECF'
        | 'HAVOC_ALL'
        | 'AUTO'
        | 'ASSERT_FALSE';
    }
  | { readonly kind: 'always'; readonly value: Expression }
  /** Without `targets` it is `DISPATCHER`. */
  | {
      readonly kind: 'dispatch';
      readonly options: Readonly<Record<string, boolean | undefined>>;
      readonly targets?: readonly Pattern[];
      readonly otherwise?: Summary;
    }
  | {
      readonly kind: 'expression';
      readonly value: Expression;
      readonly expects?: readonly Parameter[];
    }
);

/** A line of the `methods` block. */
export interface Entry {
  readonly visibility: 'internal' | 'external' | 'unresolved';
  readonly pattern: Pattern;
  readonly returns?: readonly Parameter[];
  readonly isEnvfree?: boolean;
  readonly isOptional?: boolean;
  readonly env?: Parameter;
  readonly summary?: Summary;
  readonly policy?: string;
  readonly span: Span;
}

export interface Filter {
  readonly variable: Identifier;
  readonly condition: Expression;
}

export interface Preserved {
  readonly pattern?: Pattern;
  readonly env?: Parameter;
  readonly body: readonly Command[];
}

export type PathStep =
  | { readonly kind: 'name'; readonly name: Identifier }
  | { readonly kind: 'key'; readonly key: Named; readonly isIndex: boolean }
  | { readonly kind: 'slot' | 'offset'; readonly number: bigint };

export type HookPattern = { readonly span: Span } & (
  | {
      readonly kind: 'load' | 'store';
      readonly isTransient: boolean;
      readonly path: readonly PathStep[];
      readonly value: Parameter;
      readonly old?: Parameter;
    }
  | {
      readonly kind: 'opcode';
      readonly name: Identifier;
      readonly operands: readonly Parameter[];
      readonly result?: Parameter;
    }
);

interface Callable {
  readonly name: Identifier;
  readonly parameters: readonly Parameter[];
}

export type Item = { readonly span: Span } & (
  | { readonly kind: 'import'; readonly path: string }
  | { readonly kind: 'using'; readonly contract: Identifier; readonly name: Identifier }
  | {
      readonly kind: 'use';
      readonly name: Identifier;
      readonly isBuiltIn: boolean;
      readonly filters?: readonly Filter[];
      readonly preserved: readonly Preserved[];
    }
  | { readonly kind: 'sort'; readonly name: Identifier }
  | { readonly kind: 'methods'; readonly entries: readonly Entry[] }
  | { readonly kind: 'links'; readonly links: readonly Expression[] }
  | {
      readonly kind: 'ghost';
      readonly name: Identifier;
      readonly isPersistent: boolean;
      readonly keys: readonly TypeName[];
      readonly type: TypeName;
      readonly axioms: readonly { readonly isInitial: boolean; readonly condition: Expression }[];
    }
  | { readonly kind: 'hook'; readonly pattern: HookPattern; readonly body: readonly Command[] }
  | (Callable & {
      readonly kind: 'definition';
      readonly isOverride: boolean;
      readonly returns: readonly Parameter[];
      readonly body: Expression;
    })
  | (Callable & {
      readonly kind: 'function';
      readonly isOverride: boolean;
      readonly returns: readonly Parameter[];
      readonly body: readonly Command[];
    })
  | (Callable & {
      readonly kind: 'invariant';
      readonly strength?: 'weak' | 'strong';
      readonly condition: Expression;
      readonly filters: readonly Filter[];
      readonly preserved: readonly Preserved[];
    })
  | (Callable & {
      readonly kind: 'rule';
      /** Then only its name and its filters are given. */
      readonly isBuiltIn?: boolean;
      readonly filters: readonly Filter[];
      readonly body: readonly Command[];
    })
);

export type ItemOf<K extends Item['kind']> = Extract<Item, { readonly kind: K }>;
