import type { Identifier, Span } from '../../../base/span.ts';
import type { BinaryOperator, Expression } from '../syntax.ts';
import * as errors from './errors.ts';

/** From the loosest to the tightest. */
const LEVELS = [
  'cons',
  'equivalence',
  'connective',
  'not',
  'comparison',
  'append',
  'declared',
  'bitOr',
  'bitXor',
  'bitAnd',
  'shift',
  'sum',
  'product',
  'sign',
  'power',
] as const;
type Level = (typeof LEVELS)[number];

interface Infix {
  readonly level: Level;
  /** Without one, the operator is a call of `_spelling_`. */
  readonly operator?: BinaryOperator;
}

const SPELLINGS: readonly (readonly [Level, BinaryOperator | undefined, string])[] = [
  ['cons', ':', ':'],
  ['equivalence', '==', '==Bool'],
  ['equivalence', '=/=', '=/=Bool'],
  ['connective', 'and', 'and && andBool andThenBool'],
  ['connective', 'xorBool', 'xorBool'],
  ['connective', 'or', 'or || orBool orElseBool'],
  ['connective', 'implies', 'implies impliesBool'],
  ['comparison', '==', '== ==Int ==K ==String'],
  ['comparison', '=/=', '=/= != =/=Int =/=K =/=String'],
  ['comparison', '<', '< <Int'],
  ['comparison', '<=', '<= <=Int'],
  ['comparison', '>', '> >Int'],
  ['comparison', '>=', '>= >=Int'],
  ['comparison', undefined, '<Word <=Word >Word >=Word ==Word =/=Word s<Word s>Word <Gas <=Gas'],
  ['append', '++', '++ +Bytes +String'],
  ['bitOr', '|', '| |Int'],
  ['bitOr', undefined, '|Word'],
  ['bitXor', 'xor', 'xor xorInt'],
  ['bitXor', undefined, 'xorWord'],
  ['bitAnd', '&', '& &Int'],
  ['bitAnd', undefined, '&Word'],
  ['shift', '<<', '<< <<Int'],
  ['shift', '>>', '>> >>Int'],
  ['shift', undefined, '<<Word >>Word >>sWord <<Byte >>Byte'],
  ['sum', '+', '+ +Int'],
  ['sum', '-', '- -Int'],
  ['sum', undefined, '+Word -Word +Gas -Gas'],
  ['product', '*', '* *Int'],
  ['product', '/', '/ /Int'],
  ['product', '%', '% %Int'],
  ['product', 'div', 'div divInt'],
  ['product', 'mod', 'mod modInt'],
  ['product', undefined, 'up/Int *Word /Word %Word /sWord %sWord *Gas /Gas'],
  ['power', '^', '^ ** ^Int'],
  ['power', undefined, '^Word'],
];

const INFIXES = new Map<string, Infix>(
  SPELLINGS.flatMap(([level, operator, spellings]) =>
    spellings.split(' ').map((name) => [name, { level, operator }] as const),
  ),
);

/**
 * The connectives from the loosest to the tightest as most languages have them. K gives them all
 * one level.
 */
const USUAL_ORDER: readonly (BinaryOperator | undefined)[] = ['implies', 'or', 'xorBool', 'and'];

export interface Operand {
  readonly prefixes: readonly Identifier[];
  readonly value: Expression;
}

export interface OperatorUse extends Identifier {
  readonly isDeclared: boolean;
}

export const isBuiltInOperator = (spelling: string): boolean => INFIXES.has(spelling);

const rank = (level: Level): number => LEVELS.indexOf(level);
const groupsRight = (name: string): boolean => name === '^' || name === '**' || name === ':';
export const spanning = (first: Span, last: Span): Span => ({
  file: first.file,
  start: first.start,
  end: last.end,
});

function infixOf({ name, span, isDeclared }: OperatorUse): Infix {
  const infix = isDeclared ? { level: 'declared' as const } : INFIXES.get(name);
  if (!infix) throw errors.unknownOperator(span);
  return infix;
}

/** Groups a flat list, in which `operators[i]` stands between operands i and i + 1. */
export function applyPrecedence(
  operands: readonly Operand[],
  operators: readonly OperatorUse[],
  asInK: boolean,
): Expression {
  for (let i = 1; i < operators.length; i++) checkNeighbours(operators[i - 1], operators[i]);
  let next = 0;

  function operand(prefixesDone: number): Expression {
    const { prefixes, value } = operands[next];
    const prefix = prefixes[prefixesDone];
    if (!prefix) return value;
    // K has no unary minus, only negative literals, so there `-2 ^Int 2` is 4.
    const isLiteral =
      prefix.name === '-' && value.kind === 'number' && operators[next]?.name === '^Int';
    const level = prefix.name.startsWith('not') ? 'not' : 'sign';
    return applyPrefix(
      prefix,
      isLiteral ? operand(prefixesDone + 1) : climb(rank(level), prefixesDone + 1),
    );
  }

  function climb(loosest: number, prefixesDone = 0): Expression {
    let left = operand(prefixesDone);
    let previous: OperatorUse | undefined;
    while (next < operators.length && rank(infixOf(operators[next]).level) >= loosest) {
      const use = operators[next++];
      const { level, operator } = infixOf(use);
      if (previous && !asInK) checkSequence(previous, use);
      const right = climb(rank(level) + (groupsRight(use.name) ? 0 : 1));
      const span = spanning(left.span, right.span);
      left = operator
        ? { kind: 'binary', operator, left, right, span }
        : call(`_${use.name}_`, use.span, [left, right], span);
      previous = use;
    }
    return left;
  }

  return climb(0);
}

/** Refuses two operators in a row where nothing says which of them binds first. */
function checkNeighbours(first: OperatorUse, second: OperatorUse): void {
  const levels = [infixOf(first).level, infixOf(second).level];
  const mixesPowers =
    levels.every((level) => level === 'power') &&
    groupsRight(first.name) !== groupsRight(second.name);
  const mixesDeclared =
    levels.includes('declared') && levels.every((level) => rank(level) > rank('comparison'));
  if (mixesPowers || mixesDeclared)
    throw errors.mixedOperators(second.span, first.name, second.name);
}

/**
 * Refuses `a first b second c` where K's grouping, from the left, is not what a reader would
 * expect.
 */
function checkSequence(first: OperatorUse, second: OperatorUse): void {
  const [before, after] = [infixOf(first), infixOf(second)];
  if (before.level === 'comparison' && after.level === 'comparison') {
    throw errors.chainedComparison(second.span, first.name, second.name);
  }
  if (before.level !== 'connective' || after.level !== 'connective') return;
  if (
    before.operator === 'implies' ||
    USUAL_ORDER.indexOf(before.operator) < USUAL_ORDER.indexOf(after.operator)
  ) {
    throw errors.mixedOperators(second.span, first.name, second.name);
  }
}

function applyPrefix({ name, span: prefixSpan }: Identifier, operand: Expression): Expression {
  const span = spanning(prefixSpan, operand.span);
  if (name === '~Word') return call('~Word_', prefixSpan, [operand], span);
  return {
    kind: 'unary',
    operator: name === '-' ? '-' : name.startsWith('~') ? '~' : 'not',
    operand,
    span,
  };
}

function call(name: string, nameSpan: Span, args: readonly Expression[], span: Span): Expression {
  return { kind: 'call', callee: { kind: 'name', name, span: nameSpan }, args, span };
}
