// The expressions of today's Act: their types, their values, and what must hold for them to have one.
import { InputError } from '../../base/input-error.ts';
import { type Identifier, type Span, spelled } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { ADDRESS, UINT256 } from '../../contract/values.ts';
import { builderAt, type Expr, fitting } from '../../spec/expression.ts';
import { refuseRepeats } from './read.ts';
import { ADDRESS_NAMES, NUMBER_NAMES, type Term, type TermOf, type Type } from './syntax.ts';
import { isWord, partTypes, typeName } from './types.ts';
import {
  arrayOf,
  conjoined,
  defaultOf,
  either,
  equal,
  indicesOf,
  type Instance,
  isStruct,
  keyOfMember,
  literal,
  typeAt,
  mismatch,
  type Scalar,
  scalarOf,
  type Table,
  type Value,
  withEntry,
} from './values.ts';
import { pairsOf } from './world.ts';

export type Moment = 'pre' | 'post';

/** The run of an action, as its expressions see it. */
export interface Surroundings {
  readonly self: Instance;
  readonly args: ReadonlyMap<string, Value>;
  environment(name: string, span: Span): Expr;
  /** Nothing if the instance has no such variable. */
  variable(instance: Instance, name: string, moment: Moment): Value | undefined;
  check(holds: Expr, statement: string, span: Span): void;
  /** The first of the conditions that holds, or else the last. Each is a run of its own. */
  choose(conditions: readonly Expr[]): number;
  create(creation: TermOf<'new'>, reading: Reading): Instance;
}

/** Which state a plain name means here, and which others may be asked for. */
export interface Tense {
  readonly plain?: Moment;
  readonly allowed: readonly Moment[];
  /** Set within `pre` and `post`, which speak of an argument's variables too. */
  readonly isStated?: boolean;
  readonly mayCreate?: boolean;
}

const CONNECTIVES = ['and', 'or', 'implies'];
const ORDERS = ['<', '<=', '>', '>='];

const ARITHMETIC = ['+', '-', '*', '/', '%', '^'];

/** The operands of arithmetic, and nothing for any other term. */
const operandsOf = (term: Term): Term[] | undefined =>
  term.kind === 'binary' && ARITHMETIC.includes(term.operator)
    ? [term.left, term.right]
    : term.kind === 'unary' && term.operator !== 'not'
      ? [term.operand]
      : undefined;

const isConstant = (term: Term): boolean =>
  term.kind === 'number' || (operandsOf(term)?.every(isConstant) ?? false);

/**
 * What an `inRange` says of the arithmetic that is written in it: each step has a value of the
 * type. The arithmetic of a key or a condition, or that which made a variable's value, is no step.
 */
interface Bounds {
  readonly fits: (number: Expr) => Expr;
  readonly needs: Expr[];
}

/** The fault of a mapping or a struct that is written out where none is expected. */
const untyped = (kind: string, expected: Type | undefined, span: Span): InputError =>
  new InputError(
    expected
      ? `expected ${typeName(expected)}, but this is a ${kind}`
      : `nothing gives this ${kind} a type`,
    span,
  );

export class Reading {
  constructor(
    private readonly run: Surroundings,
    private readonly tense: Tense,
    /** What holds where the expression is reached. */
    private readonly guards: readonly Expr[] = [],
    private readonly bounds?: Bounds,
  ) {}

  private given(condition: Expr): Reading {
    return new Reading(this.run, this.tense, [...this.guards, condition], this.bounds);
  }

  private guarded(holds: Expr, span: Span): Expr {
    return builderAt(span)('implies', conjoined(this.guards, span), holds);
  }

  check(holds: Expr, statement: string, span: Span): void {
    this.run.check(this.guarded(holds, span), statement, span);
  }

  private scalar(term: Term, kind: Scalar['kind']): Expr {
    const value = this.value(term);
    if (value.kind === kind) return value.expr;
    throw mismatch(`a ${kind}`, value, term.span);
  }

  condition(term: Term): Expr {
    return { ...this.scalar(term, 'condition'), span: term.span };
  }

  /** The value, which must be one of the type. */
  as(type: Type, term: Term): Value {
    return this.fitted(this.value(term, type), type, term.span);
  }

  private fitted(value: Value, type: Type, span: Span): Value {
    const wrong = (): InputError => mismatch(typeName(type), value, span);
    if (type.kind === 'contract') {
      const instance = 'of' in value ? value.of : value;
      if (instance?.kind === 'instance' && instance.spec.name.name === type.name.name)
        return instance;
      throw wrong();
    }
    if (value.kind === 'instance') throw wrong();
    if (value.type && typeName(value.type) === typeName(type)) return value;
    if (value.kind === 'table') {
      if (type.kind !== 'array' || isStruct(value) || value.length !== type.length) throw wrong();
      const items = indicesOf(type.length, span).map((index) =>
        this.fitted(value.at(index), type.element, span),
      );
      return arrayOf(items, span, type);
    }
    if (partTypes(type).length > 0 || value.kind !== scalarOf(type, value.expr).kind) throw wrong();
    if (value.kind === 'number' && isWord(type))
      this.check(
        fitting(type, value.expr),
        `\`${spelled({ span })}\` fits in ${typeName(type)}`,
        span,
      );
    return scalarOf(type, value.expr);
  }

