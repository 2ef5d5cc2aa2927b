// Bytes of words at places that are not known. Each function has a case for each place, which only
// the solver gets to see, so that terms stay small and equal places give equal bytes at once.
import { bitField } from './division.ts';
import { add, sub } from './linear.ts';
import { eq, ite, le } from './logic.ts';
import { mul } from './polynomial.ts';
import { type Range, unsignedRange, WORDS } from './range.ts';
import { apply, type Int, isConstant, type Symbol } from './term.ts';

const PLACES = Array.from({ length: 31 }, (_, i) => i + 1);

/** The value at a place from 1 to 31, or else `otherwise`. */
function byPlace(place: Int, valueAt: (place: number) => Int, otherwise: Int): Int {
  if (isConstant(place)) return place > 0n && place < 32n ? valueAt(Number(place)) : otherwise;
  return PLACES.reduce((others, at) => ite(eq(place, BigInt(at)), valueAt(at), others), otherwise);
}

/** A function of words, and last of a place in them. */
function placed(
  name: string,
  range: Range,
  definition: (args: readonly Int[]) => Int,
): (...args: Int[]) => Int {
  const compute = (args: readonly bigint[]): bigint =>
    definition(
      args.map((arg, i) => (i < args.length - 1 ? BigInt.asUintN(256, arg) : arg)),
    ) as bigint;
  const symbol: Symbol = { name, range, compute, definition };
  return (...args) => apply(symbol, args);
}

/** A word of the `bytes` bytes of one that begin at bit `from`, and the rest from another. */
const packed = (high: Int, from: number, bytes: number, low: Int, lowFrom: number): Int =>
  add(
    mul(bitField(high, from, 8 * bytes), 1n << BigInt(256 - 8 * bytes)),
    bitField(low, lowFrom, 256 - 8 * bytes),
  );

/** The first `count` bytes of one word, then the rest of another. `count` may be any integer. */
export const spliced = placed('#spliced', WORDS, ([high, low, count]) =>
  byPlace(count, (at) => packed(high, 256 - 8 * at, at, low, 0), ite(le(count, 0n), low, high)),
);

/** The 32 bytes that begin `skipped` bytes into two words, for `skipped` below 32. */
export const across = placed('#across', WORDS, ([first, second, skipped]) =>
  byPlace(skipped, (at) => packed(first, 0, 32 - at, second, 256 - 8 * at), first),
);

/**
 * A word of data that ends with the word `last`, where `count` bytes come before that: those of
 * `high`. Below zero, so many bytes of `last` have gone by.
 */
export const followedBy = placed('#followedBy', WORDS, ([high, last, count]) =>
  byPlace(
    count,
    (at) => packed(high, 256 - 8 * at, at, last, 8 * at),
    ite(le(count, 0n), across(last, 0n, sub(0n, count)), high),
  ),
);

/** The byte of a word that has `skipped` bytes before it, for `skipped` below 32. */
export const byteAfter = placed('#byte', unsignedRange(8), ([word, skipped]) =>
  byPlace(skipped, (at) => bitField(word, 248 - 8 * at, 8), bitField(word, 248, 8)),
);
