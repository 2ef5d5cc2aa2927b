// From expressions as they are written to those of the spec form.
import { InputError } from '../../base/input-error.ts';
import type { Identifier, Span } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { type Binder, builderAt, type Expr, shared } from '../../spec/expression.ts';
import { dottedName, operandsOf, refuseRepeats } from './names.ts';
import { soliditySpelling } from './solidity-spellings.ts';
import type { BinderSyntax, Expression } from './syntax.ts';
import { valueTypeNamed } from './types.ts';

/** Gives a meaning to what bound names do not cover: storage, K definitions, view calls. */
export interface Vocabulary {
  /** Nothing if the expression is not one of its own. */
  resolve(expression: Expression, names: Names): Expr | undefined;
  /** Is asked before a name is resolved, and throws if the name has a second meaning here. */
  checkName?(name: Identifier, names: Names): void;
  /** For suggestions. */
  names?(): Iterable<string>;
  /** Likewise, those that can only be called. */
  functions?(): Iterable<string>;
  /** What to write in place of a call that no vocabulary resolves. */
  adviseOnCall?(callee: Expression, names: Names): string | undefined;
  /** Whether the name is a constant of its own, which a pattern compares with and does not bind. */
  defines?(name: string): boolean;
}

/** One with `applied` is a definition with parameters. `caller` are the names where it is used. */
interface Meaning {
  (use: Identifier): Expr;
  readonly applied?: (call: Expression & { kind: 'call' }, caller: Names) => Expr;
}

/** What names mean at one place in a spec. Inner ones hide outer ones, and all hide the vocabularies. */
export class Names {
  private readonly bindings = new Map<string, Meaning>();
  readonly vocabularies: readonly Vocabulary[];

  constructor(
    private readonly outer?: Names,
    vocabularies: readonly Vocabulary[] = [],
    /** Within a definition, the names where it is used. Its arguments may hold their variables. */
    private readonly caller?: Names,
  ) {
    this.vocabularies = [...vocabularies, ...(outer?.vocabularies ?? [])];
  }

  bind(name: string, meaning: Meaning): this {
    this.bindings.set(name, meaning);
    return this;
  }

  variable(written: string, name = written): this {
    return this.bind(written, ({ span }) => ({ kind: 'variable', name, span }));
  }

  variables(names: Iterable<string>): this {
    for (const name of names) this.variable(name);
    return this;
  }

  /** Binds a variable that may hide a name, and so may need another in the spec form, which it gives. */
  hiding(written: string): string {
    const hidden = this.taken().filter((other) => other === written).length;
    const name = hidden === 0 ? written : `${written}#${hidden}`;
    this.variable(written, name);
    return name;
  }

  /** Binds the names of a `where` section. Each is resolved when it is first used. */
  define(definitions: ReadonlyMap<string, Expression>, within: Names = this): this {
    for (const [name, written] of definitions) {
      if (written.kind === 'template') {
        this.bind(name, within.template(name, written));
        continue;
      }
      let depth = 0;
      let body: Expr | undefined;
      this.bind(name, ({ span }) => {
        // One more round is not yet a cycle: a key may need a definition that needs the key's own value.
        if (!body && ++depth > 2)
          throw new InputError(`\`${name}\` is defined in terms of itself`, written.span);
        body ??= within.resolve(written);
        return { kind: 'definition', name, body, span };
      });
    }
    return this;
  }

  /** Each use is the body, with the arguments in the place of the parameters. */
  private template(
    name: string,
    { parameters, body, span }: Expression & { kind: 'template' },
  ): Meaning {
    refuseRepeats(parameters);
    const misuse = (at: Span): InputError =>
      new InputError(
        `\`${name}\` takes ${parameters.length} argument${parameters.length === 1 ? '' : 's'}`,
        at,
      );
    let isOpen = false;
    const applied: Meaning['applied'] = (call, caller) => {
      if (call.args.length !== parameters.length) throw misuse(call.span);
      const args = caller.resolveAll(call.args).map((arg) => shared(arg));
      if (isOpen) throw new InputError(`\`${name}\` is defined in terms of itself`, span);
      const inner = new Names(this, [], caller);
      parameters.forEach((parameter, i) => inner.bind(parameter.name, () => args[i]));
      isOpen = true;
      try {
        return { ...inner.resolve(body), span: call.span };
      } finally {
        isOpen = false;
      }
    };
    const alone = (use: Identifier): never => {
      throw misuse(use.span);
    };
    return Object.assign(alone, { applied });
  }

  meaningOf(name: string): Meaning | undefined {
    return this.bindings.get(name) ?? this.outer?.meaningOf(name);
  }

  has(name: string): boolean {
    return this.meaningOf(name) !== undefined;
  }

  /** Whether a lemma file defines the form. */
  defines(form: string): boolean {
    return this.vocabularies.some((vocabulary) => vocabulary.defines?.(form));
  }

