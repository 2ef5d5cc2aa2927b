/**
 * An end of a range. The only numbers used are the two infinities, which compare with bigints as
 * they should.
 */
export type Bound = bigint | number;

/** The integers from `lo` to `hi`, both included. */
export interface Range {
  readonly lo: Bound;
  readonly hi: Bound;
}

export const POW256 = 1n << 256n;
export const MAX_WORD = POW256 - 1n;

export const unsignedRange = (bits: number): Range => ({ lo: 0n, hi: (1n << BigInt(bits)) - 1n });
export const signedRange = (bits: number): Range => ({
  lo: -(1n << BigInt(bits - 1)),
  hi: (1n << BigInt(bits - 1)) - 1n,
});
export const exactly = (value: bigint): Range => ({ lo: value, hi: value });

export const INTEGERS: Range = { lo: -Infinity, hi: Infinity };
export const NATURALS: Range = { lo: 0n, hi: Infinity };
export const WORDS = unsignedRange(256);
export const ADDRESSES = unsignedRange(160);
export const BITS = unsignedRange(1);

/** Bounds beyond this are widened, so that repeated squaring cannot fill the memory. */
const HUGE = 1n << 4096n;

export const least = <T extends Bound>(a: T, b: T): T => (a < b ? a : b);
export const greatest = <T extends Bound>(a: T, b: T): T => (a > b ? a : b);
export const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);

export const lowestBit = (value: bigint): bigint => value & -value;
export const isPowerOfTwo = (value: bigint): boolean => value > 0n && lowestBit(value) === value;

export function floorDiv(a: bigint, b: bigint): bigint {
  const quotient = a / b;
  return a < 0n !== b < 0n && quotient * b !== a ? quotient - 1n : quotient;
}

export const ceilDiv = (a: bigint, b: bigint): bigint => -floorDiv(-a, b);

export function gcd(a: bigint, b: bigint): bigint {
  while (b !== 0n) [a, b] = [b, a % b];
  return magnitude(a);
}

export function bitLength(value: bigint): number {
  if (value === 0n) return 0;
  const digits = value.toString(16);
  return digits.length * 4 + 28 - Math.clz32(parseInt(digits[0], 16));
}

function plus(a: Bound, b: Bound): Bound {
  if (typeof a === 'number') return a;
  return typeof b === 'number' ? b : a + b;
}

function times(a: Bound, b: Bound): Bound {
  if (typeof a === 'bigint' && typeof b === 'bigint') return a * b;
  if (a === 0n || b === 0n) return 0n;
  return a < 0n === b < 0n ? Infinity : -Infinity;
}

const floorOver = (a: Bound, divisor: bigint): Bound =>
  typeof a === 'bigint' ? floorDiv(a, divisor) : times(a, divisor);
const ceilOver = (a: Bound, divisor: bigint): Bound =>
  typeof a === 'bigint' ? ceilDiv(a, divisor) : times(a, divisor);

export const isWithin = (inner: Range, outer: Range): boolean =>
  inner.lo >= outer.lo && inner.hi <= outer.hi;
export const contains = (range: Range, value: bigint): boolean =>
  range.lo <= value && value <= range.hi;
export const isEmpty = (range: Range): boolean => range.lo > range.hi;
export const intersect = (a: Range, b: Range): Range => ({
  lo: greatest(a.lo, b.lo),
  hi: least(a.hi, b.hi),
});
export const hull = (a: Range, b: Range): Range => ({
  lo: least(a.lo, b.lo),
  hi: greatest(a.hi, b.hi),
});
export const addRanges = (a: Range, b: Range): Range => ({
  lo: plus(a.lo, b.lo),
  hi: plus(a.hi, b.hi),
});
const reach = (range: Range): Bound => greatest(-range.lo, range.hi);

/** The member of a non-empty range that is nearest to `value`. */
export function clamp(value: bigint, range: Range): bigint {
  return BigInt(value < range.lo ? range.lo : least<Bound>(value, range.hi));
}

export function scaleRange(range: Range, factor: bigint): Range {
  if (factor === 1n) return range;
  const [a, b] = [times(range.lo, factor), times(range.hi, factor)];
  return factor < 0n ? { lo: b, hi: a } : { lo: a, hi: b };
}

/** The x for which `factor * x` lies in the range. */
export function unscaleRange(range: Range, factor: bigint): Range {
  const [from, to] = factor < 0n ? [range.hi, range.lo] : [range.lo, range.hi];
  return { lo: ceilOver(from, factor), hi: floorOver(to, factor) };
}

