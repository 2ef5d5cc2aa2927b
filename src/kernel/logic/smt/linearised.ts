// Products multiplied out, with each monomial an unknown of its own. The problem is linear, and
// lemmas restore what matters of multiplication.
import {
  type Bool,
  conjuncts,
  type Int,
  intArgs,
  INTEGERS,
  isBool,
  isNode,
  magnitude,
  type Node,
  type Range,
  type Ranges,
} from '../../term/index.ts';
import { IntegerScript, type IntegerStyle } from './integers.ts';
import {
  combination,
  degreeOf,
  factorsOf,
  isProduct,
  keyOf,
  multiplied,
  type Polynomial,
  single,
} from './monomials.ts';
import { distinct, type ProductLemma, productLemmas, type LemmaReach } from './product-lemmas.ts';
import { type Encoding, numeral, visibleNodes } from './script.ts';

/** A product with more monomials than this stays a single unknown. */
const MAX_MONOMIALS = 200;
/** A constant beyond this marks a test for overflow, which is not worth multiplying. */
const OVERFLOW_SIZE = 1n << 200n;
const MAX_COMPARISONS = 60;
const MAX_WHOLE_VALUES = 4n;

const minus = (a: Polynomial, b: Polynomial, constant = 0n): Polynomial =>
  combination([a, b], [1n, -1n], constant);
const shifted = (a: Polynomial, constant: bigint): Polynomial => combination([a], [1n], constant);
/** An inequality is a polynomial that is not negative. This is the opposite inequality. */
const denied = (a: Polynomial): Polynomial => combination([a], [-1n], -1n);
const whenZero = (a: Polynomial): Polynomial[] => [a, combination([a], [-1n])];
const whenNotZero = (a: Polynomial): Polynomial[] => whenZero(a).map(denied);

class LinearisedScript extends IntegerScript {
  private readonly polynomials = new Map<string, Polynomial>();
  private readonly monomials = new Map<string, string>();
  private readonly inequalities = new Map<string, string>();
  private readonly rangesByName = new Map<string, Range>();
  /** For each factor of a product as written, what it is multiplied by. */
  private readonly cofactors = new Map<string, Set<string>>();

  private polynomial(name: string): Polynomial {
    const [, negative, natural] = /^(?:\(- (\d+)\)|(\d+))$/.exec(name) ?? [];
    if (negative ?? natural) return single('', negative ? -BigInt(negative) : BigInt(natural));
    return this.polynomials.get(name) ?? single(name);
  }

  private of(term: Int): Polynomial {
    return this.polynomial(this.name(term));
  }

  private rangeOf(name: string): Range {
    return this.rangesByName.get(name) ?? INTEGERS;
  }

  private monomial(monomial: string): string {
    if (!isProduct(monomial)) return monomial;
    let name = this.monomials.get(monomial);
    if (!name) {
      this.monomials.set(monomial, (name = this.declare('Int')));
      const mayBeNegative = factorsOf(monomial).filter((atom) => this.rangeOf(atom).lo < 0n);
      if (mayBeNegative.every((atom, i) => atom === mayBeNegative[i ^ 1]))
        this.assert(`(<= 0 ${name})`);
    }
    return name;
  }

  private text(polynomial: Polynomial): string {
    const parts = [...polynomial].map(([monomial, weight]) =>
      monomial === '' ? numeral(weight) : `(* ${numeral(weight)} ${this.monomial(monomial)})`,
    );
    return `(+ 0 ${parts.join(' ')})`;
  }

  protected override named(node: Node, name: string): void {
    if (node.op === 'le' || node.op === 'eq') {
      // The problem is solved over the reals, which must be told that nothing lies between two
      // integers.
      const [form, limit] = [this.name(node.args[0]), node.args[1] as bigint];
      const below = node.op === 'eq' ? `(<= ${form} ${numeral(limit - 1n)})` : '';
      this.assert(`(or ${name} ${below} (>= ${form} ${numeral(limit + 1n)}))`);
    }
    if (isBool(node)) return;
    this.rangesByName.set(name, this.ranges(node));
    if (node.op === 'sum')
      this.polynomials.set(
        name,
        combination(
          intArgs(node).map((arg) => this.of(arg)),
          node.numbers,
          node.numbers.at(-1),
        ),
      );
  }