  table(value: Value, span: Span): Table {
    if (value.kind === 'table' && !isStruct(value)) return value;
    throw mismatch('an array or a mapping', value, span);
  }

  key({ type, length }: Table, term: Term): Expr {
    if (type?.kind === 'mapping') return (this.as(type.key, term) as Scalar).expr;
    const [index, apply] = [this.scalar(term, 'number'), builderAt(term.span)];
    const isInside = apply('and', apply('<=', 0n, index), apply('<', index, BigInt(length!)));
    this.check(isInside, `the index \`${spelled(term)}\` is within bounds`, term.span);
    return index;
  }

  field(owner: Value, { name, span }: Identifier, moment = this.tense.plain): Value {
    if (isStruct(owner)) return owner.at(keyOfMember({ name, span }, owner.type));
    if (owner.kind !== 'instance') throw mismatch('a contract or a struct', owner, span);
    const value = this.run.variable(owner, name, moment ?? 'pre');
    if (value) return value;
    const names = owner.spec.fields.map((field) => field.name.name);
    if (names.includes(name))
      throw new InputError(`\`${name}\` has no value before the constructor has run`, span);
    throw new InputError(
      `${owner.spec.name.name} has no variable \`${name}\`.${didYouMean(name, names)}`,
      span,
    );
  }

  private named(term: TermOf<'name'>): Value {
    const { name, span } = term;
    const { args, self } = this.run;
    if (args.has(name)) return args.get(name)!;
    if (ADDRESS_NAMES.includes(name) || NUMBER_NAMES.includes(name))
      return scalarOf(
        ADDRESS_NAMES.includes(name) ? ADDRESS : UINT256,
        this.run.environment(name, span),
      );
    const value = this.field(self, term);
    if (!this.tense.plain)
      throw new InputError(`write \`pre(${name})\` or \`post(${name})\` here`, span);
    return value;
  }

  /** The state in which the variables of the term's contract are read: that of its first name. */
  private momentOf(term: Term): Moment | undefined {
    if (term.kind === 'pre' || term.kind === 'post') return term.kind;
    if (term.kind === 'member') return this.momentOf(term.object);
    const isArgument = term.kind === 'name' && this.run.args.has(term.name);
    return isArgument && !this.tense.isStated ? 'pre' : this.tense.plain;
  }

  private timed({ kind, operand, span }: TermOf<'pre' | 'post'>): Value {
    if (!this.tense.allowed.includes(kind))
      throw new InputError(`\`${kind}\` has no meaning here`, span);
    if (operand.kind === 'name' && this.run.args.has(operand.name))
      throw new InputError('an argument is the same before and after the call', span);
    return new Reading(
      this.run,
      { plain: kind, allowed: [], isStated: true },
      this.guards,
      this.bounds,
    ).value(operand);
  }

  private binary({ operator, left, right, span }: TermOf<'binary'>): Scalar {
    const apply = builderAt(span);
    if (CONNECTIVES.includes(operator)) {
      const first = this.condition(left);
      const second = this.given(operator === 'or' ? apply('not', first) : first).condition(right);
      return { kind: 'condition', expr: apply(operator, first, second) };
    }
    if (operator === '==' || operator === '=/=') {
      const isEqual = equal(this.value(left), this.value(right), span);
      return { kind: 'condition', expr: operator === '==' ? isEqual : apply('not', isEqual) };
    }
    const [a, b] = [left, right].map((operand) => this.scalar(operand, 'number'));
    if (operator === '/' || operator === '%') {
      const isNotZero = apply('=/=', b, 0n);
      if (this.bounds) this.bounds.needs.push(this.guarded(isNotZero, span));
      else this.check(isNotZero, `the divisor \`${spelled(right)}\` is not zero`, span);
    }
    if (operator === '^')
      this.check(apply('>=', b, 0n), `the exponent \`${spelled(right)}\` is not negative`, span);
    return {
      kind: ORDERS.includes(operator) ? 'condition' : 'number',
      expr: apply(operator, a, b),
    };
  }

