// klab builds an act's calldata with `#enc`, so a project's rules for a type say which number an
// argument of it is.
import { utf8ToBytes } from '../../base/bytes.ts';
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import { abiTypeName, parseElementaryType } from '../../contract/abi.ts';
import type { ValueType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { rangeOf, toWord } from '../../contract/values.ts';
import { Bytes } from '../../kernel/evm/index.ts';
import { all, eq, POW256, variable } from '../../kernel/term/index.ts';
import type { Expr } from '../../spec/expression.ts';
import { follows } from '../../spec/reasoning.ts';
import { isDefined } from '../../spec/scope.ts';
import type { BehaviourSyntax, Expression, ParameterSyntax } from '../act/syntax.ts';
import type { Definitions } from './definitions.ts';
import { ARGUMENT_FUNCTIONS } from './parse/forms.ts';
import { callOf } from './typed-arguments.ts';

type Reading = (value: Expression) => Expression;

const asItIs: Reading = (value) => value;

/** The word of the calldata that holds the value. */
function asWord({ kind, bits }: ValueType): Reading {
  const [operator, operand] =
    kind === 'fixedBytes' ? (['*', 1n << BigInt(256 - bits)] as const) : (['mod', POW256] as const);
  return (left) => ({
    kind: 'binary',
    operator,
    left,
    right: { kind: 'number', value: operand, span: left.span },
    span: left.span,
  });
}

/**
 * Whether the project's rules encode each value of the type as the ABI does, when they are given
 * this reading of it.
 */
function encodesRightly(
  type: ValueType,
  reading: Reading,
  span: Span,
  definitions: Definitions,
): boolean {
  const value = variable('#value', rangeOf(type));
  const { names, evaluator } = definitions.reading([value]);
  const argument = callOf(`#${abiTypeName(type)}`, reading({ kind: 'name', name: '#value', span }));
  const part = (head: string): Expr => names.resolve(callOf(head, argument));
  const agrees = all([
    evaluator.bytes(part('#enc')).equals(Bytes.ofInt(toWord(type, value)), evaluator.path),
    evaluator
      .bytes(part('#typeName'))
      .equals(Bytes.of(utf8ToBytes(abiTypeName(type))), evaluator.path),
    eq(evaluator.int(part('#lenOfHead')), 32n),
    evaluator.bool(part('#isStaticType')),
  ]);
  return follows(all([isDefined(evaluator.checks), agrees]), []);
}

function readingOf({ type: written }: ParameterSyntax, definitions: Definitions): Reading {
  let element = written;
  while (element.kind === 'array') element = element.element;
  const type = element.kind === 'named' ? parseElementaryType(element.name) : undefined;
  if (!type) return asItIs;
  const name = abiTypeName(type);
  const rules = [...ARGUMENT_FUNCTIONS.keys()].flatMap(
    (head) => definitions.get(`${head}(#${name}(_))`) ?? [],
  );
  if (rules.length === 0) return asItIs;
  const readings = !isValueType(type)
    ? []
    : element === written
      ? [asItIs, asWord(type)]
      : [asItIs];
  const reading = readings.find((one) =>
    encodesRightly(type as ValueType, one, written.span, definitions),
  );
  if (reading) return reading;
  const problem = `the project's rules for \`#${name}\` make an argument neither its value nor its word of the calldata`;
  throw new InputError(problem, rules[0].production.span);
}

/**
 * An argument that the project reads as its whole word keeps that meaning, and its value gets a
 * name of its own.
 */
export function withProjectArguments(
  act: BehaviourSyntax,
  definitions: Definitions,
): BehaviourSyntax {
  if (!act.interface || act.interface.isInternal) return act;
  const words: BehaviourSyntax['definitions'][number][] = [];
  const parameters = act.interface.parameters.map((parameter) => {
    const reading = readingOf(parameter, definitions);
    if (reading === asItIs || !parameter.name) return parameter;
    const { name, span } = parameter.name;
    const own = { name: `#${name}`, span };
    for (const spelling of [name, `ABI_${name}`])
      words.push({ variable: { name: spelling, span }, value: reading({ kind: 'name', ...own }) });
    return { ...parameter, name: own };
  });
  return {
    ...act,
    interface: { ...act.interface, parameters },
    definitions: [...words, ...act.definitions],
  };
}
