import {
  type Bool,
  expand,
  hasOp,
  type Int,
  intArgs,
  linear,
  magnitude,
  mul,
  type Node,
  occursIn,
  sub,
  substitute,
  transformer,
} from '../term/index.ts';

/**
 * The goal with each call or power that an equation gives a value for put in, and multiplied out. A
 * step of a polynomial identity then holds by its normal form, where Z3 would have to find the
 * products of the equations by itself.
 */
export function bySubstitution(goal: Bool, [equation, ...others]: readonly Bool[]): Bool {
  if (equation === undefined)
    return transformer((node) => (node.op === 'product' ? expand(node) : undefined))(goal);
  const difference = hasOp(equation, 'eq') ? sub(intArgs(equation)[0], intArgs(equation)[1]) : 0n;
  const { atoms, coefficients } = linear(difference);
  const solved = atoms.flatMap((atom, i): [Node, Int][] => {
    const value = sub(atom, mul(coefficients[i], difference));
    return (atom.op === 'apply' || atom.op === 'pow') &&
      magnitude(coefficients[i]) === 1n &&
      !occursIn(atom, value)
      ? [[atom, value]]
      : [];
  });
  const change = new Map(
    solved
      .toSorted(([a], [b]) => Number(occursIn(b, goal)) - Number(occursIn(a, goal)))
      .slice(0, 1),
  );
  return bySubstitution(
    substitute(goal, change),
    others.map((other) => substitute(other, change)),
  );
}