  /** A value with few possibilities, such as how often a sum wraps, is kept whole. */
  protected override within(name: string, range: Range): string {
    const { lo, hi } = range;
    if (typeof lo === 'bigint' && typeof hi === 'bigint' && hi - lo < MAX_WHOLE_VALUES) {
      for (let value = lo; value < hi; value++)
        this.assert(`(or (<= ${name} ${numeral(value)}) (>= ${name} ${numeral(value + 1n)}))`);
    }
    return super.within(name, range);
  }

  protected override times(a: string, b: string): string {
    const [left, right] = [this.polynomial(a), this.polynomial(b)];
    if (left.size * right.size > MAX_MONOMIALS) return this.declare('Int');
    for (const [factor, other] of [
      [a, b],
      [b, a],
    ])
      this.cofactors.set(factor, (this.cofactors.get(factor) ?? new Set()).add(other));
    const product = multiplied(left, right);
    const name = this.define(this.text(product), 'Int');
    this.polynomials.set(name, product);
    return name;
  }

  /** The inequalities that the problem states, or may state in some case. */
  private stated(conditions: readonly Bool[], nodes: readonly Node[]): Polynomial[] {
    const truths = new Map(
      conditions
        .flatMap(conjuncts)
        .filter(isNode)
        .map((part) => (part.op === 'not' ? [part.args[0], false] : [part, true])),
    );
    const inCases = (node: Node, ifTrue: Polynomial[], ifFalse: Polynomial[]): Polynomial[] => [
      ...(truths.get(node) === false ? [] : ifTrue),
      ...(truths.get(node) === true ? [] : ifFalse),
    ];
    return nodes.toReversed().flatMap((node) => {
      const [a, b, c] = intArgs(node);
      if (node.op === 'ite')
        return [b, c].flatMap((branch) => whenZero(minus(this.of(node), this.of(branch))));
      if (node.op !== 'le' && node.op !== 'eq') return [];
      const gap = minus(this.of(b), this.of(a));
      return node.op === 'le'
        ? inCases(node, [gap], [denied(gap)])
        : inCases(node, whenZero(gap), whenNotZero(gap));
    });
  }

  private rounding(): Polynomial[] {
    return [...this.divisions.values()].flatMap(({ dividend, divisor, quotient, remainder }) => {
      const size = this.polynomial(divisor);
      const rest = minus(this.polynomial(dividend), multiplied(size, this.polynomial(quotient)));
      return [
        rest,
        minus(size, rest, -1n),
        ...(this.rangesByName.has(remainder)
          ? whenZero(minus(rest, this.polynomial(remainder)))
          : []),
      ];
    });
  }

  /** What is known to be on one side of zero, or else both of its sides. */
  private signsOf(name: string): Polynomial[] {
    const { lo, hi } = this.rangeOf(name);
    const value = this.polynomial(name);
    if (typeof hi === 'bigint' && hi <= 0n) return [combination([value], [-1n], hi)];
    return typeof lo === 'bigint' && lo >= 0n
      ? [shifted(value, -lo)]
      : [...whenZero(value), ...whenNotZero(value)];
  }

  private factors(): Polynomial[] {
    const atoms = [...this.monomials.keys()].flatMap(factorsOf);
    const followsFromAtoms = (name: string): boolean =>
      [...this.polynomial(name)].every(
        ([monomial, weight]) =>
          weight > 0n && factorsOf(monomial).every((atom) => this.rangeOf(atom).lo >= 0n),
      );
    return distinct(
      [...atoms, ...[...this.cofactors.keys()].filter((name) => !followsFromAtoms(name))].flatMap(
        (name) => this.signsOf(name),
      ),
    );
  }

