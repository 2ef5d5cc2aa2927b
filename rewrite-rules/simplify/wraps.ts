// Comparisons of a wrapped value, which is how compilers test sums and casts for overflow, become bounds on the exact value.
import { type Rule, rule } from '../../src/kernel/logic/rewrite/index.ts';
import { add, and, type Bool, eq, ge, gt, type Int, le, lt, mod, mul, negate, sub } from '../../src/kernel/term/index.ts';
import { between, K, M, R, X, Y } from './variables.ts';

const concrete = [K, M];
const compared = (value: Int): Bool => le(add(mul(K, value), R), 0n);
const refuted = (value: Int): Bool => gt(add(mul(K, value), R), 0n);

/** X wraps at most once, at `edge`, and the comparison fails on one side of it. */
function oneWrap(name: string, edge: Int): Rule[] {
  const [below, above] = [add(sub(X, edge), M), sub(X, edge)];
  const wrapsOnce = between(sub(edge, M), X, add(edge, M));
  return [
    rule(`${name}.only-above`, compared(mod(X, M)), and(ge(X, edge), compared(above)), { requires: and(wrapsOnce, refuted(below)), concrete }),
    rule(`${name}.only-below`, compared(mod(X, M)), and(lt(X, edge), compared(below)), { requires: and(wrapsOnce, refuted(above)), concrete }),
  ];
}

/** X is so near to `R + shift` that no other value with the same remainder is in reach. */
function oneResidue(name: string, shift: Int): Rule {
  const isNear = between(sub(1n, M), sub(X, add(R, shift)), M);
  return rule(name, eq(mod(X, M), R), eq(X, add(R, shift)), { requires: and(between(0n, R, M), isNear), concrete });
}

export const wrapRules: readonly Rule[] = [
  ...oneWrap('overflow', M),
  ...oneWrap('underflow', 0n),
  rule('cast.fits', eq(mod(X, M), X), between(0n, X, M), { requires: gt(M, 0n), concrete }),
  rule('wraps.equal', eq(mod(X, M), mod(Y, M)), eq(X, Y), { requires: and(lt(negate(M), sub(X, Y)), lt(sub(X, Y), M)), concrete }),
  oneResidue('wrap.equals', 0n),
  oneResidue('wrap.equals-overflowed', M),
  oneResidue('wrap.equals-underflowed', negate(M)),
];
