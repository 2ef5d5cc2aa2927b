// Polynomials modulo a power of two, which a few hundred values determine.
//
// Let f be a polynomial in x on each class x = r + 2^b * p. The coefficient of p^i is a multiple of
// 2^(b * i), so modulo 2^k the degree in p is below k / b. A polynomial that is constant at more
// consecutive points than its degree is constant everywhere, as its differences show.
import {
  asField,
  bitLength,
  constantDivisor,
  gcd,
  greatest,
  type Int,
  intArgs,
  isConstant,
  isPowerOfTwo,
  mod,
  type Node,
  subterms,
  valueWith,
} from '../../term/index.ts';
import { perNode, type Procedure } from './procedure.ts';

/** The most classes that a term is evaluated on. */
const MAX_CLASSES = 256n;
/** A word and its upper part may both look like the leaf. */
const MAX_LEAVES = 2;
/** Multiplying out settles shallower terms. */
const MIN_NESTED_PRODUCTS = 3;

/** A term as a polynomial in its leaves, on each class of their remainders by `classes`. */
interface Shape {
  readonly leaves: ReadonlySet<Node>;
  readonly classes: bigint;
}

/** The walk does not look into `leaf`, if one is given. */
export function shapeModulo(term: Int, modulus: bigint, leaf?: Node): Shape {
  const leaves = new Set<Node>();
  /** The largest modulus for which each part has been looked at. */
  const seen = new Map<Node, bigint>();
  let classes = 4n;
  const isSmall = (edge: bigint): boolean => isPowerOfTwo(edge) && edge <= MAX_CLASSES;
  /** `weight * part` is needed modulo `outer`. */
  const visit = (part: Int, outer: bigint, weight = 1n): void => {
    if (isConstant(part)) return;
    const needed = outer / gcd(weight, outer);
    const { base, unit, span } = asField(part);
    // `4 * (x / 4)` is x less its low bits.
    const isUpperPart =
      unit > 1n && isSmall(unit) && weight % unit === 0n && (span ?? needed) % needed === 0n;
    if (part !== leaf && isUpperPart) return visitByClass(base, unit, greatest(outer, unit));
    if ((seen.get(part) ?? 0n) >= needed) return;
    seen.set(part, needed);
    const [args, top] = [intArgs(part), unit * (span ?? 0n)];
    if (part === leaf) leaves.add(part);
    else if (part.op === 'product') args.forEach((factor) => visit(factor, needed));
    else if (part.op === 'sum') args.forEach((atom, i) => visit(atom, needed, part.numbers[i]));
    else if (isSmall(top)) visitByClass(base, top, top);
    else if (span !== undefined && span % needed === 0n) visit(args[0], needed);
    else leaves.add(part);
  };
  // The low bits of a polynomial are the same all over a class.
  const visitByClass = (base: Int, edge: bigint, needed: bigint): void => {
    classes = greatest(classes, edge);
    visit(base, needed);
  };
  visit(term, modulus);
  return { leaves, classes };
}

/** On how many classes the term is a polynomial in the leaf alone, if it is. */
export function classesIn(term: Int, leaf: Node, modulus: bigint): bigint | undefined {
  const { leaves, classes } = shapeModulo(term, modulus, leaf);
  return leaves.size === 1 && leaves.has(leaf) ? classes : undefined;
}

/**
 * The remainder by a power of two that a term has for all values of its leaf, or for all odd ones,
 * if there is such a remainder.
 */
export function constantModulo(
  term: Int,
  leaf: Node,
  modulus: bigint,
  among: 'all' | 'odd',
): bigint | undefined {
  const classes = classesIn(term, leaf, modulus);
  if (classes === undefined || !isPowerOfTwo(modulus)) return undefined;
  const residueAt = (value: bigint): Int => mod(valueWith(term, leaf, value), modulus);
  const degree = Math.ceil((bitLength(modulus) - 1) / (bitLength(classes) - 1));
  const [first, step] = among === 'odd' ? [1n, 2n] : [0n, 1n];
  const residue = residueAt(first);
  for (let value = first + step; value < classes * BigInt(degree); value += step)
    if (residueAt(value) !== residue) return undefined;
  return residue as bigint;
}

const constantOf = perNode((remainder): bigint | undefined => {
  const [dividend] = intArgs(remainder);
  const products = subterms([dividend], ({ op }) => op !== 'apply').filter(
    ({ op }) => op === 'product',
  );
  if (products.length < MIN_NESTED_PRODUCTS) return undefined;
  const modulus = constantDivisor(remainder, 'mod')!;
  const leaf = [...shapeModulo(dividend, modulus).leaves]
    .slice(0, MAX_LEAVES)
    .find((candidate) => classesIn(dividend, candidate, modulus));
  return leaf && constantModulo(dividend, leaf, modulus, 'all');
});

/** An odd number times its inverse is 1, by whatever iteration the inverse was computed. */
export const constantResidue: Procedure = (node) =>
  constantDivisor(node, 'mod') === undefined ? undefined : constantOf(node);
