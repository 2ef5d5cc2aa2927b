// The meaning of expressions. Integers are unbounded, and whatever may be undefined is collected as
// a check.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { fits, tupleOf } from '../../contract/abi-encoding.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { entryOf, isInItsArray, lengthPlace, memberOf } from '../../contract/storage-place.ts';
import {
  areEqual,
  isList,
  isTerm,
  isTuple,
  kindOf,
  listOf,
  MismatchError,
  rangeOf,
  toNumber,
  toOperand,
  type Value,
} from '../../contract/values.ts';
import { Bytes, type Path } from '../../kernel/evm/index.ts';
import {
  add,
  all,
  and,
  bitAnd,
  bitField,
  bitOr,
  bitXor,
  BITS,
  type Bool,
  choose,
  div,
  eq,
  exists,
  forall,
  ge,
  gt,
  iff,
  implies,
  type Int,
  isBool,
  isNode,
  isWithin,
  ite,
  le,
  LimitError,
  lt,
  mod,
  mul,
  ne,
  negate,
  not,
  occursIn,
  or,
  ownRange,
  pow,
  quot,
  remainder,
  sub,
  total,
  WORDS,
} from '../../kernel/term/index.ts';
import { builtIns } from './built-ins.ts';
import { type Defined, type Definedness, isReference, type Reference, Scope } from './scope.ts';
import type { BinaryOperator, Binder, Expression } from './syntax.ts';
import { commonType, type DataType, typeOf, withTextAs } from './text-widths.ts';
import { valueTypeNamed } from './types.ts';
import { refuseUnknownType, UnclearNameError } from './unclear-names.ts';

type Of<K extends Expression['kind']> = Expression & { kind: K };

const ARITHMETIC: Partial<Record<BinaryOperator, (a: Int, b: Int) => Int | Bool>> = {
  '+': add,
  '-': sub,
  '*': mul,
  '^': pow,
  '/': quot,
  '%': remainder,
  div,
  mod,
  '<<': (a, b) => mul(a, pow(2n, b)),
  '>>': (a, b) => div(a, pow(2n, b)),
  '&': bitAnd,
  '|': bitOr,
  xor: bitXor,
  '<': lt,
  '<=': le,
  '>': gt,
  '>=': ge,
};

const NONZERO = { holds: (operand: Int) => ne(operand, 0n), problem: 'may divide by zero' };
const NATURAL = {
  holds: (operand: Int) => ge(operand, 0n),
  problem: 'may have a negative exponent',
};
const RIGHT_OPERAND: Partial<Record<BinaryOperator, typeof NONZERO>> = {
  '/': NONZERO,
  '%': NONZERO,
  div: NONZERO,
  mod: NONZERO,
  '^': NATURAL,
  '<<': NATURAL,
  '>>': NATURAL,
};

/** One of two values of the same shape. */
export function either(condition: Bool, a: Value, b: Value, path: Path): Value {
  if (isTerm(a) || isTerm(b)) {
    const areConditions = isTerm(a) && isTerm(b) && isBool(a) && isBool(b);
    return areConditions
      ? choose(condition, a as Bool, b as Bool)
      : ite(condition, toNumber(a, path), toNumber(b, path));
  }
  if (isTuple(a) && isTuple(b) && a.items.length === b.items.length)
    return { ...a, items: a.items.map((item, i) => either(condition, item, b.items[i], path)) };
  if (isList(a) && isList(b))
    return {
      kind: 'list',
      length: ite(condition, a.length, b.length),
      at: (i) => either(condition, a.at(i), b.at(i), path),
    };
  if (!(a instanceof Bytes && b instanceof Bytes))
    throw new MismatchError(`one case is ${kindOf(a)} and the other ${kindOf(b)}`);
  const known = path.simplify(condition);
  if (typeof known === 'boolean') return known ? a : b;
  return Bytes.window(
    { wordAt: (offset, reader) => ite(known, a.wordAt(offset, reader), b.wordAt(offset, reader)) },
    0n,
    ite(known, a.length, b.length),
  );
}

export const bindKey = (scope: Scope, binder: Binder, key: Int): Scope =>
  scope.bind(
    binder.variable.name,
    key,
    [],
    'type' in binder ? valueTypeNamed(binder.type) : undefined,
  );

