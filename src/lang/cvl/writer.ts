// Collects the statements that CVL's commands and expressions come to.
import { bytesToHex } from '../../base/bytes.ts';
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import { BLOCK_FIELDS, builderAt, type Expr } from '../../spec/expression.ts';
import type { Statement } from '../../spec/protocol.ts';
import { MESSAGE } from '../../spec/script.ts';
import {
  asType,
  data,
  ENV_FIELDS,
  literal,
  type Meaning,
  mismatch,
  variableNamed,
} from './meanings.ts';
import type { Scene } from './scene.ts';
import type { Command, Expression, Parameter, TypeName } from './syntax.ts';
import { isWord, type Type } from './types.ts';
import { Unsupported } from './unsupported.ts';

export const LAST_REVERTED = '#lastReverted';
/** The state in which a rule begins, and whether invariants hold there: before a constructor they do not. */
export const FIRST_STATE = '#first';
export const IS_DEPLOYED = '#deployed';
const SHOWN_ENV_FIELDS = 5;

/** Expressions hold calls of functions, which hold commands, which hold expressions. */
export interface Translator {
  expression(expression: Expression, writer: Writer): Meaning;
  commands(commands: readonly Command[], writer: Writer): void;
}

/** Where in a spec a writer stands. */
class Position {
  readonly out: Statement[] = [];
  readonly names = new Map<string, Meaning>();
  /** The names of the spec form that are in use. */
  readonly taken = new Set<string>();
  /** The variables that have been given any value, and no other since. */
  readonly unknowns = new Set<string>();
  /** The invariants that have been required. */
  readonly uses = new Set<string>();
  /** What a revert does. By default its run is dropped. */
  readonly onRevert?: readonly Statement[];
  readonly onReturn?: { readonly label: string; readonly results: readonly Meaning[] };
  /** The functions and definitions that are being called. */
  readonly callers: readonly object[] = [];
  readonly isQuantified?: boolean;
}

/**
 * A CVL expression may call a contract, and one of the spec form may not. So translating `f(x) > 0`
 * writes a `send` that binds a new variable, and gives `variable > 0`. Functions are written out
 * where they are called.
 */
export class Writer extends Position {
  constructor(
    readonly scene: Scene,
    private readonly translator: Translator,
  ) {
    super();
    const accounts = scene.accounts.map(({ name }) => name);
    const fixed = [LAST_REVERTED, FIRST_STATE, IS_DEPLOYED, ...Object.values(MESSAGE)];
    for (const name of [...accounts, ...fixed, ...Object.keys(BLOCK_FIELDS), 'blockhash'])
      this.taken.add(name);
  }

  /** A writer for an inner scope. */
  with(changes: Partial<Position>): Writer {
    return Object.assign(
      Object.create(Writer.prototype) as Writer,
      this,
      { names: new Map(this.names) },
      changes,
    );
  }

  /** What the work writes, and what it gives. */
  apart<T>(work: (inner: Writer) => T, changes: Partial<Position> = {}): [Statement[], T] {
    const inner = this.with({ ...changes, out: [] });
    return [inner.out, work(inner)];
  }

  /** What the work writes, or if it needs what kact lacks, a statement that says so. */
  attempt(work: (inner: Writer) => void, changes: Partial<Position> = {}): Statement[] {
    try {
      return this.apart(work, changes)[0];
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      return [error.statement];
    }
  }

  meaningOf(expression: Expression): Meaning {
    return this.translator.expression(expression, this);
  }

  /** In order. One that reads the state is read before a later one changes that. */
  meaningsOf(expressions: readonly Expression[]): Meaning[] {
    const parts = expressions.map((expression) =>
      this.apart((inner) => inner.meaningOf(expression)),
    );
    return parts.map(([statements, meaning], i) => {
      this.write(...statements);
      const mayChange = parts.slice(i + 1).some(([later]) => later.length > 0);
      return mayChange ? this.kept(meaning, expressions[i].span) : meaning;
    });
  }

  run(commands: readonly Command[]): void {
    this.translator.commands(commands, this);
  }

  write(...statements: readonly Statement[]): void {
    if (this.isQuantified && statements.length > 0)
      throw new Unsupported('calls and casts under a quantifier', statements[0].span);
    this.out.push(...statements);
  }

  assume(condition: Expr): void {
    this.write({ kind: 'assume', condition, span: condition.span });
  }

  when(condition: Expr, ifTrue: readonly Statement[], ifFalse: readonly Statement[] = []): void {
    this.write({ kind: 'if', condition, ifTrue, ifFalse, span: condition.span });
  }

  revert(span: Span): readonly Statement[] {
    return this.onRevert ?? [{ kind: 'assume', condition: literal(false, span), span }];
  }

