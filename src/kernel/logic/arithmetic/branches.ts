// Code without jumps computes both branches of a conditional, and one of them may wrap. Each is
// chosen only where its condition holds: in `a < b ? b - a : a - b` neither does.
import {
  and,
  type Bool,
  constantDivisor,
  add,
  ge,
  lt,
  hasOp,
  indicator,
  linear,
  type Int,
  intArgs,
  ite,
  type Node,
  not,
  POW256,
  subterms,
  transformer,
} from '../../term/index.ts';
import { type Context, perNode, type Procedure } from './procedure.ts';

const isComputed = ({ op }: Node): boolean => op === 'sum' || op === 'mod';

/** Whether a branch wraps a sum with a part that the condition compares. */
const mayUnwrap = perNode((conditional): boolean => {
  const [condition, ...branches] = intArgs(conditional);
  if (!hasOp(condition, 'le')) return false;
  const compared = linear(intArgs(condition)[0]).atoms;
  return subterms(branches, isComputed)
    .filter((part) => constantDivisor(part, 'mod') === POW256)
    .some((wrap) => linear(intArgs(wrap)[0]).atoms.some((atom) => compared.includes(atom)));
});

/** A term that equals the branch wherever the condition has the given truth. */
function branchGiven(branch: Int, condition: Node, truth: boolean, context: Context): Int {
  const guard: Bool = truth ? condition : not(condition);
  return transformer((part, image) => {
    if (part === indicator(condition)) return BigInt(truth);
    if (!isComputed(part)) return part;
    if (constantDivisor(part, 'mod') !== POW256) return undefined;
    const dividend = image(part.args[0]) as Int;
    const fits = (value: Int): boolean =>
      [lt(value, 0n), ge(value, POW256)].every(
        (wraps) => context.simplify(and(guard, wraps)) === false,
      );
    return [dividend, add(dividend, POW256)].find(fits);
  })(branch);
}

export const unwrappedBranches: Procedure = (node, context) => {
  if (!mayUnwrap(node)) return undefined;
  const [condition, ifTrue, ifFalse] = node.args as [Node, Int, Int];
  const simpler = ite(
    condition,
    branchGiven(ifTrue, condition, true, context),
    branchGiven(ifFalse, condition, false, context),
  );
  return simpler === node ? undefined : simpler;
};
