// Polynomials over the constants of a script, multiplied out in full.

/** Coefficients by monomial. A monomial is its sorted factors joined by `*`; the empty one is 1. */
export type Polynomial = ReadonlyMap<string, bigint>;

export const factorsOf = (monomial: string): string[] =>
  monomial === '' ? [] : monomial.split('*');
export const isProduct = (monomial: string): boolean => monomial.includes('*');
export const single = (monomial: string, coefficient = 1n): Polynomial =>
  new Map(coefficient === 0n ? [] : [[monomial, coefficient]]);
export const degreeOf = (polynomial: Polynomial): number =>
  Math.max(0, ...[...polynomial.keys()].map((monomial) => factorsOf(monomial).length));
export const keyOf = (polynomial: Polynomial): string =>
  [...polynomial]
    .map(([monomial, weight]) => `${monomial} ${weight}`)
    .sort()
    .join();

function include(sum: Map<string, bigint>, monomial: string, coefficient: bigint): void {
  const total = (sum.get(monomial) ?? 0n) + coefficient;
  if (total === 0n) sum.delete(monomial);
  else sum.set(monomial, total);
}

/** `constant + weights[0] * parts[0] + ...` */
export function combination(
  parts: readonly Polynomial[],
  weights: readonly bigint[],
  constant = 0n,
): Polynomial {
  const sum = new Map(single('', constant));
  parts.forEach((part, i) =>
    part.forEach((coefficient, monomial) => include(sum, monomial, coefficient * weights[i])),
  );
  return sum;
}

export function multiplied(a: Polynomial, b: Polynomial): Polynomial {
  const product = new Map<string, bigint>();
  for (const [left, x] of a) {
    for (const [right, y] of b)
      include(product, [...factorsOf(left), ...factorsOf(right)].sort().join('*'), x * y);
  }
  return product;
}