  /** A name that nothing else has. One that begins with `#` is not shown. */
  fresh(wanted: string): string {
    let name = wanted;
    for (
      let copy = 2;
      this.taken.has(name);
      copy = Math.max(copy + 1, wanted.startsWith('#') ? this.taken.size : 0)
    )
      name = `${wanted}#${copy}`;
    this.taken.add(name);
    return name;
  }

  /** A new variable with the value. */
  let(value: Expr, wanted = '#value'): Expr {
    const [name, { span }] = [this.fresh(wanted), value];
    this.write({ kind: 'let', name, value, span });
    return variableNamed(name, span);
  }

  /** The same meaning, whatever happens next. */
  kept(meaning: Meaning, span: Span): Meaning {
    if (
      meaning.kind !== 'data' ||
      meaning.account ||
      meaning.expr.kind === 'literal' ||
      this.isQuantified
    )
      return meaning;
    return data(meaning.type, { ...this.let(meaning.expr), span });
  }

  /** A new variable with any value of the type. */
  havoc(type: Type, wanted: string, span: Span): Expr {
    const expr = variableNamed(this.fresh(wanted), span);
    this.write({
      kind: 'havoc',
      name: expr.name,
      type: type.kind === 'mathint' ? undefined : type,
      span,
    });
    this.unknowns.add(expr.name);
    this.assumeValid(type, expr);
    return expr;
  }

  /** An enum is one of its members. */
  private assumeValid(type: Type, expr: Expr): void {
    const { span } = expr;
    if ('members' in type && type.members)
      this.assume(builderAt(span)('<', expr, BigInt(type.members.length)));
    if (type.kind !== 'tuple') return;
    type.fields.forEach((field, i) =>
      this.assumeValid(field.type, {
        kind: 'index',
        object: expr,
        index: literal(BigInt(i), span),
        span,
      }),
    );
  }

  /** A new variable. Unless it is about to be assigned, it may have any value. */
  declare(written: TypeName, wanted: string, isOpen = true): Meaning {
    const { span } = written;
    const variable = (type: Type, name: string): Expr =>
      isOpen ? this.havoc(type, name, span) : variableNamed(this.fresh(name), span);
    switch (written.path.join('.')) {
      case 'env': {
        const name = this.fresh(wanted);
        const fields = Object.entries(ENV_FIELDS).map(([field, { type }], i) => [
          field,
          variable(type, `${i < SHOWN_ENV_FIELDS ? '' : '#'}${name}.${field}`),
        ]);
        return { kind: 'env', fields: Object.fromEntries(fields) };
      }
      case 'calldataarg':
        return { kind: 'calldataarg', name: this.fresh(wanted) };
      case 'storage':
        return { kind: 'storage', name: this.fresh(wanted) };
      case 'method':
        throw new InputError(
          'a `method` is declared among the parameters of a rule, or directly in its body',
          span,
        );
      default: {
        const type = this.scene.type(written);
        return data(type, variable(type, wanted));
      }
    }
  }

  assign(target: Meaning, source: Meaning, span: Span): void {
    const set = (variable: Expr, value: Expr): void => {
      if (variable.kind !== 'variable') throw new InputError('this cannot be assigned to', span);
      this.unknowns.delete(variable.name);
      this.write({ kind: 'let', name: variable.name, value, span });
    };
    if (target.kind === 'data' && !target.account)
      set(target.expr, typed(target.type, asType(target.type, source, span)));
    else if (target.kind === 'env' && source.kind === 'env')
      for (const field in ENV_FIELDS) set(target.fields[field], source.fields[field]);
    else if (target.kind === 'storage' && source.kind === 'storage')
      this.write({
        kind: 'within',
        state: source.name,
        body: [{ kind: 'snapshot', name: target.name, span }],
        span,
      });
    else throw mismatch(`a ${target.kind}`, source, span);
  }

  /** The scope of a function's body, in which its parameters have the values. */
  bindings(
    parameters: readonly Parameter[],
    args: readonly Meaning[],
    spans: readonly Span[],
  ): Map<string, Meaning> {
    const bound = parameters.map(({ type: written, name }, i): [string, Meaning] => {
      const word = written.path.join('.');
      if (!NOT_DATA.includes(word)) {
        const type = this.scene.type(written);
        const value = typed(type, asType(type, args[i], spans[i]));
        return [name?.name ?? '_', data(type, this.isQuantified ? value : this.let(value))];
      }
      if (args[i].kind !== word) throw mismatch(`a ${word}`, args[i], spans[i]);
      return [name?.name ?? '_', args[i]];
    });
    return new Map(bound);
  }
}

export const NOT_DATA = ['env', 'method', 'calldataarg', 'storage'];

/** Text that stands for a word is that word, padded on the right. */
export function typed(type: Type, value: Expr): Expr {
  if (value.kind !== 'literal' || !(value.value instanceof Uint8Array) || !isWord(type))
    return value;
  return literal(BigInt(`0x${bytesToHex(value.value).padEnd(type.bits / 4, '0')}`), value.span);
}
