import {
  all,
  type Bool,
  eq,
  type Int,
  isBinder,
  isNode,
  le,
  linear,
  type Node,
  not,
  subterms,
  weightedSum,
} from '../../term/index.ts';
import type { Simplifier } from './simplifier.ts';

/**
 * A known condition in the words of later ones: with one name for values that turned out equal, and
 * without the cases that were ruled out. Only what it compares is simplified, since the comparison
 * itself would become `true`.
 */
export function restated(condition: Bool, simplifier: Simplifier): Bool {
  const isDated = (node: Node): boolean =>
    node.op === 'ite' || simplifier.facts.replacementOf(node) !== undefined;
  if (!isNode(condition) || !subterms([condition], (node) => !isBinder(node)).some(isDated))
    return condition;
  const { op, args } = condition;
  if (op === 'not') return not(restated(args[0] as Bool, simplifier));
  if (op === 'and') return all(args.map((part) => restated(part as Bool, simplifier)));
  if (op !== 'le' && op !== 'eq') return condition;
  const { atoms, coefficients, constant } = linear(args[0] as Int);
  return (op === 'le' ? le : eq)(
    weightedSum(
      atoms.map((atom) => simplifier.simplify<Int>(atom)),
      coefficients,
      constant,
    ),
    args[1] as Int,
  );
}
