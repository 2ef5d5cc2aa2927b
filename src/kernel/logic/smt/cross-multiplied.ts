// Bounds on products and quotients, cross-multiplied until they contradict each other linearly. From
// `a < n * x / p / t` comes `(a + 1) * t * p <= n * x`, and each monomial is an unknown of the simplex.
import { COST, spend } from '../../../base/work.ts';
import {
  add,
  type Bool,
  clamp,
  conjuncts,
  div,
  eq,
  exactQuotient,
  expand,
  factorise,
  hasOp,
  indicator,
  type Int,
  intArgs,
  intersect,
  isNode,
  LimitError,
  linear,
  mod,
  mul,
  negate,
  type Node,
  not,
  type Range,
  type Ranges,
  sub,
  transformer,
  weightedSum,
} from '../../term/index.ts';
import { unlessTooLarge } from '../arithmetic/procedure.ts';
import { simplerRemainder } from '../rewrite/congruence.ts';
import { boundsStatedBy } from '../rewrite/index.ts';
import { cleared, type Judgement, quotientsIn } from './rounding.ts';
import { Simplex } from './simplex.ts';

const MAX_CONDITIONS = 40;
const MAX_CLEARED_OF_A_FACT = 8;
const MAX_MONOMIALS = 60;
const MAX_ALTERNATIVES = 4;
/** In entries of the simplex. */
const MAX_WORK = 50_000;
const AT_MOST_ZERO: Range = { lo: -Infinity, hi: 0n };

/** A polynomial, multiplied out, that is at most zero. */
type Fact = Int;

/** Writes `n / d + (n mod d != 0)` as the one quotient `(n + d - 1) / d`, which clears exactly. */
function withCeilings(ranges: Ranges): (term: Int) => Int {
  return transformer((sum, image) => {
    if (sum.op !== 'sum') return undefined;
    const { atoms, coefficients } = linear(sum);
    for (const [i, quotient] of atoms.entries()) {
      const [dividend, divisor] = intArgs(quotient);
      if (quotient.op !== 'div' || ranges(divisor).lo <= 0n) continue;
      const plain = mod(dividend, divisor);
      const remainder = (hasOp(plain, 'mod') ? simplerRemainder(plain) : undefined) ?? plain;
      const isExact = indicator(eq(remainder, 0n));
      const weight = coefficients[i];
      if (coefficients[atoms.indexOf(isExact as Node)] !== -weight) continue;
      const ceiling = div(add(dividend, sub(divisor, 1n)), divisor);
      return image(
        weightedSum([sum, quotient, isExact, ceiling], [1n, -weight, weight, weight], -weight),
      );
    }
    return undefined;
  });
}

function endsOf(term: Int, { lo, hi }: Range): Int[] {
  return [
    ...(typeof lo === 'bigint' ? [sub(lo, term)] : []),
    ...(typeof hi === 'bigint' ? [sub(term, hi)] : []),
  ];
}

/** The bounds that a literal states, as tight as the path knows them. */
function boundsOf(literal: Bool, ranges: Ranges): Int[] {
  const stated = isNode(literal) ? boundsStatedBy(literal) : undefined;
  if (!stated) return [];
  const { lo, hi } = intersect(stated.range, ranges(stated.form));
  return endsOf(stated.form, {
    lo: stated.range.lo === -Infinity ? -Infinity : lo,
    hi: stated.range.hi === Infinity ? Infinity : hi,
  });
}

/** The fact, and what follows as its quotients are cleared in any order. */
function withQuotientsCleared(fact: Fact, known: Judgement): Fact[] {
  const facts = new Set([fact]);
  for (const from of facts)
    for (const quotient of quotientsIn(from))
      if (facts.size <= MAX_CLEARED_OF_A_FACT) facts.add(cleared(from, quotient, known) ?? from);
  return [...facts];
}

/** Products of the facts with the bounds of a monomial, as far as they speak of the same monomials. */
function multiplied(facts: readonly Fact[], ranges: Ranges): Fact[] {
  const present = new Set<Int>(facts.flatMap((fact) => linear(fact).atoms));
  const products = [...present].filter((atom) => hasOp(atom, 'product')).slice(0, MAX_MONOMIALS);
  const factors = [...new Set(products.flatMap((product) => factorise(product).factors))];
  const bounds = factors.flatMap((factor) => endsOf(factor, ranges(factor)));
  return [...new Set([...facts, ...bounds])].filter(isNode).flatMap((fact) => {
    const { atoms } = linear(fact);
    const multipliers = products.flatMap((product) => exactQuotient(product, atoms[0]) ?? []);
    return multipliers
      .filter(isNode)
      .filter((multiplier) => atoms.every((atom) => present.has(mul(atom, multiplier))))
      .flatMap((multiplier) => endsOf(multiplier, ranges(multiplier)))
      .map((bound) => negate(expand(mul(fact, bound))));
  });
}

function areContradictory(facts: readonly Fact[], ranges: Ranges): boolean {
  let work = 0;
  const simplex = new Simplex(
    (atom) => ({ range: ranges(atom), start: clamp(0n, ranges(atom)) }),
    (amount) => {
      spend(amount * COST.simplexEntry);
      work += amount;
      if (work > MAX_WORK) throw new LimitError('there are too many monomials');
    },
  );
  const isBroken = (fact: Fact): boolean => simplex.bound(fact, AT_MOST_ZERO, 0n) !== undefined;
  return facts.some(isBroken) || simplex.solve() !== undefined;
}

/** True only if the goal cannot hold with the conditions. `ranges` and `simplify` may assume both. */
export function contradictsCrossMultiplied(
  conditions: readonly Bool[],
  goal: Bool,
  ranges: Ranges,
  simplify: (condition: Bool) => Bool,
): boolean {
  const known: Judgement = { simplify, holds: (condition) => simplify(condition) === true };
  const restate = withCeilings(ranges);
  const factsOf = (condition: Bool): Fact[] =>
    conjuncts(condition)
      .flatMap((literal) => boundsOf(literal, ranges))
      .flatMap((bound) => withQuotientsCleared(expand(restate(bound)), known));
  const denied = not(goal);
  const alternatives = hasOp(denied, 'and') ? conjuncts(denied).map(not) : [goal];
  if (alternatives.length > MAX_ALTERNATIVES) return false;
  const given = conditions.slice(-MAX_CONDITIONS).toReversed().flatMap(factsOf);
  return alternatives.every((alternative) => {
    const facts = [...factsOf(alternative), ...given];
    return (
      unlessTooLarge(() => areContradictory([...facts, ...multiplied(facts, ranges)], ranges)) ===
      true
    );
  });
}
