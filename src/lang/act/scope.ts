import type { Span } from '../../base/span.ts';
import type { Place } from '../../contract/storage-place.ts';
import type { Value } from '../../contract/values.ts';
import type { Bool } from '../../kernel/term/index.ts';
import type { Evaluator } from './evaluate.ts';
import type { Expression, Identifier } from './syntax.ts';
import type { DataType } from './text-widths.ts';

/** A condition without which an expression has no value. */
export interface Definedness {
  readonly holds: Bool;
  /** What may go wrong: "may divide by zero". */
  readonly problem: string;
  readonly span: Span;
}

/** A place in some state's storage, which may be indexed further before it is read. */
export interface Reference {
  readonly kind: 'reference';
  readonly place: Place;
  read(place: Place): Value;
}

export const isReference = (value: Value | Reference): value is Reference =>
  typeof value === 'object' && 'kind' in value && value.kind === 'reference';

export interface Defined<T = Value | Reference> {
  readonly value: T;
  readonly checks: readonly Definedness[];
  /** For a name, the type that it was declared with or read as. */
  readonly type?: DataType;
}

/** Gives a meaning to what plain names do not cover: storage, K definitions, view calls. */
export interface Vocabulary {
  /** Nothing if the expression is not one of its own. */
  evaluate(expression: Expression, evaluator: Evaluator): Value | Reference | undefined;
  /** The declared type of an expression of its own. */
  typeOf?(expression: Expression, scope: Scope): DataType | undefined;
  /** Is asked before a name is read, and throws if the name has a second meaning here. */
  checkName?(name: Identifier, evaluator: Evaluator): void;
  /** For suggestions. */
  names(): Iterable<string>;
  /** Whether the name is a constant of its own, which a pattern compares with and does not bind. */
  defines?(name: string): boolean;
}

export const isDefinedBy = (vocabularies: readonly Vocabulary[], name: string): boolean =>
  vocabularies.some((vocabulary) => vocabulary.defines?.(name));

/**
 * Names and their values. Inner names shadow outer ones, and all of them shadow the vocabularies.
 */
export class Scope {
  private readonly bindings = new Map<string, Defined | (() => Defined)>();
  readonly vocabularies: readonly Vocabulary[];

  constructor(
    private readonly outer?: Scope,
    vocabularies: readonly Vocabulary[] = [],
  ) {
    this.vocabularies = [...vocabularies, ...(outer?.vocabularies ?? [])];
  }

  bind(
    name: string,
    value: Value | Reference,
    checks: readonly Definedness[] = [],
    type?: DataType,
  ): this {
    this.bindings.set(name, { value, checks, type });
    return this;
  }

  /** The value is computed when it is first used, so that names may be defined in any order. */
  defer(name: string, compute: () => Defined): void {
    this.bindings.set(name, compute);
  }

  has(name: string): boolean {
    return this.bindings.has(name) || (this.outer?.has(name) ?? false);
  }

  lookUp(name: string): Defined | undefined {
    const binding = this.bindings.get(name);
    if (typeof binding !== 'function') return binding ?? this.outer?.lookUp(name);
    const defined = binding();
    this.bindings.set(name, defined);
    return defined;
  }

  names(): string[] {
    return [
      ...this.bindings.keys(),
      ...(this.outer?.names() ?? []),
      ...this.vocabularies.flatMap((vocabulary) => [...vocabulary.names()]),
    ];
  }
}
