// The meaning of expressions. Integers are unbounded, and whatever may be undefined is collected as
// a check.
import { InputError } from '../base/input-error.ts';
import { type Span, textOf } from '../base/span.ts';
import { didYouMean } from '../base/suggest.ts';
import { fits, tupleOf } from '../contract/abi-encoding.ts';
import { isValueType } from '../contract/storage-layout.ts';
import { entryOf, isInItsArray, lengthPlace, memberOf } from '../contract/storage-place.ts';
import {
  either,
  isList,
  isTerm,
  isTuple,
  kindOf,
  listOf,
  MismatchError,
  rangeOf,
  toNumber,
  type Value,
} from '../contract/values.ts';
import { Bytes, type Path } from '../kernel/evm/index.ts';
import {
  add,
  all,
  and,
  bitField,
  BITS,
  type Bool,
  eq,
  exists,
  forall,
  ge,
  implies,
  type Int,
  isBool,
  isNode,
  isWithin,
  ite,
  le,
  LimitError,
  lt,
  ne,
  not,
  occursIn,
  ownRange,
  type Term,
  total,
  WORDS,
} from '../kernel/term/index.ts';
import { commonType, type DataType, typeOfPart, withTextAs } from './data-types.ts';
import { refuseUnknownType, UnclearNameError } from './declared.ts';
import { type Binder, type Expr, type ExprOf, mentionsOf, type StateExpr } from './expression.ts';
import { applyOperator, type OperandReader, TRANSPARENT } from './operators.ts';
import { type Defined, type Definedness, isReference, type Reference, Scope } from './scope.ts';

/** One state as expressions read it: between calls, at the start of one, or at the head of a loop. */
export interface StateView {
  read(expression: StateExpr, evaluator: Evaluator): Value | Reference;
  typeOf(expression: StateExpr): DataType | undefined;
  at(state: string): StateView | undefined;
}

/** The functions of a project's lemma files. */
export interface DefinedFunctions {
  apply(call: ExprOf<'function'>, evaluator: Evaluator): Value;
}

/** A state with the definitions that have been computed in it, which hold on one path only. */
export class Outlook {
  readonly computed = new Map<Expr, Map<Scope, Defined<Value | Reference>>>();
  private readonly others = new Map<string, Outlook>();

  constructor(
    readonly functions: DefinedFunctions | undefined,
    readonly state?: StateView,
  ) {}

  at(name: string): Outlook | undefined {
    const state = this.others.has(name) ? undefined : this.state?.at(name);
    if (state) this.others.set(name, new Outlook(this.functions, state));
    return this.others.get(name);
  }
}

export const bindKey = (scope: Scope, binder: Binder, key: Int): Scope =>
  scope.bind(binder.name, key, 'type' in binder ? binder.type : undefined);

/** A number that can only be 0 or 1, such as a `bool`, is a condition too. */
export const isCondition = (value: Value): boolean =>
  isTerm(value) && (isBool(value) || isWithin(ownRange(value as Int), BITS));

export const meaningless = ({ span }: Pick<Expr, 'span'>): InputError =>
  new InputError(`\`${textOf(span)}\` has no value here`, span);

/**
 * Turns expressions into terms on one path. Whatever may leave an expression without a value is
 * collected in `checks`, under the conditions on the way to it: `b > 0 and a / b < 5` needs none.
 */
export class Evaluator implements OperandReader {
  constructor(
    readonly scope: Scope,
    readonly path: Path,
    readonly outlook: Outlook,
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
    const evaluator = new Evaluator(scope, this.path, this.outlook, [], true, anyKeys);
    return { value: compute(evaluator), checks: evaluator.checks };
  }

  in(scope: Scope, outlook = this.outlook): Evaluator {
    return new Evaluator(scope, this.path, outlook, this.checks, this.guard, this.anyKeys);
  }

