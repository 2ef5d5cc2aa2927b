import { add, addAll, linear, negate, sub, weightedSum } from './linear.ts';
import { abs, ite, lt } from './logic.ts';
import { mul, mulAll } from './polynomial.ts';
import { commonQuotient, floorDiv, gcd, isWithin, magnitude, MAX_WORD, POW256 } from './range.ts';
import {
  hasOp,
  type Int,
  intArgs,
  intern,
  isConstant,
  type Node,
  ownRange,
  type Ranges,
} from './term.ts';

/** The constant second operand of a `div` or `mod`. */
export function constantDivisor(term: Int, op: 'div' | 'mod'): bigint | undefined {
  return hasOp(term, op) && isConstant(term.args[1]) ? term.args[1] : undefined;
}

/** A sum as `unit * high + low`, where `high` takes every multiple of the unit. */
function splitAt(sum: Node, unit: bigint): { high: Int; low: Int } {
  const { atoms, coefficients, constant } = linear(sum);
  const high = weightedSum(
    atoms,
    coefficients.map((c) => (c % unit === 0n ? c / unit : 0n)),
    floorDiv(constant, unit),
  );
  return { high, low: sub(sum, mul(high, unit)) };
}

/** Finds a packed word's boundary: a factor of the divisor below which the low fields lie. */
export function splitPacked(
  sum: Node,
  divisor: bigint,
  ranges: Ranges,
): { unit: bigint; high: Int; low: Int } | undefined {
  const units = new Set(linear(sum).coefficients.map((coefficient) => gcd(coefficient, divisor)));
  for (const unit of [...units].sort((a, b) => (a > b ? -1 : 1))) {
    if (unit === 1n) break;
    const { high, low } = splitAt(sum, unit);
    if (isWithin(ranges(low), { lo: 0n, hi: unit - 1n })) return { unit, high, low };
  }
  return undefined;
}

/** The sign of a product says nothing: `a * (b - c)` may be written `-a * (c - b)`. */
function isComplement(sum: Node): boolean {
  const { atoms, coefficients } = linear(sum);
  return atoms.every((atom, i) => coefficients[i] < 0n && atom.op !== 'product');
}

/**
 * A packed word plus a change to one field has the word's own upper fields, where a path knows that
 * the field carries nothing out.
 */
function aboveChangedField(sum: Node, divisor: bigint, ranges: Ranges): Int | undefined {
  const { atoms, coefficients } = linear(sum);
  // A later write to a higher field leaves only the word's lower part here.
  const isWord = (atom: Node): boolean =>
    isStoredWord(atom, divisor, ranges) || isLowerPart(atom, divisor);
  const words =
    divisor % 256n === 0n ? atoms.filter((atom, i) => coefficients[i] === 1n && isWord(atom)) : [];
  if (words.length !== 1) return undefined;
  const change = linear(sub(sum, words[0]));
  const start = [...change.coefficients, change.constant].reduce(gcd, divisor);
  for (let end = start * 256n; divisor % end === 0n; end *= 256n) {
    // An amount that moves from this field to a higher one has one weight for both.
    const shares = change.coefficients.map((weight) => nearestResidue(weight, end) / start);
    const inField = weightedSum(
      change.atoms,
      shares,
      change.constant % end === 0n ? 0n : change.constant / start,
    );
    const { lo, hi } = ranges(inField);
    if (lo <= -end / start || hi >= end / start) continue;
    const carry = commonQuotient(
      ranges(add(mod(div(words[0], start, ranges), end / start, ranges), inField)),
      end / start,
    );
    if (carry === undefined) continue;
    const above = div(sub(sub(sum, words[0]), mul(start, inField)), end);
    return div(addAll([div(words[0], end, ranges), above, carry]), divisor / end, ranges);
  }
  return undefined;
}

const isStoredWord = (atom: Node, unit: bigint, ranges: Ranges): boolean =>
  (atom.op === 'apply' || constantDivisor(atom, 'div') !== undefined) && ranges(atom).hi >= unit;

const isLowerPart = (atom: Node, unit: bigint): boolean =>
  (constantDivisor(atom, 'mod') ?? 0n) >= unit && !hasOp(atom.args[0], 'sum');

