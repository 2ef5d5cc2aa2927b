// What moves into the branches of a conditional: a comparison with a constant that one of them settles, and a packed field.
import { type Rule, rule } from '../../src/kernel/logic/rewrite/index.ts';
import { and, type Bool, div, eq, gt, hasOp, isConstant, ite, le, lt, mod, mul, ne, type Node, not, or, POW256, sub, type Term } from '../../src/kernel/term/index.ts';
import { A, B, C, K, X } from './variables.ts';

const concrete = [K];
const conditional = ite(C, A, B);
const fitsWhere = (guard: Bool): Bool => and(not(and(guard, lt(X, 0n))), not(and(guard, le(K, X))));

/** A word at an unknown offset has a case for each byte, and its fields would each have as many again. */
const MAX_CASES = 12;
/** But its first byte is one field, and is how code looks a digit up in a table. */
const MAX_CASES_OF_FIRST_BYTE = 128;

function isFieldOfFewCases(field: Term): boolean {
  const [word, edge] = (field as Node).args;
  const limit = (field as Node).op === 'div' && edge === POW256 / 256n ? MAX_CASES_OF_FIRST_BYTE : MAX_CASES;
  let cases = 0;
  const areFew = (term: Term): boolean => (hasOp(term, 'ite') ? term.args.slice(1).every(areFew) : ++cases <= limit);
  return isConstant(edge) && edge % 256n === 0n && edge < POW256 && areFew(word);
}

export const conditionalRules: readonly Rule[] = [
  rule('if.equal', eq(conditional, K), or(C, eq(B, K)), { requires: eq(A, K), concrete }),
  rule('if.unequal', eq(conditional, K), and(not(C), eq(B, K)), { requires: ne(A, K), concrete }),
  rule('if.at-most', le(conditional, K), or(C, le(B, K)), { requires: le(A, K), concrete }),
  rule('if.above', le(conditional, K), and(not(C), le(B, K)), { requires: gt(A, K), concrete }),
  // A field of a slot that may have been written is one of two fields, each of which is simple.
  rule('if.high-bits', div(conditional, K), ite(C, div(A, K), div(B, K)), { concrete, suits: isFieldOfFewCases }),
  rule('if.low-bits', mod(conditional, K), ite(C, mod(A, K), mod(B, K)), { concrete, suits: isFieldOfFewCases }),
  // A subtraction that stops at zero, written without a jump: it is chosen only where it does not wrap.
  rule('if.no-wrap', ite(C, mod(X, K), B), ite(C, X, B), { requires: fitsWhere(C), concrete }),
  rule('if.no-wrap-otherwise', mod(sub(X, ite(C, mod(X, K), 0n)), K), ite(C, 0n, X), { requires: fitsWhere(not(C)), concrete }),
  // A minimum or maximum whose other case is a tie.
  ...[1n, -1n].map((sign) => rule(`if.tie-${sign > 0n ? 'above' : 'below'}`, ite(le(X, 0n), A, B), A, {
    requires: and(le(X, 1n), eq(sub(A, B), mul(sign, sub(X, 1n)))),
  })),
];