  bound(): string[] {
    return [...this.bindings.keys(), ...(this.outer?.bound() ?? [])];
  }

  /** The names that a new variable must be told from, each as often as it is bound. */
  private taken(): string[] {
    return [
      ...this.bindings.keys(),
      ...(this.outer?.taken() ?? []),
      ...(this.caller?.taken() ?? []),
    ];
  }

  all(): string[] {
    return [...this.bound(), ...this.listed('names'), ...this.listed('functions')];
  }

  private listed(kind: 'names' | 'functions'): string[] {
    return this.vocabularies.flatMap((own) => [...(own[kind]?.() ?? [])]);
  }

  /** The names within the binders, each of which is in the scope of the next one's bound. */
  within(written: readonly BinderSyntax[]): { names: Names; binders: Binder[] } {
    let names = new Names(this);
    const binders = written.map((binder): Binder => {
      const domain =
        'below' in binder
          ? { below: names.resolve(binder.below) }
          : { type: valueTypeNamed(binder.type) };
      names = new Names(names);
      return { name: names.hiding(binder.variable.name), span: binder.variable.span, ...domain };
    });
    return { names, binders };
  }

  named(name: Identifier): Expr {
    return this.resolve({ kind: 'name', name: name.name, span: name.span });
  }

  resolveAll(expressions: readonly Expression[]): Expr[] {
    return expressions.map((expression) => this.resolve(expression));
  }

  resolve(expression: Expression): Expr {
    if (expression.kind === 'name') {
      for (const vocabulary of this.vocabularies) vocabulary.checkName?.(expression, this);
      const meaning = this.meaningOf(expression.name);
      if (meaning) return meaning(expression);
    }
    if (expression.kind === 'call' && expression.callee.kind === 'name') {
      const applied = this.meaningOf(expression.callee.name)?.applied;
      if (applied) return applied(expression, this);
    }
    for (const vocabulary of this.vocabularies) {
      const resolved = vocabulary.resolve(expression, this);
      if (resolved) return { ...resolved, span: expression.span };
    }
    return soliditySpelling(expression, this) ?? this.compound(expression);
  }

  private compound(expression: Expression): Expr {
    const { span } = expression;
    const apply = builderAt(span);
    switch (expression.kind) {
      case 'number':
      case 'boolean':
        return { kind: 'literal', value: expression.value, span };
      case 'string':
        return { kind: 'literal', value: expression.bytes, span };
      case 'name':
        throw new InputError(
          `unknown name \`${expression.name}\`.${didYouMean(expression.name, this.all())}`,
          span,
        );
      case 'call':
        throw this.unknownFunction(expression.callee);
      case 'template':
        throw new InputError('a definition with parameters needs its arguments', span);
      case 'wildcard':
        throw new InputError('`_` can only stand alone, for a value that does not matter', span);
      case 'juxtaposition':
        throw new InputError('expected a comma or an operator here', expression.items[1].span);
      case 'member':
        return { ...expression, object: this.resolve(expression.object) };
      case 'index':
        return {
          ...expression,
          object: this.resolve(expression.object),
          index: this.resolve(expression.index),
        };
      case 'unary': {
        const operand = this.resolve(expression.operand);
        if (expression.operator === 'not') return apply('not', operand);
        return apply('-', expression.operator === '-' ? 0n : -1n, operand);
      }
      case 'binary': {
        const { operator } = expression;
        const [left, right] = this.resolveAll([expression.left, expression.right]);
        if (operator === ':') return apply('concat', apply('packed', 1n, left), right);
        return apply(operator === '++' ? 'concat' : operator, left, right);
      }
      case 'conditional': {
        const [condition, ifTrue, ifFalse] = this.resolveAll(operandsOf(expression));
        return { kind: 'conditional', condition, ifTrue, ifFalse, span };
      }
      case 'quantifier': {
        const { names, binders } = this.within(expression.binders);
        const filter = expression.filter && names.resolve(expression.filter);
        return { ...expression, binders, filter, body: names.resolve(expression.body) };
      }
      case 'tuple':
      case 'array':
        return { kind: expression.kind, args: this.resolveAll(expression.items), span };
    }
  }

  private unknownFunction(callee: Expression): InputError {
    const name = dottedName(callee)?.join('.') ?? '';
    const advice = this.vocabularies.flatMap((own) => own.adviseOnCall?.(callee, this) ?? []).at(0);
    const hint = didYouMean(name, [...this.listed('functions'), ...this.all()]);
    const fault = `unknown function${name && ` \`${name}\``}.`;
    return new InputError(`${fault}${advice ? ` ${advice}` : ''}${hint}`, callee.span);
  }
}

/** For where text is a whole word, and takes no other operand's width. */
export const asNumber = (value: Expr): Expr => builderAt(value.span)('number', value);
