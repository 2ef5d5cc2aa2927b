// Division undoes multiplication, so compilers use it to test products for overflow. These rules turn the tests into bounds.
import { type Rule, rule } from '../../src/kernel/logic/rewrite/index.ts';
import {
  add, and, type Bool, choose, div, eq, ge, gt, indicator, inRange, type Int, le, lt, mod, mul, ne, negate, or, quot, signed,
  signedRange, sub,
} from '../../src/kernel/term/index.ts';
import { B, between, K, M, N, P, R, S, W, X, Y } from './variables.ts';

const XY = mul(X, Y);
const natural = and(ge(X, 0n), ge(Y, 0n));

/** Dividing by X gives back Y if the product fitted; dividing by zero gives zero. */
const givesBack = (fits: Bool): Bool => and(fits, or(ne(X, 0n), eq(Y, 0n)));

/** A product of signed types of more than half a word is cut to its type before it is divided back. */
function narrowerSignedChecks(bits: number): Rule[] {
  const widths = Array.from({ length: bits }, (_, width) => width).filter((width) => 2 * width > bits && width % Math.ceil(bits / 32) === 0);
  return widths.map((width) => {
    const [half, range] = [1n << BigInt(width - 1), signedRange(width)];
    const cut = sub(mod(P, 2n * half), half);
    return rule(`product.signed-check-${width}`, eq(quot(cut, X), Y), givesBack(inRange(XY, range)), {
      requires: and(inRange(X, range), inRange(Y, range), eq(cut, signed(XY, width))),
    });
  });
}

export function productRules(bits: number): Rule[] {
  const modulus = 1n << BigInt(bits);
  const half = modulus / 2n;
  const wrap = (term: Int): Int => mod(term, modulus);
  const isSigned = (term: Int): Bool => inRange(term, signedRange(bits));
  const quotient = quot(S, X);
  const folded = mod(P, modulus - 1n);
  return [
    rule('product.unsigned-check', eq(div(W, X), Y), givesBack(lt(XY, modulus)), { requires: and(natural, eq(W, wrap(XY))) }),
    rule('product.scaled-check', eq(div(mod(P, M), X), Y), lt(XY, M), {
      requires: and(gt(X, 0n), ge(Y, 0n), gt(M, 0n), eq(mod(P, M), mod(XY, M))),
      concrete: [M, X],
    }),
    rule('product.limit-check', le(Y, div(N, X)), choose(eq(X, 0n), le(Y, 0n), le(XY, N)), { requires: ge(X, 0n), concrete: [N] }),
    rule('product.signed-check', eq(quotient, Y), givesBack(isSigned(XY)), {
      requires: and(isSigned(X), isSigned(Y), eq(S, signed(XY, bits))),
    }),
    ...narrowerSignedChecks(bits),
    rule('quotient.word-difference', eq(wrap(add(quotient, R)), 0n), eq(wrap(quotient), wrap(negate(R))), { symbolic: [R] }),
    rule('quotient.negated-word-difference', eq(wrap(sub(R, quotient)), 0n), eq(wrap(quotient), wrap(R)), { symbolic: [R] }),
    rule('quotient.as-word', eq(wrap(quotient), W), or(eq(quotient, signed(W, bits)), and(eq(S, -half), eq(X, -1n), eq(W, half))), {
      requires: and(isSigned(S), between(0n, W, modulus)),
    }),
    // The optimizer tests a product's high word for zero without the last subtraction that would give it.
    rule('product.high-word-zero', eq(wrap(add(folded, R)), B), lt(P, modulus), {
      requires: and(between(0n, P, modulus * (modulus - 1n)), eq(wrap(R), wrap(negate(P))), eq(B, indicator(lt(folded, wrap(P))))),
    }),

    rule('div.cancel', div(XY, X), Y, { requires: ne(X, 0n), symbolic: [X] }),
    rule('quot.cancel', quot(XY, X), Y, { requires: ne(X, 0n), symbolic: [X] }),
    rule('div.small', div(X, Y), 0n, { requires: between(0n, X, Y), symbolic: [Y] }),
    rule('mod.small', mod(X, Y), X, { requires: between(0n, X, Y), symbolic: [Y] }),
    rule('div.at-most', le(div(X, K), R), lt(X, mul(K, add(R, 1n))), { requires: gt(K, 0n), concrete: [K, R] }),
    // What a 512-bit division by a power of two leaves of its remainder.
    rule('div.rounded', div(sub(X, mod(X, K)), K), div(X, K), { concrete: [K] }),
    rule('div.greatest', eq(div(X, K), 1n), ge(X, K), { requires: and(gt(K, 0n), lt(X, mul(2n, K))), concrete: [K] }),
    rule('div.zero', eq(div(X, K), 0n), between(0n, X, K), { requires: gt(K, 0n), concrete: [K] }),
  ];
}