export class Evaluator {
  constructor(
    readonly scope: Scope,
    readonly path: Path,
    readonly checks: Definedness[] = [],
    /** What is known to hold where the expression is reached. */
    readonly guard: Bool = true,
    /** The variables of the enclosing quantifiers that range over a whole type. */
    private readonly anyKeys: readonly Int[] = [],
  ) {}

  /**
   * The result of `compute` with the checks that it needs, which are not added to this evaluator's.
   */
  isolated<T>(
    compute: (evaluator: Evaluator) => T,
    scope = this.scope,
    anyKeys = this.anyKeys,
  ): Defined<T> {
    const evaluator = new Evaluator(scope, this.path, [], true, anyKeys);
    return { value: compute(evaluator), checks: evaluator.checks };
  }

  in(scope: Scope): Evaluator {
    return new Evaluator(scope, this.path, this.checks, this.guard, this.anyKeys);
  }

  private given(condition: Bool): Evaluator {
    return new Evaluator(
      this.scope,
      this.path,
      this.checks,
      and(this.guard, condition),
      this.anyKeys,
    );
  }

  check(holds: Bool, problem: string, span: Span): void {
    const guarded = implies(this.guard, holds);
    if (guarded !== true) this.checks.push({ holds: guarded, problem, span });
  }

  use<T>({ value, checks }: Defined<T>): T {
    for (const { holds, problem, span } of checks) this.check(holds, problem, span);
    return value;
  }

  /**
   * Runs `compute`, and blames the span for values that do not go together or constants that are
   * too large.
   */
  located<T>(span: Span, compute: () => T): T {
    try {
      return compute();
    } catch (error) {
      const isBadConstant =
        error instanceof LimitError &&
        error.constructor === LimitError &&
        !('isReplay' in this.path && this.path.isReplay);
      if (error instanceof UnclearNameError && !error.span)
        throw new UnclearNameError(error.message, span);
      throw error instanceof MismatchError || isBadConstant
        ? new InputError(error.message, span)
        : error;
    }
  }

  value(expression: Expression): Value {
    const value = this.reference(expression);
    return isReference(value)
      ? this.located(expression.span, () => value.read(value.place))
      : value;
  }

  /** The value where one of the type is expected. */
  valueAs(type: DataType | undefined, expression: Expression): Value {
    return this.located(expression.span, () => {
      if (expression.kind !== 'conditional')
        return withTextAs(type, this.value(expression), this.path);
      const [condition, shared] = [
        this.bool(expression.condition),
        type ?? typeOf(expression, this.scope),
      ];
      return either(
        condition,
        this.given(condition).valueAs(shared, expression.ifTrue),
        this.given(not(condition)).valueAs(shared, expression.ifFalse),
        this.path,
      );
    });
  }

  int(expression: Expression): Int {
    return this.located(expression.span, () => toNumber(this.value(expression), this.path));
  }

  /** A number that can only be 0 or 1, such as a `bool`, is a condition too. */
  bool(expression: Expression): Bool {
    const value = this.value(expression);
    if (isTerm(value) && isBool(value)) return value as Bool;
    if (isTerm(value) && isWithin(ownRange(value as Int), BITS)) return ne(value as Int, 0n);
    throw new InputError(`expected a condition, but this is ${kindOf(value)}`, expression.span);
  }

  /** A number stands for its 32-byte word. */
  bytes(expression: Expression): Bytes {
    const value = this.value(expression);
    return value instanceof Bytes
      ? value
      : Bytes.ofInt(
          this.word(
            this.located(expression.span, () => toNumber(value, this.path)),
            expression.span,
          ),
        );
  }

  word(value: Int, span: Span, bits = 256): Int {
    this.check(
      and(ge(value, 0n), lt(value, 1n << BigInt(bits))),
      `may not fit in ${bits} bits`,
      span,
    );
    return this.path.simplify(bitField(value, 0, bits));
  }

  /** Like `value`, but storage is not read yet. */
  reference(expression: Expression): Value | Reference {
    if (expression.kind === 'name')
      for (const vocabulary of this.scope.vocabularies) vocabulary.checkName?.(expression, this);
    const bound = expression.kind === 'name' ? this.scope.lookUp(expression.name) : undefined;
    if (bound) return this.use(bound);
    return this.located(expression.span, () => {
      for (const vocabulary of [...this.scope.vocabularies, builtIns]) {
        const value = vocabulary.evaluate(expression, this);
        if (value !== undefined) return value;
      }
      return this.compound(expression);
    });
  }