function divByConstant(dividend: Node, divisor: bigint, ranges: Ranges): Int {
  const quotient = commonQuotient(ranges(dividend), divisor);
  if (quotient !== undefined) return quotient;
  const [inner] = intArgs(dividend);
  const innerDivisor = constantDivisor(dividend, 'div');
  if (innerDivisor !== undefined) return div(inner, innerDivisor * divisor, ranges);
  const modulus = constantDivisor(dividend, 'mod');
  if (modulus !== undefined && modulus % divisor === 0n)
    return mod(div(inner, divisor, ranges), modulus / divisor, ranges);
  if (dividend.op === 'sum') {
    const { high, low } = splitAt(dividend, divisor);
    if (high !== 0n) return add(high, div(low, divisor, ranges));
    const packed = splitPacked(dividend, divisor, ranges);
    if (packed) return div(packed.high, divisor / packed.unit, ranges);
    const above = ranges === ownRange ? undefined : aboveChangedField(dividend, divisor, ranges);
    if (above !== undefined) return above;
    if (isComplement(dividend)) return sub(-1n, div(sub(-1n, dividend), divisor, ranges));
  }
  return intern('div', [dividend, divisor]);
}

/**
 * Euclidean division. Dividing by zero gives zero, as in the EVM; specs rule that case out for
 * themselves.
 */
export function div(dividend: Int, divisor: Int, ranges: Ranges = ownRange): Int {
  if (dividend === 0n || divisor === 0n) return 0n;
  if (!isConstant(divisor)) return intern('div', [dividend, divisor]);
  if (divisor < 0n) return negate(div(dividend, -divisor, ranges));
  if (isConstant(dividend)) return floorDiv(dividend, divisor);
  return divisor === 1n ? dividend : divByConstant(dividend, divisor, ranges);
}

function nearestResidue(value: bigint, modulus: bigint): bigint {
  const residue = value - floorDiv(value, modulus) * modulus;
  return 2n * residue > modulus ? residue - modulus : residue;
}

/**
 * Dropping the wraps of repeated squares would double the number of factors each time, so it stops
 * at this degree.
 */
const MAX_UNWRAPPED_DEGREE = 16;
const residues = new WeakMap<Node, Map<bigint, Int>>();

function degreeOf(term: Int): number {
  if (hasOp(term, 'product'))
    return intArgs(term).reduce((degree, factor) => degree + degreeOf(factor), 0);
  return hasOp(term, 'sum')
    ? intArgs(term).reduce((degree, atom) => Math.max(degree, degreeOf(atom)), 0)
    : 1;
}

/**
 * A simpler term that is congruent to the given one: without inner wraps, and with small constants.
 */
export function reduceModulo(term: Int, modulus: bigint): Int {
  if (isConstant(term)) return nearestResidue(term, modulus);
  if (term.op !== 'product') return reduceParts(term, modulus);
  const known = residues.get(term) ?? new Map<bigint, Int>();
  if (!known.has(modulus)) {
    const reduced = mulAll(intArgs(term).map((factor) => reduceModulo(factor, modulus)));
    residues.set(
      term,
      known.set(modulus, degreeOf(reduced) > MAX_UNWRAPPED_DEGREE ? term : reduced),
    );
  }
  return known.get(modulus)!;
}

function reduceParts(term: Node, modulus: bigint): Int {
  const args = intArgs(term);
  if (term.op === 'sum') {
    const weights = term.numbers.map((number) => nearestResidue(number, modulus));
    return weightedSum(
      args.map((atom, i) => reduceModulo(atom, modulus / gcd(weights[i], modulus))),
      weights,
      weights[args.length],
    );
  }
  const innerModulus = constantDivisor(term, 'mod');
  return innerModulus !== undefined && innerModulus % modulus === 0n
    ? reduceModulo(args[0], modulus)
    : term;
}

/**
 * Reducing a sum drops the masks of the stored fields in it. A path may know that the sum of the
 * fields themselves does not wrap.
 */
function unwrappedOverFields(sum: Node, modulus: bigint, ranges: Ranges): Int | undefined {
  const { atoms, coefficients, constant } = linear(sum);
  const isWide = (atom: Node): boolean => isStoredWord(atom, modulus, ranges);
  for (const offset of atoms.some(isWide) ? [0n, modulus / 2n] : []) {
    const fields = weightedSum(
      atoms.map((atom) => (isWide(atom) ? sub(mod(add(atom, offset), modulus), offset) : atom)),
      coefficients,
      constant,
    );
    const quotient = commonQuotient(ranges(fields), modulus);
    if (quotient !== undefined && atoms.length + Number(constant !== offset) > 1)
      return sub(fields, quotient * modulus);
  }
  return undefined;
}

