// Bytes of words at places that are not known, as code takes the leading ones or a path settles the place.
import { type Rule, rule } from '../../src/kernel/logic/rewrite/index.ts';
import { across, and, byteAfter, div, ge, inRange, le, spliced, WORDS } from '../../src/kernel/term/index.ts';
import { A, B, N } from './variables.ts';

const areWords = and(inRange(A, WORDS), inRange(B, WORDS));
/** A byte, a selector and an address. */
const USUAL_WIDTHS = [1n, 4n, 20n];
const unitOf = (leadingBytes: bigint): bigint => 1n << (256n - 8n * leadingBytes);

export const wordByteRules: readonly Rule[] = [
  rule('splice.all', spliced(A, B, N), A, { requires: and(areWords, ge(N, 32n)) }),
  rule('splice.none', spliced(A, B, N), B, { requires: and(areWords, le(N, 0n)) }),
  ...USUAL_WIDTHS.map((width) =>
    rule(`splice.first-${width}`, div(spliced(A, B, N), unitOf(width)), div(A, unitOf(width)), { requires: and(areWords, ge(N, width)) })),
  rule('across.first', div(across(A, B, N), unitOf(1n)), byteAfter(A, N), { requires: areWords }),
];