function widened({ lo, hi }: Range): Range {
  return {
    lo: lo < -HUGE ? -Infinity : least(lo, HUGE),
    hi: hi > HUGE ? Infinity : greatest(hi, -HUGE),
  };
}

export function multiplyRanges(a: Range, b: Range): Range {
  if (a.lo >= 0n && b.lo >= 0n) return widened({ lo: times(a.lo, b.lo), hi: times(a.hi, b.hi) });
  const corners = [times(a.lo, b.lo), times(a.lo, b.hi), times(a.hi, b.lo), times(a.hi, b.hi)];
  return widened({ lo: corners.reduce(least), hi: corners.reduce(greatest) });
}

/** Of Euclidean division, in which dividing by zero gives zero. */
export function quotientRange(dividend: Range, divisor: Range): Range {
  if (divisor.lo < 0n) return { lo: -reach(dividend), hi: reach(dividend) };
  const smallest = BigInt(greatest(divisor.lo, 1n));
  const overLargest = (end: Bound): Bound => {
    if (typeof divisor.hi === 'number') return end < 0n ? -1n : 0n;
    return floorOver(end, greatest(divisor.hi, 1n));
  };
  const range = {
    lo: dividend.lo < 0n ? floorOver(dividend.lo, smallest) : overLargest(dividend.lo),
    hi: dividend.hi < 0n ? overLargest(dividend.hi) : floorOver(dividend.hi, smallest),
  };
  return divisor.lo === 0n ? hull(range, exactly(0n)) : range;
}

/** The quotient by `divisor` that all of the range shares, if there is one. */
export function commonQuotient({ lo, hi }: Range, divisor: bigint): bigint | undefined {
  if (typeof lo === 'number' || typeof hi === 'number') return undefined;
  const quotient = floorDiv(lo, divisor);
  return hi < (quotient + 1n) * divisor ? quotient : undefined;
}

export function remainderRange(dividend: Range, divisor: Range): Range {
  const modulus = divisor.lo;
  if (typeof modulus === 'bigint' && modulus > 0n && modulus === divisor.hi) {
    const quotient = commonQuotient(dividend, modulus);
    if (quotient !== undefined) return addRanges(dividend, exactly(-quotient * modulus));
  }
  const hi = greatest(plus(reach(divisor), -1n), 0n);
  return { lo: 0n, hi: dividend.lo >= 0n ? least(hi, dividend.hi) : hi };
}

export function truncatedQuotientRange(dividend: Range, divisor: Range): Range {
  const smallest = BigInt(greatest(1n, greatest(divisor.lo, -divisor.hi)));
  const hi = floorOver(reach(dividend), smallest);
  return { lo: -hi, hi };
}

export function powerRange(base: Range, exponent: Range): Range {
  if (base.lo < 0n) return INTEGERS;
  const lo = base.lo > 0n && exponent.lo >= 0n ? 1n : 0n;
  if (
    typeof base.hi === 'number' ||
    bitLength(base.hi) * Number(exponent.hi) > 4096 ||
    exponent.hi > 4096n
  )
    return { lo, hi: Infinity };
  return { lo, hi: greatest(1n, base.hi ** BigInt(greatest(exponent.hi, 0n))) };
}

/** All ones, as wide as the bound. */
export const filled = (hi: bigint): bigint => (1n << BigInt(bitLength(hi))) - 1n;

/** The narrowest two's complement that holds both ranges, which no bitwise operator leaves. */
function signedWidth(a: Range, b: Range): Range {
  const { lo, hi } = hull(a, b);
  if (typeof lo === 'number' || typeof hi === 'number') return INTEGERS;
  return signedRange(bitLength(greatest(greatest(-1n - lo, hi), 0n)) + 1);
}

export function bitAndRange(a: Range, b: Range): Range {
  if (a.lo < 0n && b.lo < 0n) return signedWidth(a, b);
  return { lo: 0n, hi: least(a.lo < 0n ? Infinity : a.hi, b.lo < 0n ? Infinity : b.hi) };
}

export function bitXorRange(a: Range, b: Range): Range {
  if (a.lo < 0n || b.lo < 0n) return signedWidth(a, b);
  const hi = greatest(a.hi, b.hi);
  return { lo: 0n, hi: typeof hi === 'bigint' ? filled(hi) : hi };
}

export function bitOrRange(a: Range, b: Range): Range {
  const range = bitXorRange(a, b);
  return range.lo < 0n ? range : { lo: greatest(a.lo, b.lo), hi: range.hi };
}
