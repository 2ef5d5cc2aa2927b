// Most laws of rounding follow linearly once the right inequalities have been multiplied by the
// right factors.
import { degreeOf, factorsOf, isProduct, keyOf, multiplied, type Polynomial } from './monomials.ts';

/**
 * If `fact` and `factor` are not negative, neither is `product`. That is true of any two, so the
 * choice cannot be unsound.
 */
export interface ProductLemma {
  readonly fact: Polynomial;
  readonly factor: Polynomial;
  readonly product: Polynomial;
}

/**
 * Which monomials lemmas may speak of: those of the problem, others of the same degree, or also
 * those one degree higher.
 */
export type LemmaReach = 'present' | 'same-degree' | 'higher-degree';

const MAX_CANDIDATES = 20_000;
const MAX_LEMMAS = 1500;

export const distinct = (polynomials: readonly Polynomial[]): Polynomial[] => [
  ...new Map(polynomials.map((p) => [keyOf(p), p])).values(),
];

/** A monomial that the problem lacks is of use only if it cancels between two lemmas. */
function cancelling(lemmas: ProductLemma[], present: ReadonlySet<string>): ProductLemma[] {
  for (let count = Infinity; lemmas.length < count;) {
    count = lemmas.length;
    const [added, subtracted] = [new Set<string>(), new Set<string>()];
    for (const { product } of lemmas)
      product.forEach((weight, monomial) => (weight > 0n ? added : subtracted).add(monomial));
    const isUsable = (monomial: string): boolean =>
      !isProduct(monomial) ||
      present.has(monomial) ||
      (added.has(monomial) && subtracted.has(monomial));
    lemmas = lemmas.filter(({ product }) => [...product.keys()].every(isUsable));
  }
  return lemmas;
}

/**
 * Products of facts and factors that bear on the monomials that are present. Earlier facts are
 * preferred.
 */
export function productLemmas(
  facts: readonly Polynomial[],
  factors: readonly Polynomial[],
  present: ReadonlySet<string>,
  reach: LemmaReach,
): ProductLemma[] {
  const highest =
    Math.max(...[...present].map((monomial) => factorsOf(monomial).length)) +
    Number(reach === 'higher-degree');
  const pairs =
    highest > 2 ? factors.flatMap((a, i) => factors.slice(i).map((b) => multiplied(a, b))) : [];
  const multipliers = [...factors, ...pairs].map((factor) => ({
    factor,
    degree: degreeOf(factor),
  }));
  const lemmas: ProductLemma[] = [];
  let budget = MAX_CANDIDATES;
  for (const fact of facts) {
    const room = highest - degreeOf(fact);
    for (const { factor, degree } of multipliers) {
      if (degree > room || budget-- <= 0) continue;
      const product = multiplied(fact, factor);
      if (
        reach !== 'present' ||
        [...product.keys()].every((monomial) => !isProduct(monomial) || present.has(monomial))
      )
        lemmas.push({ fact, factor, product });
    }
  }
  return cancelling(cancelling(lemmas, present).slice(0, MAX_LEMMAS), present);
}
