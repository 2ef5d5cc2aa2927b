// A look-up by a digit builds a large term of a value with few possibilities. Computing all of them
// gives a small one: a hexadecimal digit's character is `48 + n + 39 * (n > 9)`.
import {
  addAll,
  gt,
  hasOp,
  indicator,
  type Int,
  isNode,
  mul,
  ownRange,
  sub,
  valueWith,
} from '../../term/index.ts';
import { perNode, type Procedure, unlessTooLarge } from './procedure.ts';
import { hasOneUnknown, subjectsOf } from './subject.ts';

const MAX_ROWS = 32n;
const MIN_SIZE = 20;

/** A line through the values, with a step wherever they leave it. */
function fitted(index: Int, first: bigint, values: readonly bigint[]): Int {
  const rises = values.slice(1).map((value, i) => value - values[i]);
  const count = (rise: bigint): number => rises.filter((other) => other === rise).length;
  const slope = rises.reduce((best, rise) => (count(rise) > count(best) ? rise : best), 0n);
  const steps = rises.map((rise, i) => mul(rise - slope, indicator(gt(index, first + BigInt(i)))));
  return addAll([values[0], mul(slope, sub(index, first)), ...steps]);
}

/** By the term's own ranges, so that all paths share it. */
const tableOf = perNode((node): Int | undefined => {
  const subject = subjectsOf(node).at(0);
  const rows = subject?.wholeIn(ownRange);
  if (!subject || !rows || rows.hi - rows.lo >= MAX_ROWS) return undefined;
  const restated = subject.restate<Int>(node)!;
  const values = Array.from({ length: Number(rows.hi - rows.lo) + 1 }, (_, i) =>
    valueWith(restated, subject.variable, rows.lo + BigInt(i)),
  );
  const table = fitted(subject.term, rows.lo, values);
  return isNode(table) && table.size >= node.size ? undefined : table;
});

export const tabulated: Procedure = (node) =>
  node.size >= MIN_SIZE && (node.op !== 'ite' || hasOp(node.args[0], 'eq')) && hasOneUnknown(node)
    ? unlessTooLarge(() => tableOf(node))
    : undefined;