  private compound(expression: Expression): Value | Reference {
    switch (expression.kind) {
      case 'number':
      case 'boolean':
        return expression.value;
      case 'string':
        return Bytes.of(expression.bytes);
      case 'name':
        throw this.unknown('name', expression.name, expression.span);
      case 'call':
        throw this.unknown(
          'function',
          expression.callee.kind === 'name' ? expression.callee.name : '',
          expression.callee.span,
        );
      case 'wildcard':
        throw new InputError(
          '`_` can only stand alone, for a value that does not matter',
          expression.span,
        );
      case 'juxtaposition':
        throw new InputError('expected a comma or an operator here', expression.items[1].span);
      case 'member':
        return this.member(this.reference(expression.object), expression);
      case 'index':
        return this.index(this.reference(expression.object), expression);
      case 'unary':
        if (expression.operator === 'not') return not(this.bool(expression.operand));
        return expression.operator === '-'
          ? negate(this.int(expression.operand))
          : sub(-1n, this.int(expression.operand));
      case 'binary':
        return this.binary(expression);
      case 'conditional':
        return this.valueAs(undefined, expression);
      case 'quantifier':
        return this.quantified(expression, expression.binders);
      case 'tuple':
        return tupleOf(expression.items.map((item) => this.value(item)));
      case 'array':
        return listOf(
          expression.items.map((item) => this.value(item)),
          (index, items) =>
            items.reduce(
              (others, item, i) => either(eq(index, BigInt(i)), item, others, this.path),
              items[0] ?? 0n,
            ),
        );
    }
  }

