import { chop } from './division.ts';
import { mulAll } from './polynomial.ts';
import { bitLength, magnitude } from './range.ts';
import { type Int, intern, isConstant, LimitError } from './term.ts';

export const MAX_CONSTANT_BITS = 1 << 17;
/** Powers up to this are written out as products. */
const MAX_WRITTEN_POWER = 8n;

/** An unbounded power; zero for a negative exponent. */
export function pow(base: Int, exponent: Int): Int {
  if (!isConstant(exponent)) return intern('pow', [base, exponent]);
  if (exponent < 0n) return 0n;
  if (!isConstant(base)) {
    return exponent > MAX_WRITTEN_POWER
      ? intern('pow', [base, exponent])
      : mulAll(Array.from({ length: Number(exponent) }, () => base));
  }
  if (magnitude(base) <= 1n) return exponent === 0n ? 1n : base ** (2n - (exponent & 1n));
  if ((bitLength(magnitude(base)) - 1) * Number(exponent) > MAX_CONSTANT_BITS) {
    throw new LimitError(`a power has more than ${MAX_CONSTANT_BITS} bits`);
  }
  return base ** exponent;
}

/** `chop(pow(base, exponent))`, which unlike the power itself can always be computed. */
export function powWord(base: Int, exponent: Int): Int {
  if (!isConstant(exponent)) return intern('powWord', [base, exponent]);
  if (exponent < 0n) return 0n;
  if (!isConstant(base))
    return exponent > MAX_WRITTEN_POWER
      ? intern('powWord', [base, exponent])
      : chop(pow(base, exponent));
  if (base === 2n) return exponent < 256n ? 1n << exponent : 0n;
  let result = 1n;
  for (
    let square = base, left = exponent;
    left > 0n;
    left >>= 1n, square = BigInt.asUintN(256, square * square)
  ) {
    if (left & 1n) result = BigInt.asUintN(256, result * square);
  }
  return result;
}
