// Laws of rounding, by putting a bound in the place of each quotient. Solvers lose their way once
// quotients are nested.
import {
  add,
  addAll,
  type Bool,
  exactQuotient,
  expand,
  factorise,
  ge,
  gt,
  type Int,
  intArgs,
  le,
  linear,
  mul,
  negate,
  type Node,
  sub,
  subterms,
  type Term,
} from '../../term/index.ts';
import { asInequality } from '../rewrite/index.ts';
import { isNonlinear } from './integers.ts';

const MAX_QUOTIENTS = 4;

/** What a comparison says is not negative. */
export function slackOf(comparison: Bool): Int | undefined {
  const excess = asInequality(comparison);
  return excess === undefined ? undefined : negate(excess);
}

/** The quotients of a product, or by a term, that are factors in the polynomial, largest first. */
export function quotientsIn(polynomial: Int): Node[] {
  const isRounded = (node: Node): boolean =>
    (node.op === 'div' || node.op === 'quot') &&
    subterms([node], ({ op }) => op !== 'apply').some(isNonlinear);
  const factors = linear(polynomial).atoms.flatMap((atom) => factorise(atom).factors);
  return [...new Set(factors)].filter(isRounded).sort((a, b) => b.size - a.size);
}

/** The factor of the quotient in the polynomial, as far as it has been multiplied out. */
function weightOf(quotient: Node, polynomial: Int): Int {
  const { atoms, coefficients } = linear(polynomial);
  return addAll(atoms.map((atom, i) => mul(exactQuotient(atom, quotient) ?? 0n, coefficients[i])));
}

/** What is known on a path: by rewriting alone, and with a little help from the solver. */
export interface Judgement {
  simplify(condition: Bool): Term;
  holds(condition: Bool): boolean;
}

/**
 * The bound on `divisor * quotient` that makes its multiple least, if the sign of its weight is
 * known.
 */
function worstBound(quotient: Node, weight: Int, known: Judgement): Int | undefined {
  const [dividend, divisor] = intArgs(quotient);
  if (!known.holds(gt(divisor, 0n)) || (quotient.op === 'quot' && !known.holds(ge(dividend, 0n))))
    return undefined;
  const cases: [Bool, Int][] = [
    [ge(weight, 0n), add(sub(dividend, divisor), 1n)],
    [le(weight, 0n), dividend],
  ];
  return (
    cases.find(([sign]) => known.simplify(sign) === true) ??
    cases.find(([sign]) => known.holds(sign))
  )?.[1];
}

/**
 * A polynomial without the quotient that is at most the given one times the quotient's divisor,
 * which is positive. It follows from `n - d < d * (n / d) <= n`.
 */
export function cleared(polynomial: Int, quotient: Node, known: Judgement): Int | undefined {
  const weight = weightOf(quotient, polynomial);
  const bound = worstBound(quotient, weight, known);
  if (bound === undefined) return undefined;
  const rest = sub(polynomial, expand(mul(weight, quotient)));
  return expand(add(mul(weight, bound), mul(rest, intArgs(quotient)[1])));
}

/** Whether the comparison follows once its quotients are cleared, the outermost first. */
export function followsByRounding(comparison: Bool, known: Judgement): boolean {
  // At each turn, the first slack times `scale` is at least `slack`.
  let [slack, scale] = [expand(slackOf(comparison) ?? -1n), 1n as Int];
  for (let turn = 0; turn < MAX_QUOTIENTS; turn++) {
    const quotient = quotientsIn(slack).at(0);
    const next = quotient && cleared(slack, quotient, known);
    if (next === undefined) return false;
    [slack, scale] = [next, mul(scale, intArgs(quotient!)[1])];
    // A whole number above -1 is not negative.
    if (
      [ge(slack, 0n), gt(add(slack, expand(scale)), 0n)].some(
        (enough) => known.simplify(enough) === true,
      )
    )
      return true;
  }
  return false;
}
