// A comparison of a conditional with a constant moves into the branches once one of them settles it.
import { type Rule, rule } from '../../src/rewrite/index.ts';
import { and, eq, gt, ite, le, mul, ne, not, or, sub } from '../../src/term/index.ts';
import { A, B, C, K, X } from './variables.ts';

const concrete = [K];
const conditional = ite(C, A, B);

export const conditionalRules: readonly Rule[] = [
  rule('if.equal', eq(conditional, K), or(C, eq(B, K)), { requires: eq(A, K), concrete }),
  rule('if.unequal', eq(conditional, K), and(not(C), eq(B, K)), { requires: ne(A, K), concrete }),
  rule('if.at-most', le(conditional, K), or(C, le(B, K)), { requires: le(A, K), concrete }),
  rule('if.above', le(conditional, K), and(not(C), le(B, K)), { requires: gt(A, K), concrete }),
  // A minimum or maximum whose other case is a tie.
  ...[1n, -1n].map((sign) => rule(`if.tie-${sign > 0n ? 'above' : 'below'}`, ite(le(X, 0n), A, B), A, {
    requires: and(le(X, 1n), eq(sub(A, B), mul(sign, sub(X, 1n)))),
  })),
];