  given(condition: Bool): Evaluator {
    const { scope, path, outlook, checks, guard, anyKeys } = this;
    return new Evaluator(scope, path, outlook, checks, and(guard, condition), anyKeys);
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

  value(expression: Expr): Value {
    const value = this.reference(expression);
    return isReference(value)
      ? this.located(expression.span, () => value.read(value.place))
      : value;
  }

  /** The value where one of the type is expected. */
  valueAs(type: DataType | undefined, expression: Expr): Value {
    return this.located(expression.span, () => {
      if (expression.kind !== 'conditional')
        return withTextAs(type, this.value(expression), this.path);
      const [condition, shared] = [
        this.bool(expression.condition),
        type ?? this.typeOf(expression),
      ];
      return either(
        condition,
        this.given(condition).valueAs(shared, expression.ifTrue),
        this.given(not(condition)).valueAs(shared, expression.ifFalse),
        this.path,
      );
    });
  }

  int(expression: Expr): Int {
    return this.located(expression.span, () => toNumber(this.value(expression), this.path));
  }

  bool(expression: Expr): Bool {
    const value = this.value(expression);
    // Where its value is a choice among constants, only the type tells a `bool` from a number.
    if (isCondition(value) || (isTerm(value) && this.typeOf(expression)?.kind === 'bool'))
      return isBool(value as Term) ? (value as Bool) : ne(value as Int, 0n);
    throw new InputError(`expected a condition, but this is ${kindOf(value)}`, expression.span);
  }

  /** A number stands for its 32-byte word. */
  bytes(expression: Expr): Bytes {
    const value = this.value(expression);
    if (value instanceof Bytes) return value;
    const number = this.located(expression.span, () => toNumber(value, this.path));
    return Bytes.ofInt(this.asWord(number, expression.span));
  }

  word(expression: Expr, bits = 256): Int {
    return this.asWord(this.int(expression), expression.span, bits);
  }

  asWord(value: Int, span: Span, bits = 256): Int {
    this.check(
      and(ge(value, 0n), lt(value, 1n << BigInt(bits))),
      `may not fit in ${bits} bits`,
      span,
    );
    return this.path.simplify(bitField(value, 0, bits));
  }

  /** Like `value`, but storage is not read yet. */
  reference(expression: Expr): Value | Reference {
    return this.located(expression.span, () => this.evaluate(expression));
  }

  private evaluate(expression: Expr): Value | Reference {
    const { functions, state } = this.outlook;
    switch (expression.kind) {
      case 'literal':
        return expression.value instanceof Uint8Array
          ? Bytes.of(expression.value)
          : expression.value;
      case 'variable': {
        const bound = this.scope.lookUp(expression.name);
        if (!bound) throw meaningless(expression);
        return this.use(bound);
      }
      case 'definition':
        return this.use(this.definition(expression.body));
      case 'at':
        return this.at(expression).reference(expression.body);
      case 'operator':
        return applyOperator(expression, this);
      case 'function':
        if (!functions) throw meaningless(expression);
        return functions.apply(expression, this);
      case 'member':
        return this.member(this.reference(expression.object), expression);
      case 'index':
        return this.index(this.reference(expression.object), expression);
      case 'conditional':
        return this.valueAs(undefined, expression);
      case 'quantifier':
        return this.quantified(expression, expression.binders);
      case 'tuple':
        return tupleOf(expression.args.map((item) => this.value(item)));
      case 'array':
        return listOf(
          expression.args.map((item) => this.value(item)),
          (index, items) =>
            items.reduce(
              (others, item, i) => either(eq(index, BigInt(i)), item, others, this.path),
              items[0] ?? 0n,
            ),
        );
      default:
        if (!state) throw meaningless(expression);
        return state.read(expression, this);
    }
  }

  private at(expression: ExprOf<'at'>): Evaluator {
    const earlier = this.outlook.at(expression.state);
    if (!earlier) throw meaningless(expression);
    return this.in(this.scope, earlier);
  }

  /** It is computed once for each value of the variables that it speaks of. */
  private definition(body: Expr): Defined<Value | Reference> {
    const { computed } = this.outlook;
    const scope = this.scope.binding(mentionsOf(body));
    const known = computed.get(body)?.get(scope);
    if (known) return known;
    const found = this.isolated((own) => own.reference(body), scope, []);
    const defined = {
      ...found,
      type: isReference(found.value) ? found.value.place.type : this.typeOf(body),
    };
    computed.set(
      body,
      (computed.get(body) ?? new Map<Scope, typeof defined>()).set(scope, defined),
    );
    return defined;
  }

  /** The type of what an expression reads. One that computes has none. */
  typeOf(expression: Expr): DataType | undefined {
    switch (expression.kind) {
      case 'variable':
        return this.scope.lookUp(expression.name)?.type;
      case 'definition':
        return this.definition(expression.body).type;
      case 'at':
        return this.at(expression).typeOf(expression.body);
      case 'operator':
        return TRANSPARENT.includes(expression.operator)
          ? this.typeOf(expression.args.at(-1)!)
          : undefined;
      case 'conditional':
        return commonType([this.typeOf(expression.ifTrue), this.typeOf(expression.ifFalse)]);
      case 'member':
      case 'index':
        return typeOfPart(this.typeOf(expression.object), expression);
      case 'local':
        return expression.type;
      case 'declared':
      case 'view':
        return this.outlook.state?.typeOf(expression);
      default:
        return undefined;
    }
  }

  private member(
    object: Value | Reference,
    { member: { name, span } }: ExprOf<'member'>,
  ): Value | Reference {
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
    const hint =
      name === 'balance' && isTerm(object)
        ? " An account's ether is written `address(a).balance`."
        : didYouMean(name, known);
    throw new InputError(`this is ${kindOf(object)}, with no member \`${name}\`.${hint}`, span);
  }

  private index(object: Value | Reference, { index, span }: ExprOf<'index'>): Value | Reference {
    if (isReference(object)) {
      const { type: whole } = object.place;
      const place =
        whole.kind === 'struct' && whole.indexed
          ? memberOf(object.place, whole.indexed)
          : object.place;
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

  /** How many values a binder takes, and the value at each index. */
  domain(binder: Binder): { count: Int; at: (index: Int) => Int } {
    if ('below' in binder)
      return { count: this.path.simplify(this.int(binder.below)), at: (index) => index };
    const { lo, hi } = rangeOf(binder.type) as { lo: bigint; hi: bigint };
    return { count: hi - lo + 1n, at: (index) => add(index, lo) };
  }

  private quantified(
    expression: ExprOf<'quantifier'>,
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
