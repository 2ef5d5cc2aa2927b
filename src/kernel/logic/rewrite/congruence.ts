import {
  exactQuotient,
  expand,
  hasOp,
  type Int,
  intArgs,
  isNode,
  linear,
  mod,
  mulAll,
  type Node,
  weightedSum,
} from '../../term/index.ts';

/**
 * A congruent term without the remainders by the modulus, and the multiples of it, that its sums
 * and products hold.
 */
function reduced(term: Int, modulus: Node): Int {
  if (!isNode(term)) return term;
  if (exactQuotient(term, modulus) !== undefined) return 0n;
  if (hasOp(term, 'mod') && term.args[1] === modulus) return reduced(term.args[0] as Int, modulus);
  const parts = (): Int[] => intArgs(term).map((part) => reduced(part, modulus));
  if (term.op === 'sum') return weightedSum(parts(), term.numbers, linear(term).constant);
  return term.op === 'product' ? mulAll(parts()) : term;
}

/**
 * `(a mod n + b * n) mod n` is `a mod n`, for a modulus that is no constant. Both are zero where n
 * is.
 */
export function simplerRemainder(remainder: Node): Int | undefined {
  const [dividend, modulus] = intArgs(remainder);
  const simpler = isNode(modulus) ? reduced(dividend, modulus) : dividend;
  return simpler === dividend ? undefined : mod(expand(simpler), modulus);
}
