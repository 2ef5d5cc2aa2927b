import { addAll, affine, isIndicator, linear, splitContent, weightedSum } from './linear.ts';
import { ite } from './logic.ts';
import { type Bool, compareNodes, hasOp, type Int, intern, isConstant, type Node } from './term.ts';

export function factorise(term: Int): { content: bigint; factors: readonly Node[] } {
  if (isConstant(term)) return { content: term, factors: [] };
  const { content, rest } = splitContent(term);
  return { content, factors: rest.op === 'product' ? (rest.args as Node[]) : [rest] };
}

/** A count of conditions times a term is linear once each condition selects the term. */
function distributeCount(count: Node, factor: Node): Int | undefined {
  if (!(count.op === 'sum' ? (count.args as Node[]).every(isIndicator) : isIndicator(count)))
    return undefined;
  const { atoms, coefficients, constant } = linear(count);
  return weightedSum(
    [...atoms.map((atom) => ite(atom.args[0] as Bool, factor, 0n)), factor],
    [...coefficients, constant],
  );
}

/**
 * Sums stay whole as factors: multiplying them out would hide what a path knows about their sign
 * and size.
 */
export function mul(a: Int, b: Int): Int {
  if (isConstant(a)) return isConstant(b) ? a * b : affine(b, a, 0n);
  if (isConstant(b)) return affine(a, b, 0n);
  const distributed = distributeCount(a, b) ?? distributeCount(b, a);
  if (distributed !== undefined) return distributed;
  const [left, right] = [factorise(a), factorise(b)];
  return affine(
    intern('product', [...left.factors, ...right.factors].sort(compareNodes)),
    left.content * right.content,
    0n,
  );
}

export const mulAll = (terms: readonly Int[]): Int => terms.reduce(mul, 1n);

/** The term that gives `product` when multiplied by `divisor`, if their factors show one. */
export function exactQuotient(product: Int, divisor: Int): Int | undefined {
  if (product === 0n) return 0n;
  const [whole, part] = [factorise(product), factorise(divisor)];
  if (part.content === 0n || whole.content % part.content !== 0n) return undefined;
  const left = [...whole.factors];
  for (const factor of part.factors) {
    const index = left.indexOf(factor);
    if (index < 0) return undefined;
    left.splice(index, 1);
  }
  return mul(mulAll(left), whole.content / part.content);
}

const EXPANSION_LIMIT = 256;

/** Multiplies out products of sums, as far as the result stays small. */
export function expand(term: Int): Int {
  if (hasOp(term, 'sum'))
    return weightedSum(
      (term.args as Node[]).map(expand),
      term.numbers,
      term.numbers[term.args.length],
    );
  if (!hasOp(term, 'product')) return term;
  let monomials: Int[] = [1n];
  for (const factor of term.args as Node[]) {
    const { atoms, coefficients, constant } = linear(expand(factor));
    const parts = [
      ...atoms.map((atom, i) => mul(atom, coefficients[i])),
      ...(constant === 0n ? [] : [constant]),
    ];
    if (monomials.length * parts.length > EXPANSION_LIMIT) return term;
    monomials = monomials.flatMap((monomial) => parts.map((part) => mul(monomial, part)));
  }
  return addAll(monomials);
}
