// Bitwise operators as compilers and assembly use them: on truth values, to test for zero, and to select without a jump.
import { type Rule, rule } from '../../src/kernel/logic/rewrite/index.ts';
import {
  add, and, bitAnd, bitOr, bitXor, type Bool, div, eq, ge, gt, indicator, type Int, ite, le, lt, mod, mul, ne, negate, or, pow, POW256, powWord, sub,
} from '../../src/kernel/term/index.ts';
import { A, B, between, C, K, M, N, R, X } from './variables.ts';

const isBit = (term: Int): Bool => between(0n, term, 2n);
const isPowerOfTwo = (term: Int): Bool => and(gt(term, 0n), eq(bitAnd(term, sub(term, 1n)), 0n));

/** An operand with two constant values is a case distinction. */
function byCases(name: string, operation: (operand: Int) => Int): Rule {
  return rule(`${name}.by-cases`, operation(add(mul(K, B), R)), ite(eq(B, 1n), operation(add(K, R)), operation(R)), {
    requires: isBit(B),
    concrete: [K, R, M],
    symbolic: [B],
  });
}

const SIGN_BIT = POW256 / 2n;
const BITWISE = { and: bitAnd, or: bitOr, xor: bitXor };

export const bitRules: readonly Rule[] = [
  rule('and.truth', bitAnd(A, B), indicator(and(eq(A, 1n), eq(B, 1n))), { requires: and(isBit(A), isBit(B)) }),
  rule('or.truth', bitOr(A, B), indicator(or(eq(A, 1n), eq(B, 1n))), { requires: and(isBit(A), isBit(B)) }),
  rule('xor.truth', bitXor(A, B), indicator(ne(A, B)), { requires: and(isBit(A), isBit(B)) }),
  rule('xor.twice', bitXor(A, bitXor(A, B)), B),
  // An average that cannot overflow.
  rule('xor.average', add(bitAnd(A, B), div(bitXor(A, B), 2n)), div(add(A, B), 2n)),
  rule('or.zero', eq(bitOr(A, B), 0n), and(eq(A, 0n), eq(B, 0n))),
  rule('xor.zero', eq(bitXor(A, B), 0n), eq(A, B)),
  rule('or.below-power', le(bitOr(A, B), K), and(le(A, K), le(B, K)), {
    requires: and(ge(A, 0n), ge(B, 0n), isPowerOfTwo(add(K, 1n))),
    concrete: [K],
  }),
  // An arithmetic shift by all but one bit gives a mask for the sign.
  rule('shift.sign', div(X, SIGN_BIT), negate(indicator(lt(X, 0n))), { requires: between(-SIGN_BIT, X, SIGN_BIT) }),
  ...Object.entries(BITWISE).flatMap(([name, operator]) => [
    byCases(name, (operand) => operator(operand, X)),
    rule(`${name}.selected`, operator(ite(C, A, 0n), X), ite(C, operator(A, X), operator(0n, X))),
    rule(`${name}.deselected`, operator(ite(C, 0n, A), X), ite(C, operator(0n, X), operator(A, X))),
  ]),
  byCases('mod', (operand) => mod(operand, M)),
  byCases('div', (operand) => div(X, operand)),
  byCases('power', (operand) => powWord(M, operand)),
  rule('power.fits', powWord(2n, N), pow(2n, N), { requires: between(0n, N, 256n) }),
  rule('power.shifted-out', powWord(2n, N), 0n, { requires: ge(N, 256n) }),
];
