// The precedence of CVL's operators.
import type { Expression } from '../syntax.ts';

/** From the loosest to the tightest. */
const LEVELS = [
  '<=>',
  '=>',
  '||',
  '&&',
  '== !=',
  '< <= > >= in',
  '|',
  'xor',
  '&',
  '<< >> >>>',
  '+ -',
  '* / %',
  '^',
].map((level) => level.split(' '));
const TO_THE_RIGHT = ['<=>', '=>', '^'];

/** The tree of operands that have the operators between them. */
export function byPrecedence(
  operands: readonly Expression[],
  operators: readonly string[],
): Expression {
  const level = LEVELS.find((known) => operators.some((operator) => known.includes(operator)));
  if (!level) return operands[0];
  const isOfLevel = (operator: string): boolean => level.includes(operator);
  const at = TO_THE_RIGHT.includes(level[0])
    ? operators.findIndex(isOfLevel)
    : operators.findLastIndex(isOfLevel);
  const left = byPrecedence(operands.slice(0, at + 1), operators.slice(0, at));
  const right = byPrecedence(operands.slice(at + 1), operators.slice(at + 1));
  return {
    kind: 'infix',
    operator: operators[at],
    left,
    right,
    span: { ...left.span, end: right.span.end },
  };
}
