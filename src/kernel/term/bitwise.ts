import { bitField, joinFields, mod, splitPacked } from './division.ts';
import { add, addAll, linear, sub, weightedSum } from './linear.ts';
import { mul } from './polynomial.ts';
import { bitLength, filled, lowestBit, POW256 } from './range.ts';
import {
  compareNodes,
  hasOp,
  type Int,
  intArgs,
  intern,
  isConstant,
  type Node,
  ownRange,
  type Ranges,
} from './term.ts';

/** A mask with more runs of ones than this stays a mask, for the bit-vector route. */
const MAX_FIELDS = 4;
/** How deep `possibleBits` looks; shared subterms would make a full walk exponential. */
const KNOWN_BITS_DEPTH = 4;
const ANY_BITS = -1n;

/**
 * The fields of a packed word may be sums themselves, of which only the whole is known to be small.
 */
function possiblePackedBits(sum: Node, ranges: Ranges, depth: number): bigint {
  const packed = splitPacked(sum, POW256, ranges);
  return packed
    ? (possibleBits(packed.high, ranges, depth) * packed.unit) |
        possibleBits(packed.low, ranges, depth)
    : ANY_BITS;
}

function possibleSumBits(sum: Node, ranges: Ranges, depth: number): bigint {
  const { atoms, coefficients, constant } = linear(sum);
  const aligned = -lowestBit(
    coefficients.reduce((bits, coefficient) => bits | coefficient, constant),
  );
  let bits = constant;
  for (const [i, atom] of atoms.entries()) {
    const own = possibleBits(atom, ranges, depth);
    const coefficient = coefficients[i];
    if (own < 0n || coefficient < 0n || bits < 0n) return aligned;
    const part =
      own === 1n || coefficient === lowestBit(coefficient)
        ? own * coefficient
        : filled(own * coefficient) & -lowestBit(coefficient);
    if ((bits & part) !== 0n) return aligned;
    bits |= part;
  }
  return bits;
}

/** A mask of the bits that may be set, in two's complement. */
export function possibleBits(term: Int, ranges: Ranges, depth = KNOWN_BITS_DEPTH): bigint {
  if (isConstant(term)) return term;
  const { lo, hi } = ranges(term);
  const bySize = lo >= 0n && typeof hi === 'bigint' ? filled(hi) : ANY_BITS;
  if (depth === 0) return bySize;
  const of = (i: number): bigint => possibleBits(intArgs(term)[i], ranges, depth - 1);
  switch (term.op) {
    case 'sum':
      return (
        bySize &
        possibleSumBits(term, ranges, depth - 1) &
        possiblePackedBits(term, ranges, depth - 1)
      );
    case 'ite':
      return bySize & (of(1) | of(2));
    case 'bitAnd':
      return bySize & of(0) & of(1);
    case 'bitOr':
    case 'bitXor':
      return bySize & (of(0) | of(1));
    default:
      return bySize;
  }
}

/** The runs of ones in a mask that is not negative, lowest first. */
export function runsOfOnes(mask: bigint): { low: number; width: number }[] {
  const runs = [];
  while (mask !== 0n) {
    const low = bitLength(lowestBit(mask)) - 1;
    const carried = mask + lowestBit(mask);
    runs.push({ low, width: bitLength(lowestBit(carried)) - 1 - low });
    mask &= carried;
  }
  return runs;
}

/** `term & mask` as a sum of the term's fields, unless the mask is too ragged. */
function maskedFields(term: Node, mask: bigint, ranges: Ranges): Int | undefined {
  const possible = possibleBits(term, ranges);
  if ((possible & mask) === 0n) return 0n;
  if ((possible & mask) === possible) return term;
  if (mask < 0n) {
    const cleared = maskedFields(term, ~mask, ranges);
    return cleared === undefined ? undefined : sub(term, cleared);
  }
  const runs = runsOfOnes(possible > 0n ? mask & filled(possible) : mask);
  if (runs.length > MAX_FIELDS) return undefined;
  return weightedSum(
    runs.map(({ low, width }) => bitField(term, low, width, ranges)),
    runs.map(({ low }) => 1n << BigInt(low)),
  );
}

const ordered = (a: Int, b: Int): [Node, Int] =>
  isConstant(a) || (!isConstant(b) && compareNodes(a, b) > 0) ? [b as Node, a] : [a, b];
const areDisjoint = (a: Int, b: Int, ranges: Ranges): boolean =>
  (possibleBits(a, ranges) & possibleBits(b, ranges)) === 0n;

export function bitAnd(a: Int, b: Int, ranges: Ranges = ownRange): Int {
  if (isConstant(a) && isConstant(b)) return a & b;
  if (a === b) return a;
  const [term, other] = ordered(a, b);
  if (isConstant(other))
    return maskedFields(term, other, ranges) ?? intern('bitAnd', [term, other]);
  return areDisjoint(a, b, ranges) ? 0n : intern('bitAnd', [term, other]);
}

/** `a | b` is `a + b - (a & b)`, and `a xor b` takes the overlap away twice. */
function combine(op: 'bitOr' | 'bitXor', a: Int, b: Int, ranges: Ranges): Int {
  if (areDisjoint(a, b, ranges)) return joinFields(add(a, b), ranges);
  const [term, other] = ordered(a, b);
  if (isConstant(other) && other >= 0n) {
    const possible = possibleBits(term, ranges);
    const outside = maskedFields(term, possible > 0n ? filled(possible) & ~other : ~other, ranges);
    const inside = op === 'bitOr' ? 0n : maskedFields(term, other, ranges);
    if (outside !== undefined && inside !== undefined)
      return add(add(outside, other), mul(inside, -1n));
  }
  return intern(op, [term, other]);
}

export function bitOr(a: Int, b: Int, ranges: Ranges = ownRange): Int {
  if (isConstant(a) && isConstant(b)) return a | b;
  return a === b ? a : combine('bitOr', a, b, ranges);
}

export function bitXor(a: Int, b: Int, ranges: Ranges = ownRange): Int {
  if (isConstant(a) && isConstant(b)) return a ^ b;
  return a === b ? 0n : combine('bitXor', a, b, ranges);
}

/** Whether the term is `x & -x` for words of this many values. It then keeps x's lowest set bit. */
export const isLowestBit = (term: Int, word: bigint): term is Node & { op: 'bitAnd' } =>
  hasOp(term, 'bitAnd') && mod(addAll(intArgs(term)), word) === 0n;