function modByConstant(dividend: Node, modulus: bigint, ranges: Ranges): Int {
  const quotient = commonQuotient(ranges(dividend), modulus);
  if (quotient !== undefined) return sub(dividend, quotient * modulus);
  const reduced = reduceModulo(dividend, modulus);
  if (reduced !== dividend) return mod(reduced, modulus, ranges);
  if (dividend.op === 'sum') {
    const overFields =
      ranges === ownRange ? undefined : unwrappedOverFields(dividend, modulus, ranges);
    if (overFields !== undefined) return overFields;
    // An odd modulus marks no packed word, and rules look for remainders by 2^256 - 1 as they were
    // written.
    const packed = modulus % 2n === 0n && splitPacked(dividend, modulus, ranges);
    if (packed)
      return add(mul(packed.unit, mod(packed.high, modulus / packed.unit, ranges)), packed.low);
    if (isComplement(dividend) && linear(dividend).constant === -1n)
      return sub(modulus - 1n, mod(sub(-1n, dividend), modulus, ranges));
  }
  return intern('mod', [dividend, modulus]);
}

/** The remainder of `div`: never negative, and zero when the modulus is. */
export function mod(dividend: Int, modulus: Int, ranges: Ranges = ownRange): Int {
  if (dividend === 0n || modulus === 0n || modulus === 1n || modulus === -1n) return 0n;
  if (!isConstant(modulus)) return intern('mod', [dividend, modulus]);
  if (!isConstant(dividend)) return modByConstant(dividend, magnitude(modulus), ranges);
  const rest = dividend % modulus;
  return rest < 0n ? rest + magnitude(modulus) : rest;
}

/** Division that truncates toward zero; zero when the divisor is. */
export function quot(dividend: Int, divisor: Int, ranges: Ranges = ownRange): Int {
  if (dividend === 0n || divisor === 0n) return 0n;
  if (isConstant(dividend) && isConstant(divisor)) return dividend / divisor;
  if (divisor === 1n || divisor === -1n) return mul(dividend, divisor);
  return ranges(dividend).lo >= 0n
    ? div(dividend, divisor, ranges)
    : intern('quot', [dividend, divisor]);
}

/** The remainder of `quot`, which takes the dividend's sign. */
export function remainder(dividend: Int, divisor: Int): Int {
  const size = mod(abs(dividend), divisor);
  return ite(lt(dividend, 0n), negate(size), size);
}

/** An integer wrapped to a word. */
export function chop(term: Int): Int {
  if (!isConstant(term)) return modByConstant(term, POW256, ownRange);
  return term >= 0n && term <= MAX_WORD ? term : BigInt.asUintN(256, term);
}

/** The low bits of an integer, read in two's complement. */
export function signed(term: Int, bits = 256): Int {
  if (isConstant(term)) return BigInt.asIntN(bits, term);
  const half = 1n << BigInt(bits - 1);
  return sub(mod(add(term, half), 2n * half), half);
}

/** `width` bits of an integer, from bit `low` up. */
export function bitField(term: Int, low: number, width: number, ranges: Ranges = ownRange): Int {
  if (isConstant(term)) return BigInt.asUintN(width, term >> BigInt(low));
  return mod(div(term, 1n << BigInt(low), ranges), 1n << BigInt(width), ranges);
}

/** `(base div unit) mod span`, or without the `mod` when it has no span. */
export interface Field {
  readonly base: Int;
  readonly unit: bigint;
  readonly span: bigint | undefined;
}

export function asField(atom: Node): Field {
  const span = constantDivisor(atom, 'mod');
  const shifted = span === undefined ? atom : (atom.args[0] as Node);
  const unit = constantDivisor(shifted, 'div');
  return { base: unit === undefined ? shifted : intArgs(shifted)[0], unit: unit ?? 1n, span };
}

/** Puts neighbouring fields of one value back together. */
export function joinFields(sum: Int, ranges: Ranges): Int {
  if (!hasOp(sum, 'sum') || sum.args.length < 2 || !sum.args.some((atom) => hasOp(atom, 'mod')))
    return sum;
  const { atoms, coefficients } = linear(sum);
  const fields = atoms.map(asField);
  for (const [i, { base, unit, span }] of fields.entries()) {
    if (span === undefined) continue;
    const j = fields.findIndex(
      (next, k) =>
        next.base === base &&
        next.unit === unit * span &&
        coefficients[k] === coefficients[i] * span,
    );
    if (j < 0) continue;
    const shifted = div(base, unit, ranges);
    const upperSpan = fields[j].span;
    const joined = upperSpan === undefined ? shifted : mod(shifted, span * upperSpan, ranges);
    const shorter = weightedSum(
      [sum, atoms[i], atoms[j], joined],
      [1n, -coefficients[i], -coefficients[j], coefficients[i]],
    );
    // What a path knows may take the joined field apart again.
    if (shorter !== sum) return joinFields(shorter, ranges);
  }
  return sum;
}