  private unknown(what: string, name: string, span: Span): InputError {
    const hint = didYouMean(name, [...this.scope.names(), ...builtIns.names()]);
    return new InputError(`unknown ${what}${name && ` \`${name}\``}.${hint}`, span);
  }

  member(object: Value | Reference, { member: { name, span } }: Of<'member'>): Value | Reference {
    if (isReference(object)) {
      const { place } = object;
      const field =
        place.type.kind === 'struct'
          ? place.type.members.find((member) => member.name === name)
          : undefined;
      if (field) return { ...object, place: memberOf(place, field) };
      if (name === 'length' && place.type.kind === 'array' && place.type.length === undefined)
        return { ...object, place: lengthPlace(place) };
      object = object.read(place);
    }
    if (isTuple(object) && object.names.includes(name))
      return object.items[object.names.indexOf(name)];
    const hasLength = isList(object) || object instanceof Bytes;
    if (hasLength && name === 'length') return (object as Bytes).length;
    const known = isTuple(object) ? object.names : hasLength ? ['length'] : [];
    throw new InputError(
      `this is ${kindOf(object)}, with no member \`${name}\`.${didYouMean(name, known)}`,
      span,
    );
  }

  index(object: Value | Reference, { index, span }: Of<'index'>): Value | Reference {
    if (isReference(object)) {
      const { place } = object;
      if (place.type.kind === 'mapping') {
        // Keys of a whole word are hashed alike, whatever their type.
        if (isValueType(place.type.key) && place.type.key.bits < 256)
          refuseUnknownType(place.type.key, index.span);
        const [keyType, key] = [place.type.key, this.valueAs(place.type.key, index)];
        this.check(
          this.located(index.span, () => fits(keyType, key, this.path)),
          'may not fit the type of the key',
          index.span,
        );
        return { ...object, place: entryOf(place, key, this.path) };
      }
      if (place.type.kind === 'array') {
        const position = this.int(index);
        this.check(
          and(
            ge(position, 0n),
            le(
              position,
              place.type.length === undefined ? (WORDS.hi as bigint) : place.type.length - 1n,
            ),
          ),
          'may be out of bounds',
          span,
        );
        const element = entryOf(place, position, this.path);
        if (this.isUnlimited(position))
          this.check(
            isInItsArray(element),
            'may reach past the array into other variables; write `forall(i < xs.length, ...)`',
            span,
          );
        return { ...object, place: element };
      }
      object = object.read(place);
    }
    const position = this.int(index);
    if (
      isTuple(object) &&
      typeof position === 'bigint' &&
      position >= 0n &&
      position < object.items.length
    )
      return object.items[Number(position)];
    if (!isList(object) && !(object instanceof Bytes))
      throw new InputError(`this is ${kindOf(object)}, with no such index`, span);
    this.check(and(ge(position, 0n), lt(position, object.length)), 'may be out of bounds', span);
    return isList(object)
      ? object.at(position)
      : bitField(object.wordAt(position, this.path), 248, 8);
  }

  /**
   * Whether the number takes its value from a quantifier over a whole type, with no condition on
   * it.
   */
  private isUnlimited(position: Int): boolean {
    return this.anyKeys.some(
      (key) => isNode(key) && occursIn(key, position) && !occursIn(key, this.guard),
    );
  }

  /**
   * Two tuples or arrays that are written out are compared item by item, so that each pair finds
   * its own type.
   */
  private equal(left: Expression, right: Expression): Bool {
    const isWrittenOut =
      (left.kind === 'tuple' || left.kind === 'array') && right.kind === left.kind;
    if (isWrittenOut && left.items.length === right.items.length)
      return and(...left.items.map((item, i) => this.equal(item, right.items[i])));
    const type = commonType([left, right], this.scope);
    const [a, b] = [this.valueAs(type, left), this.valueAs(type, right)];
    return isTerm(a) && isTerm(b) && isBool(a) && isBool(b)
      ? iff(a as Bool, b as Bool)
      : areEqual(a, b, this.path);
  }

  /** Text takes the width of the other operand. */
  private operand(expression: Expression, other: Expression): Int {
    return this.located(expression.span, () => {
      const value = this.value(expression);
      return toOperand(
        isTerm(value) ? value : withTextAs(typeOf(other, this.scope), value, this.path),
        this.path,
      );
    });
  }

  private binary({ operator, left, right, span }: Of<'binary'>): Value {
    const arithmetic = ARITHMETIC[operator];
    if (arithmetic) {
      const [a, b] = [this.operand(left, right), this.operand(right, left)];
      const domain = RIGHT_OPERAND[operator];
      if (domain) this.check(domain.holds(b), domain.problem, span);
      return arithmetic(a, b);
    }
    if (operator === ':')
      return Bytes.concat(
        Bytes.ofInt(this.word(this.int(left), left.span, 8), 1),
        this.bytes(right),
      );
    if (operator === '++') return Bytes.concat(this.bytes(left), this.bytes(right));
    if (operator === '==' || operator === '=/=') {
      const areSame = this.equal(left, right);
      return operator === '==' ? areSame : not(areSame);
    }
    const first = this.bool(left);
    if (operator === 'xorBool') return not(iff(first, this.bool(right)));
    const second = this.given(operator === 'or' ? not(first) : first).bool(right);
    return { and, or, implies }[operator as 'and' | 'or' | 'implies'](first, second);
  }

  /** How many values a binder takes, and the value at each index. */
  domain(binder: Binder): { count: Int; at: (index: Int) => Int } {
    if ('below' in binder)
      return { count: this.path.simplify(this.int(binder.below)), at: (index) => index };
    const { lo, hi } = rangeOf(valueTypeNamed(binder.type)) as { lo: bigint; hi: bigint };
    return { count: hi - lo + 1n, at: (index) => add(index, lo) };
  }

  private quantified(
    expression: Of<'quantifier'>,
    [binder, ...inner]: readonly Binder[],
  ): Int | Bool {
    const { quantifier, filter, body } = expression;
    if (!binder) {
      const isChosen = filter ? this.bool(filter) : true;
      if (quantifier === 'sum') return ite(isChosen, this.given(isChosen).int(body), 0n);
      return (quantifier === 'forall' ? implies : and)(isChosen, this.given(isChosen).bool(body));
    }
    const { count, at } = this.domain(binder);
    const results = new Map<Int, Defined<Int | Bool>>();
    const bodyAt = (index: Int): Defined<Int | Bool> => {
      const anyKeys = 'type' in binder ? [...this.anyKeys, index] : this.anyKeys;
      if (!results.has(index))
        results.set(
          index,
          this.isolated(
            (own) => own.quantified(expression, inner),
            bindKey(new Scope(this.scope), binder, at(index)),
            anyKeys,
          ),
        );
      return results.get(index)!;
    };
    const result =
      quantifier === 'sum'
        ? total(count, (i) => bodyAt(i).value as Int)
        : { forall, exists }[quantifier](count, (i) => bodyAt(i).value as Bool);
    const [problem] = [...results.values()].flatMap(({ checks }) => checks);
    if (problem)
      this.check(
        forall(count, (i) => all(bodyAt(i).checks.map(({ holds }) => holds))),
        problem.problem,
        problem.span,
      );
    return result;
  }
}
