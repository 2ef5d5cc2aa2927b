// The values of variables, and the conditions without which an expression has no value.
import { type Span, textOf } from '../base/span.ts';
import type { Place } from '../contract/storage-place.ts';
import type { Value } from '../contract/values.ts';
import type { Obligation } from '../kernel/proof/index.ts';
import { any, all, and, type Bool, not } from '../kernel/term/index.ts';
import type { DataType } from './data-types.ts';
import type { Variable } from './expression.ts';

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

/** A value, which means something only where its checks hold. */
export interface Defined<T = Value> {
  readonly value: T;
  readonly checks: readonly Definedness[];
  /** The type that it was declared with or read as. */
  readonly type?: DataType;
}

export const isDefined = (checks: readonly Definedness[]): Bool =>
  all(checks.map(({ holds }) => holds));

export function definedness(checks: readonly Definedness[]): Obligation[] {
  return checks.map(({ holds, problem, span }) => ({
    holds,
    span,
    statement: `\`${textOf(span)}\` ${problem}`,
    isDefinedness: true,
  }));
}

/** Lines that must all hold have a meaning if each has one, or if one that has is false. */
export function linesDefined(lines: readonly Defined<Bool>[]): Obligation[] {
  const oneIsFalse = any(lines.map(({ value, checks }) => and(isDefined(checks), not(value))));
  return definedness(
    lines
      .flatMap(({ checks }) => checks)
      .map((check) => ({ ...check, holds: any([oneIsFalse, check.holds]) })),
  );
}

export class Scope {
  private readonly bindings = new Map<string, Defined>();

  constructor(private readonly outer?: Scope) {}

  bind(name: string, value: Value, type?: DataType, checks: readonly Definedness[] = []): this {
    this.bindings.set(name, { value, checks, type });
    return this;
  }

  bindAll(parameters: readonly Partial<Variable>[], values: readonly Value[]): this {
    parameters.forEach(({ name, type }, i) => name && this.bind(name, values[i], type));
    return this;
  }

  lookUp(name: string): Defined | undefined {
    return this.bindings.get(name) ?? this.outer?.lookUp(name);
  }

  /** The innermost scope that binds one of the names, or else the outermost. */
  binding(names: ReadonlySet<string>): Scope {
    const bindsOne = [...names].some((name) => this.bindings.has(name));
    return bindsOne || !this.outer ? this : this.outer.binding(names);
  }
}
