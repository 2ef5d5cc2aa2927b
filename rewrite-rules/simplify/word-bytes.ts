// Bytes of words at places that are not known, as code takes the leading ones or a path settles the place.
import { type Rule, rule } from '../../src/kernel/logic/rewrite/index.ts';
import { across, add, and, bitAnd, bitOr, byteAfter, div, ge, inRange, le, MAX_WORD, mul, pow, spliced, sub, WORDS } from '../../src/kernel/term/index.ts';
import { A, B, between, N, X } from './variables.ts';

const areWords = and(inRange(A, WORDS), inRange(B, WORDS));
/** A byte, a selector and an address. */
const USUAL_WIDTHS = [1n, 4n, 20n];
const unitOf = (leadingBytes: bigint): bigint => 1n << (256n - 8n * leadingBytes);

export const wordByteRules: readonly Rule[] = [
  rule('splice.all', spliced(A, B, N), A, { requires: and(areWords, ge(N, 32n)) }),
  rule('splice.none', spliced(A, B, N), B, { requires: and(areWords, le(N, 0n)) }),
  ...USUAL_WIDTHS.map((width) =>
    rule(`splice.first-${width}`, div(spliced(A, B, N), unitOf(width)), div(A, unitOf(width)), { requires: and(areWords, ge(N, width)) })),
  rule('splice.twice', spliced(spliced(A, X, N), B, N), spliced(A, B, N), { requires: and(areWords, inRange(X, WORDS)) }),
  // Solidity stores the end of a string with a mask, and a short one with its length in the last byte.
  rule('splice.mask', bitAnd(sub(MAX_WORD, div(MAX_WORD, pow(2n, mul(8n, N)))), A), spliced(A, 0n, N), {
    requires: and(inRange(A, WORDS), between(0n, N, 33n)),
  }),
  rule('splice.last-byte', bitOr(spliced(A, 0n, N), X), add(mul(256n, div(spliced(A, 0n, N), 256n)), X), {
    requires: and(inRange(A, WORDS), le(N, 31n), between(0n, X, 256n)),
  }),
  rule('across.first', div(across(A, B, N), unitOf(1n)), byteAfter(A, N), { requires: areWords }),
];