  private conditional(term: TermOf<'conditional'>, expected?: Type): Value {
    const condition = this.condition(term.condition);
    const conditions = [condition, builderAt(term.span)('not', condition)];
    const branch = (i: number): Value => {
      const [reading, written] = [this.given(conditions[i]), i === 0 ? term.ifTrue : term.ifFalse];
      return expected ? reading.as(expected, written) : reading.value(written);
    };
    if (expected?.kind === 'contract') return branch(this.run.choose(conditions));
    return either(condition, branch(0), branch(1), term.ifFalse.span);
  }

  private entries({ base, entries, span }: TermOf<'entries'>, expected?: Type): Table {
    const start = base
      ? this.table(this.value(base, expected), base.span)
      : expected?.kind === 'mapping' && (defaultOf(expected, span) as Table);
    if (!start || !start.type) throw untyped('mapping', expected, span);
    const keys = entries.map(([key]) => ({ ...this.key(start, key), span: key.span }));
    for (const [a, b] of pairsOf(keys))
      this.check(
        builderAt(b.span)('=/=', a, b),
        `the keys \`${spelled(a)}\` and \`${spelled(b)}\` differ`,
        b.span,
      );
    return entries.reduce(
      (table, [, value], i) =>
        withEntry(table, keys[i], this.as(typeAt(start.type!, keys[i]), value)),
      start,
    );
  }

  private members({ members, span }: TermOf<'members'>, expected?: Type): Table {
    if (expected?.kind !== 'struct') throw untyped('struct', expected, span);
    refuseRepeats(members.map(([name]) => ({ name })));
    return members.reduce(
      (struct, [name, value]) => {
        const key = keyOfMember(name, expected);
        return withEntry(struct, key, this.as(typeAt(expected, key), value));
      },
      defaultOf(expected, span) as Table,
    );
  }

  private array({ items, span }: TermOf<'array'>, expected?: Type): Table {
    if (items.length === 0) return this.entries({ kind: 'entries', entries: [], span }, expected);
    const element = expected?.kind === 'array' ? expected.element : undefined;
    const values = items.map((item) => this.value(item, element));
    // Choosing among the items shows that they are of one kind.
    values.forEach((value, i) => either(literal(true, span), values[0], value, items[i].span));
    return arrayOf(values, span);
  }

  private inRange({ type, operand, span }: TermOf<'inRange'>): Scalar {
    if (!isWord(type) || type.kind === 'bool')
      throw new InputError('`inRange` takes a type of numbers', span);
    const bounds: Bounds = { fits: (number) => fitting(type, number), needs: [] };
    const whole = new Reading(this.run, this.tense, this.guards, bounds).scalar(operand, 'number');
    return { kind: 'condition', expr: conjoined([...bounds.needs, bounds.fits(whole)], span) };
  }

  /** `expected` gives a type to what is written out. */
  value(term: Term, expected?: Type): Value {
    const { bounds } = this;
    if (!bounds || ['conditional', 'pre', 'post'].includes(term.kind))
      return this.computed(term, expected);
    if (!operandsOf(term))
      return new Reading(this.run, this.tense, this.guards).value(term, expected);
    const step = this.computed(term) as Scalar;
    if (!isConstant(term)) bounds.needs.push(this.guarded(bounds.fits(step.expr), term.span));
    return step;
  }

  private computed(term: Term, expected?: Type): Value {
    const { span } = term;
    const apply = builderAt(span);
    switch (term.kind) {
      case 'number':
        return { kind: 'number', expr: literal(term.value, span) };
      case 'boolean':
        return { kind: 'condition', expr: literal(term.value, span) };
      case 'string':
        return { kind: 'text', expr: literal(term.bytes, span) };
      case 'name':
        return this.named(term);
      case 'member':
        return this.field(this.value(term.object), term.member, this.momentOf(term.object));
      case 'index': {
        const table = this.table(this.value(term.object), term.object.span);
        return table.at(this.key(table, term.index));
      }
      case 'unary':
        if (term.operator === 'not')
          return { kind: 'condition', expr: apply('not', this.condition(term.operand)) };
        return { kind: 'number', expr: apply('-', 0n, this.scalar(term.operand, 'number')) };
      case 'binary':
        return this.binary(term);
      case 'conditional':
        return this.conditional(term, expected);
      case 'array':
        return this.array(term, expected);
      case 'entries':
        return this.entries(term, expected);
      case 'members':
        return this.members(term, expected);
      case 'inRange':
        return this.inRange(term);
      case 'pre':
      case 'post':
        return this.timed(term as TermOf<'pre' | 'post'>);
      case 'address': {
        const instance = this.value(term.operand);
        if (instance.kind !== 'instance') throw mismatch('a contract', instance, term.operand.span);
        return { ...scalarOf(ADDRESS, instance.address), of: instance };
      }
      case 'new':
        if (!this.tense.mayCreate)
          throw new InputError('`new` can stand only in what is stored', span);
        return this.run.create(term, this);
    }
  }
}
