// Newton's iteration for a square or cube root, from any first guess and for any number of steps.
//
// For r the real root and t = z / r, the next z is at least the floor of r, and at most r * g(t) with
// g(t) = ((k - 1) * t + 1 / t^(k - 1)) / k. Since g is convex, the ends of a range of t bound it.
import {
  add,
  apply,
  ceilDiv,
  constantDivisor,
  div,
  factorise,
  greatest,
  type Int,
  intArgs,
  isNode,
  isWithin,
  linear,
  magnitude,
  mul,
  mulAll,
  type Node,
  ownRange,
  pow,
  BITS,
  sub,
  valueWith,
} from '../../term/index.ts';
import { Enclosure } from './enclosure.ts';
import { holdsThroughout } from './pieces.ts';
import { perNode, type Procedure } from './procedure.ts';
import { excessOf, floorRoot, mayExceed, nearRoot, root, ROOTS } from './roots.ts';
import { subjectsOf } from './subject.ts';

/** The bounds are too coarse for small numbers, which are computed instead. */
const MAX_TRIED_ONE_BY_ONE = 1n << 12n;

/** `value` is `((degree - 1) * from + radicand / from^(degree - 1)) / degree`. */
interface Step {
  readonly radicand: Int;
  readonly degree: bigint;
  readonly from: Int;
  readonly value: Node;
}

/** The terms whose power is the given one. */
function basesOf(power: Int, exponent: bigint): Int[] {
  const { content, factors } = factorise(power);
  const unsigned = mulAll([
    floorRoot(magnitude(content), exponent),
    ...factors.filter((_, i) => BigInt(i) % exponent === 0n),
  ]);
  return [unsigned, mul(-1n, unsigned)].filter((base) => pow(base, exponent) === power);
}

/** The step whose division this is. Its normal form may have moved whole multiples out of it. */
const stepAt = perNode((division): Step | undefined => {
  const degree = constantDivisor(division, 'div');
  if (degree === undefined || !ROOTS.has(degree)) return undefined;
  const [dividend] = intArgs(division);
  for (const quotient of linear(dividend).atoms.filter(
    ({ op, args }) => op === 'div' && isNode(args[1]),
  )) {
    const [radicand, power] = intArgs(quotient);
    for (const from of basesOf(power, degree - 1n)) {
      const movedOut = sub(add(mul(degree - 1n, from), quotient), dividend);
      const whole = div(movedOut, degree);
      const value = add(division, whole);
      if (mul(degree, whole) === movedOut && isNode(value))
        return { radicand, degree, from, value };
    }
  }
  return undefined;
});

const stepGiving = (term: Int): Step | undefined =>
  linear(term)
    .atoms.map(stepAt)
    .find((step) => step?.value === term);

/** Where the run of like steps that ends in this one starts, and how many they are. */
function iterationOf(last: Step): { guess: Int; count: number } {
  const before = stepGiving(last.from);
  if (before?.radicand !== last.radicand || before.degree !== last.degree)
    return { guess: last.from, count: 1 };
  const { guess, count } = iterationOf(before);
  return { guess, count: count + 1 };
}

function isNearRoot(value: bigint, radicand: bigint, degree: bigint): boolean {
  const excess = value - floorRoot(radicand, degree);
  return radicand >= 0n && (excess === 0n || (excess === 1n && mayExceed(radicand, degree)));
}

/** Whether the step ends within `1 / degree` of the real root, all over a piece. */
function convergesOn({ range }: Enclosure, step: Step): boolean {
  const { radicand, degree } = step;
  const { guess, count } = iterationOf(step);
  const [radicands, guesses] = [range(radicand), range(guess)];
  if (
    radicands.lo < 2n ** degree ||
    guesses.lo < 1n ||
    radicands.hi === Infinity ||
    guesses.hi === Infinity
  )
    return false;
  const leastRoot = floorRoot(BigInt(radicands.lo), degree);
  const mostRoot = floorRoot(BigInt(radicands.hi), degree) + 1n;
  // Ratios to the real root, in units of 1 / one, rounded outwards.
  const one = mostRoot << 32n;
  const next = (ratio: bigint): bigint =>
    ceilDiv((degree - 1n) * ratio + ceilDiv(one ** degree, ratio ** (degree - 1n)), degree);
  const justBelow = one - ceilDiv(one, leastRoot);
  const startsAtRoot = isWithin(ownRange(sub(guess, root(radicand, degree))), BITS);
  let [least, most] = startsAtRoot
    ? [justBelow, one + ceilDiv(one, leastRoot)]
    : [(one * BigInt(guesses.lo)) / mostRoot, ceilDiv(one * BigInt(guesses.hi), leastRoot)];
  for (let i = 0; i < count; i++) [least, most] = [justBelow, greatest(next(least), next(most))];
  return (most - one) * mostRoot * degree <= one;
}

/** A step that is proved to end at the root or just above it becomes the root plus that excess. */
export const convergedStep: Procedure = (node, { range }) => {
  const stated = stepAt(node);
  const subject = stated && subjectsOf(stated.value).at(0);
  const whole = subject?.wholeIn(range);
  const step = subject && stepGiving(subject.restate<Int>(stated.value)!);
  if (
    !whole ||
    !step ||
    step.radicand !== subject.restate(stated.radicand) ||
    step.degree !== stated.degree
  )
    return undefined;
  const { value, radicand, degree } = step;
  const isNearAt = (point: bigint): boolean =>
    isNearRoot(
      valueWith(value, subject.variable, point),
      valueWith(radicand, subject.variable, point),
      degree,
    );
  const converges = holdsThroughout(value, whole, (enclosure) => {
    const { lo, hi } = enclosure.piece;
    if (lo === hi) return isNearAt(lo);
    if (convergesOn(enclosure, step)) return true;
    const isWorthCutting = (end: bigint): boolean =>
      magnitude(end) <= MAX_TRIED_ONE_BY_ONE
        ? isNearAt(end)
        : convergesOn(new Enclosure({ lo: end, hi: end, modulus: 1n }), step);
    return [lo, hi].every(isWorthCutting) && undefined;
  });
  if (!converges) return undefined;
  const excess = apply(excessOf(value, subject.variable, degree), [stated.radicand, subject.term]);
  return add(sub(node, stated.value), nearRoot(stated.radicand, degree, excess));
};
