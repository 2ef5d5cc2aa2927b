// Polynomials modulo a power of two, which a few hundred values determine.
//
// Let f be a polynomial in x on each class x = r + 2^b * p. The coefficient of p^i is a multiple of
// 2^(b * i), so modulo 2^k the degree in p is below k / b. A polynomial that is constant at more
// consecutive points than its degree is constant everywhere, as its differences show.
import {
  asField,
  bitLength,
  constantDivisor,
  greatest,
  type Int,
  intArgs,
  isConstant,
  isPowerOfTwo,
  linear,
  mod,
  type Node,
  subterms,
  valueWith,
} from '../../term/index.ts';
import { perNode, type Procedure } from './procedure.ts';

/** The most classes that a term is evaluated on. */
const MAX_CLASSES = 256n;
/** Multiplying out settles shallower terms. */
const MIN_NESTED_PRODUCTS = 3;

/** A term as a polynomial in its leaves, on each class of their remainders by `classes`. */
interface Shape {
  readonly leaves: ReadonlySet<Node>;
  readonly classes: bigint;
}

export function shapeModulo(term: Int, modulus: bigint): Shape {
  const [leaves, seen] = [new Set<Node>(), new Set<Node>()];
  let classes = 4n;
  const isSmall = (edge: bigint): boolean =>
    isPowerOfTwo(edge) && edge <= MAX_CLASSES && edge <= modulus;
  const visit = (part: Int): void => {
    if (isConstant(part) || seen.has(part)) return;
    seen.add(part);
    const { base, unit, span } = asField(part);
    const top = unit * (span ?? 0n);
    if (part.op === 'product') intArgs(part).forEach(visit);
    else if (part.op === 'sum')
      linear(part).atoms.forEach((atom, i) => visitMultiple(atom, part.numbers[i]));
    else if (span !== undefined && span % modulus === 0n) visit(intArgs(part)[0]);
    else if (isSmall(top)) visitByClass(base, top);
    else leaves.add(part);
  };
  // The low bits of a polynomial are the same all over a class.
  const visitByClass = (base: Int, top: bigint): void => {
    classes = greatest(classes, top);
    visit(base);
  };
  // `4 * (x / 4)` is x less its low bits.
  const visitMultiple = (atom: Node, weight: bigint): void => {
    const { base, unit, span = modulus } = asField(atom);
    const isUpperPart =
      unit > 1n && isSmall(unit) && weight % unit === 0n && (unit * span) % modulus === 0n;
    if (isUpperPart) visitByClass(base, unit);
    else visit(atom);
  };
  visit(term);
  return { leaves, classes };
}

/**
 * The remainder by a power of two that a term in one leaf has for all values of the leaf, or for
 * all odd ones, if there is such a remainder.
 */
export function constantModulo(
  term: Int,
  modulus: bigint,
  among: 'all' | 'odd',
): bigint | undefined {
  const { leaves, classes } = shapeModulo(term, modulus);
  if (leaves.size !== 1 || !isPowerOfTwo(modulus)) return undefined;
  const [leaf] = leaves;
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
  return products.length < MIN_NESTED_PRODUCTS
    ? undefined
    : constantModulo(dividend, constantDivisor(remainder, 'mod')!, 'all');
});

/** An odd number times its inverse is 1, by whatever iteration the inverse was computed. */
export const constantResidue: Procedure = (node) =>
  constantDivisor(node, 'mod') === undefined ? undefined : constantOf(node);
