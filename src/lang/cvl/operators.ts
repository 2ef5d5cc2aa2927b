// CVL's operators and casts.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import { parseValueType } from '../../contract/abi.ts';
import { rangeOf, UINT8, UINT256 } from '../../contract/values.ts';
import { builderAt, type Expr, fitting, type Infix } from '../../spec/expression.ts';
import { compareStates } from './ghosts.ts';
import {
  allOf,
  asCondition,
  asData,
  asType,
  choice,
  type Data,
  data,
  literal,
  type Meaning,
  mismatch,
} from './meanings.ts';
import type { ExpressionOf } from './syntax.ts';
import {
  areAlike,
  BOOL,
  CONSTANT,
  isNumber,
  isSubtype,
  isWord,
  MATHINT,
  type Type,
  typeName,
} from './types.ts';
import { typed, type Writer } from './writer.ts';

const CONNECTIVES: Readonly<Record<string, Infix | undefined>> = {
  '&&': 'and',
  '||': 'or',
  '=>': 'implies',
};

const isConstant = (type: Type): boolean => type.kind === 'mathint' && type.isConstant === true;

const ARITHMETIC: Readonly<Record<string, ((a: bigint, b: bigint) => bigint) | undefined>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
};

/** The values that a constant may have. Nothing if they are not plain to see. */
function valuesOf(expr: Expr): bigint[] | undefined {
  if (expr.kind === 'literal') return typeof expr.value === 'bigint' ? [expr.value] : undefined;
  if (expr.kind === 'conditional') {
    const [yes, no] = [expr.ifTrue, expr.ifFalse].map(valuesOf);
    return yes && no && [...yes, ...no];
  }
  if (expr.kind !== 'operator') return undefined;
  const [compute, [left, right]] = [ARITHMETIC[expr.operator], expr.args.map(valuesOf)];
  return compute && left && right && left.flatMap((a) => right.map((b) => compute(a, b)));
}

/** The narrowest type of the kind that holds the constant too. */
function widenedFor(constant: Expr, type: Type): Type {
  if (!isWord(type)) return type;
  const values = valuesOf(constant);
  const isInteger = type.kind === 'uint' || type.kind === 'int';
  if (!values) return isInteger ? { ...type, bits: 256 } : type;
  for (let { bits } = type; bits <= (isInteger ? 256 : type.bits); bits += 8) {
    const { lo, hi } = rangeOf({ ...type, bits });
    if (values.every((value) => lo <= value && value <= hi)) return { ...type, bits };
  }
  return MATHINT;
}

/** The type that holds the values of both. */
function commonType({ type: a, expr: first }: Data, { type: b, expr: second }: Data): Type {
  if (isConstant(a)) return widenedFor(first, b);
  if (isConstant(b)) return widenedFor(second, a);
  return isSubtype(b, a) ? a : isSubtype(a, b) ? b : isNumber(a) ? MATHINT : a;
}

function asNumber(meaning: Meaning, span: Span): Data {
  if (meaning.kind !== 'data' || !isNumber(meaning.type)) throw mismatch('a number', meaning, span);
  return meaning;
}

/** The value of the case that the condition picks. Only that case makes its calls. */
function byCases(
  condition: Expr,
  cases: readonly [(inner: Writer) => Data, (inner: Writer) => Data],
  pure: (a: Expr, b: Expr) => Expr,
  writer: Writer,
): Data {
  const [[ifTrue, yes], [ifFalse, no]] = cases.map((work) => writer.apart(work));
  const { span } = condition;
  if (!areAlike(yes.type, no.type)) throw mismatch(typeName(yes.type), no, no.expr.span);
  const type = commonType(yes, no);
  if (ifTrue.length + ifFalse.length === 0) return data(type, pure(yes.expr, no.expr));
  const name = writer.fresh('#choice');
  writer.when(
    condition,
    [...ifTrue, { kind: 'let', name, value: yes.expr, span }],
    [...ifFalse, { kind: 'let', name, value: no.expr, span }],
  );
  return data(type, { kind: 'variable', name, span });
}

export function conditional(
  { condition: written, ifTrue, ifFalse, span }: ExpressionOf<'conditional'>,
  writer: Writer,
): Data {
  const condition = asCondition(writer.meaningOf(written), written.span);
  return byCases(
    condition,
    [
      (inner) => asData(inner.meaningOf(ifTrue), ifTrue.span),
      (inner) => asData(inner.meaningOf(ifFalse), ifFalse.span),
    ],
    (a, b) => choice(condition, a, b, span),
    writer,
  );
}

function connective({ operator, left, right, span }: ExpressionOf<'infix'>, writer: Writer): Data {
  const build = builderAt(span);
  const first = asCondition(writer.meaningOf(left), left.span);
  return byCases(
    operator === '||' ? build('not', first) : first,
    [
      (inner) => data(BOOL, asCondition(inner.meaningOf(right), right.span)),
      () => data(BOOL, literal(operator !== '&&', span)),
    ],
    (second) => build(CONNECTIVES[operator]!, first, second),
    writer,
  );
}

function equality(a: Meaning, b: Meaning, span: Span, writer: Writer): Expr {
  const build = builderAt(span);
  if (a.kind === 'storage' && b.kind === 'storage') return compareStates(a, b, span, writer.scene);
  if (a.kind === 'env' && b.kind === 'env')
    return allOf(
      Object.keys(a.fields).map((field) => build('==', a.fields[field], b.fields[field])),
      span,
    );
  const [left, right] = [asData(a, span), asData(b, span)];
  const hasText = [left, right].some(
    ({ expr }) => expr.kind === 'literal' && expr.value instanceof Uint8Array,
  );
  if (!hasText && !areAlike(left.type, right.type))
    throw new InputError(
      `${typeName(left.type)} cannot be compared with ${typeName(right.type)}`,
      span,
    );
  return build('==', left.expr, right.expr);
}