  /**
   * Products with a common factor compare as their other factors do, and quotients by one divisor
   * are whole steps apart.
   */
  private comparisons(): ProductLemma[] {
    const quotients = new Map<string, Set<string>>();
    for (const { divisor, quotient } of this.divisions.values())
      quotients.set(divisor, (quotients.get(divisor) ?? new Set()).add(quotient));
    const pairs = [
      ...this.cofactors,
      ...[...quotients].filter(([divisor]) => !this.cofactors.has(divisor)),
    ].flatMap(([common, others]) =>
      [...others].flatMap((a, i) => [...others].slice(i + 1).map((b) => [common, a, b])),
    );
    return pairs.slice(-MAX_COMPARISONS).flatMap(([common, a, b]) => {
      const gap = minus(this.polynomial(a), this.polynomial(b));
      const factors = degreeOf(this.polynomial(common)) === 0 ? [single('')] : this.signsOf(common);
      whenZero(gap).forEach((side) => this.split(side));
      return [...whenZero(gap), ...whenNotZero(gap)].flatMap((fact) =>
        factors.map((factor) => ({ fact, factor, product: multiplied(fact, factor) })),
      );
    });
  }

  private holds(inequality: Polynomial): string {
    const key = keyOf(inequality);
    if (!this.inequalities.has(key))
      this.inequalities.set(key, this.define(`(<= 0 ${this.text(inequality)})`, 'Bool'));
    return this.inequalities.get(key)!;
  }

  private split(inequality: Polynomial): void {
    this.assert(`(or ${this.holds(inequality)} ${this.holds(denied(inequality))})`);
  }

  addLemmas(conditions: readonly Bool[], nodes: readonly Node[], reach: LemmaReach): void {
    for (const { quotient } of this.divisions.values())
      whenZero(single(quotient)).forEach((side) => this.split(side));
    const factors = this.factors();
    const present = new Set(this.monomials.keys());
    if (present.size === 0) return;
    const atoms = [...new Set([...present].flatMap(factorsOf))];
    const isSmall = (fact: Polynomial): boolean =>
      magnitude(fact.get('') ?? 0n) < OVERFLOW_SIZE && degreeOf(fact) > 0;
    const stated = distinct([...this.stated(conditions, nodes), ...this.rounding()]);
    const positives = atoms
      .filter((atom) => this.rangeOf(atom).lo <= 0n)
      .map((atom) => shifted(single(atom), -1n));
    [...positives, ...factors].forEach((inequality) => this.split(inequality));
    const ceilings = atoms.flatMap((atom) => {
      const { hi } = this.rangeOf(atom);
      return typeof hi === 'bigint' ? [combination([single(atom)], [-1n], hi)] : [];
    });
    const lemmas = [
      ...this.comparisons(),
      ...productLemmas(
        distinct([
          ...stated,
          ...factors,
          ...positives,
          ...positives.map(denied),
          ...ceilings.filter(isSmall),
        ]),
        factors,
        present,
        'present',
      ),
      ...(reach === 'present'
        ? []
        : productLemmas(stated.filter(isSmall), factors, present, reach)),
    ];
    const formulas = lemmas.map(
      ({ fact, factor, product }) =>
        `(=> (and ${this.holds(fact)} ${this.holds(factor)}) ${this.holds(product)})`,
    );
    for (const formula of new Set(formulas)) this.assert(formula);
  }
}

export function encodeLinearised(
  conditions: readonly Bool[],
  ranges: Ranges,
  style: IntegerStyle,
  reach: LemmaReach,
): Encoding {
  const nodes = visibleNodes(conditions);
  const script = new LinearisedScript(nodes, ranges, style);
  const encoding = script.encode(conditions, nodes);
  script.addLemmas(conditions, nodes, reach);
  // Over the reals Z3 never branches and bounds, which with coefficients this large may not end. A
  // solution then means nothing.
  return {
    ...encoding,
    unknowns: [],
    wanted: [],
    assertions: script.assertions.replaceAll('Int', 'Real').replace(/\b\d+\b/g, '$&.0'),
  };
}