/** Bitwise operators work on words. */
function bitwise(operator: string, a: Data, b: Data, span: Span): Data {
  const build = builderAt(span);
  const type = operator.length > 1 && operator !== 'xor' ? a.type : commonType(a, b);
  const isSigned = type.kind === 'int';
  const word = (expr: Expr): Expr => build('chop', expr);
  if (operator === '>>') return data(type, build('>>', a.expr, b.expr));
  const result =
    operator === '<<'
      ? word(build('<<', a.expr, b.expr))
      : operator === '>>>'
        ? build('>>', word(a.expr), b.expr)
        : build(operator as Infix, word(a.expr), word(b.expr));
  if (isSigned) return data(type, build('signed', result));
  if (!isWord(type)) return data(isConstant(type) ? type : UINT256, result);
  return data(type, operator === '<<' ? build('mod', result, 1n << BigInt(type.bits)) : result);
}

/** All the bits that `~` flips. A literal has the fewest bytes that hold it. */
function onesFor({ type, expr }: Data): bigint {
  const [value, ...others] = (isConstant(type) && valuesOf(expr)) || [];
  const isLiteral = value !== undefined && others.length === 0;
  if (type.kind === 'int' || (isLiteral && value < 0n)) return -1n;
  const own = isLiteral ? widenedFor(expr, UINT8) : type;
  return (1n << BigInt(isWord(own) ? own.bits : 256)) - 1n;
}

export function infix(expression: ExpressionOf<'infix'>, writer: Writer): Data {
  const { operator, left, right, span } = expression;
  if (CONNECTIVES[operator]) return connective(expression, writer);
  const build = builderAt(span);
  const [first, second] = writer.meaningsOf([left, right]);
  if (operator === '==') return data(BOOL, equality(first, second, span, writer));
  if (operator === '!=') return data(BOOL, build('not', equality(first, second, span, writer)));
  if (operator === '<=>' || (operator === 'xor' && asData(first, span).type.kind === 'bool'))
    return data(
      BOOL,
      build(
        operator === 'xor' ? '=/=' : '==',
        asCondition(first, left.span),
        asCondition(second, right.span),
      ),
    );
  const a = asNumber(first, left.span);
  if (operator === 'in') {
    const { account } = asData(second, right.span);
    if (!account) throw mismatch('the name of a contract', second, right.span);
    const lacks = account.contract.abi.functions.map(({ selector }) =>
      build('=/=', a.expr, selector),
    );
    return data(BOOL, build('not', allOf(lacks, span)));
  }
  const b = asNumber(second, right.span);
  if (/^[<>]=?$/.test(operator)) return data(BOOL, build(operator as Infix, a.expr, b.expr));
  if (!'+-*/%^'.includes(operator)) return bitwise(operator, a, b, span);
  const divides = operator === '/' || operator === '%';
  if (divides && !writer.isQuantified && !isConstant(b.type))
    writer.write({
      kind: 'assert',
      condition: build('=/=', b.expr, 0n),
      message: 'the divisor is not zero',
      span,
    });
  const type =
    isConstant(a.type) && isConstant(b.type)
      ? CONSTANT
      : divides && a.type.kind === 'uint' && (b.type.kind === 'uint' || isConstant(b.type))
        ? a.type
        : MATHINT;
  return data(type, build(operator as Infix, a.expr, b.expr));
}

export function prefix({ operator, operand, span }: ExpressionOf<'prefix'>, writer: Writer): Data {
  const build = builderAt(span);
  const meaning = writer.meaningOf(operand);
  if (operator === '!') return data(BOOL, build('not', asCondition(meaning, operand.span)));
  const { type, expr } = asNumber(meaning, operand.span);
  if (operator === '-') return data(isConstant(type) ? type : MATHINT, build('-', 0n, expr));
  const ones = onesFor(data(type, expr));
  return data(
    type,
    build('-', ones, type.kind === 'mathint' && !type.isConstant ? build('chop', expr) : expr),
  );
}

/** `to_mathint(x)`, `require_uint256(x)` and the like. Nothing if the name is no cast. */
export function cast(
  name: string,
  operand: () => Meaning,
  span: Span,
  writer: Writer,
): Data | undefined {
  const [, verb, target = ''] = /^(to|require|assert)_(\w+)$/.exec(name) ?? [];
  const type = target === 'mathint' ? MATHINT : parseValueType(target);
  if (!type) return undefined;
  const meaning = operand();
  const source = asData(meaning, span);
  if (!isNumber(source.type)) return data(type, typed(type, asType(type, meaning, span)));
  // What is computed may lie outside its type, as a signed `x << 1` does. So the check is left out only
  // for a plain read where none can be written.
  const isPlainRead = source.expr.kind === 'variable' || source.expr.kind === 'ghost';
  const isExempt = writer.isQuantified && isPlainRead && isSubtype(source.type, type);
  if (type.kind === 'mathint' || verb === 'to' || isExempt) return data(type, source.expr);
  const value = writer.let(source.expr);
  const condition = fitting(type, value, span);
  writer.write(
    verb === 'require'
      ? { kind: 'assume', condition, span }
      : { kind: 'assert', condition, message: `the value fits in ${target}`, span },
  );
  return data(type, value);
}
