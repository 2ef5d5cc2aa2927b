// A sum or a quantifier over all keys, as a function of what it reads. A path then holds no binder,
// so its models stay cheap. The keys that were written are taken out of a binder one by one, and
// what is left is the same function before and after.
import {
  add,
  addAll,
  all,
  and,
  apply,
  BITS,
  type Bool,
  compareNodes,
  conjuncts,
  div,
  eq,
  expand,
  forall,
  ge,
  implies,
  indicator,
  instantiate,
  type Int,
  intArgs,
  INTEGERS,
  isBinder,
  isBool,
  isConstant,
  isNode,
  ite,
  keccak,
  le,
  linear,
  lt,
  magnitude,
  mapArgs,
  max,
  MAX_WRITTEN_COUNT,
  mod,
  mul,
  mulAll,
  NATURALS,
  negate,
  type Node,
  not,
  occursIn,
  ownRange,
  placeholder,
  type Range,
  type Ranges,
  type SameSort,
  sub,
  substitute,
  subterms,
  type Term,
  total,
  transformer,
  variable,
  weightedSum,
} from '../../term/index.ts';

/** Rewriting and ranges that are valid on a path. */
export interface Rewriting {
  simplify<T extends Term>(term: T): SameSort<T>;
  readonly range: Ranges;
}

/** One application of such a function. That of a quantifier is 1 where it holds. */
export interface Fold {
  readonly value: Node;
  readonly isSum: boolean;
  readonly count: Int;
  at(index: Int): Term;
}

const INDEX = variable('@index', NATURALS);
const MAX_MONOMIALS = 64;
const UNORDERED: readonly Node['op'][] = ['sum', 'product', 'and'];
const parameter = (position: number): Node => variable(`@parameter ${position}`);

/** The body of each function, by its name. */
const bodies = new Map<string, Node>();
const labels = new Map<string, Node>();

/** A text that only this node has, and that does not depend on what was proved before. */
export function labelOf(node: Node): string {
  let label = node.hash.toString(36);
  while ((labels.get(label) ?? node) !== node) label += "'";
  labels.set(label, node);
  return label;
}

export function foldOf(node: Node): Fold | undefined {
  const body = node.op === 'apply' ? bodies.get(node.symbol.name) : undefined;
  if (!body) return undefined;
  const [count, ...args] = intArgs(node);
  const at = (index: Int): Term =>
    substitute<Term>(
      body,
      new Map<Node, Term>([
        [INDEX, index],
        ...args.map((arg, i): [Node, Term] => [parameter(i), arg]),
      ]),
    );
  return { value: node, isSum: !isBool(body), count, at };
}

/**
 * The term at an index, for a sum of sums. A term that is a sum only at some indices, as
 * `max(sum, 0)` is, does not count: what holds of it everywhere says nothing of that sum's terms.
 */
export function innerSumAt(sum: Fold, index: Int): Fold | undefined {
  const isNested = foldOf(bodies.get(sum.value.symbol.name)!)?.isSum;
  return isNested ? foldOf(sum.at(index) as Node) : undefined;
}

export const isIndexBelow = (index: Int, count: Int): Bool => and(ge(index, 0n), lt(index, count));

export function indexRangeOf(count: Int, range: Ranges): Range {
  const { hi } = range(sub(count, 1n));
  return { lo: 0n, hi: hi < 0n ? 0n : hi };
}

/** The part of a term that depends on the index, and the rest. */
function parted(term: Int, index: Node): { varying: Int; fixed: Int } {
  const { atoms, coefficients } = linear(term);
  const varying = weightedSum(
    atoms,
    coefficients.map((coefficient, i) => (occursIn(index, atoms[i]) ? coefficient : 0n)),
  );
  return { varying, fixed: sub(term, varying) };
}

/**
 * Sorts parts that depend on the index by what is left of them without the index's name and the
 * other values. Terms order their operands by all of that, and so one sum would get different
 * templates at different keys.
 */
function sorterByShape(index: Node): (parts: readonly Term[]) => Node[] {
  const shapes = new Map<Node, Node>([[index, INDEX]]);
  const varies = (part: Term): part is Node => isNode(part) && occursIn(index, part);
  const shapeOf = (node: Node): Node => {
    if (!shapes.has(node)) {
      const isOrdered = !UNORDERED.includes(node.op);
      const constants =
        node.op === 'sum'
          ? [magnitude(linear(node).constant)]
          : node.op === 'div' || node.op === 'mod'
            ? node.args.filter((arg) => !isNode(arg))
            : [];
      const operands = (isOrdered ? node.args.filter(varies) : sorted(node.args)).map(shapeOf);
      shapes.set(
        node,
        apply(
          {
            name: `@${node.op} ${node.symbol.name} ${constants.map(String).join()}`,
            range: INTEGERS,
          },
          operands,
        ) as Node,
      );
    }
    return shapes.get(node)!;
  };
  const sorted = (parts: readonly Term[]): Node[] =>
    parts.filter(varies).sort((a, b) => compareNodes(shapeOf(a), shapeOf(b)));
  return sorted;
}

/** The body with a parameter for each largest part that does not depend on the index. */
function templateOf(body: Node, index: Node): { template: Term; args: Int[] } {
  const args: Int[] = [];
  const asParameter = (term: Int): Node =>
    parameter(args.includes(term) ? args.indexOf(term) : args.push(term) - 1);
  const sorted = sorterByShape(index);
  const leadsNegative = (varying: Int): boolean => {
    const { atoms, coefficients } = linear(varying);
    return coefficients[atoms.indexOf(sorted(atoms)[0])] < 0n;
  };
  const template = transformer((node, image): Term | undefined => {
    if (node === index) return INDEX;
    if (!occursIn(index, node))
      return isBool(node) ? eq(asParameter(indicator(node)), 1n) : asParameter(node);
    if (UNORDERED.includes(node.op)) for (const part of sorted(node.args)) image(part);
    const operands = intArgs(node);
    // A slot's number is a parameter even if it is a constant, since one hash may be known and an
    // equal one not.
    if (node.op === 'keccak')
      return keccak(
        Number(node.numbers[0]),
        operands.map((word) => (isConstant(word) ? asParameter(word) : (image(word) as Int))),
      );
    if (node.op === 'sum') {
      const { varying, fixed } = parted(node, index);
      const sign = leadsNegative(varying) ? -1n : 1n;
      return isConstant(fixed)
        ? undefined
        : add(image(varying) as Int, mul(sign, asParameter(mul(sign, fixed))));
    }
    if (node.op !== 'eq' && node.op !== 'le') return undefined;
    const { varying, fixed } = parted(sub(operands[0], operands[1]), index);
    const isFlipped = leadsNegative(varying);
    const left = image(isFlipped ? negate(varying) : varying) as Int;
    if (node.op === 'eq') return eq(left, asParameter(isFlipped ? fixed : negate(fixed)));
    return isFlipped
      ? not(le(left, asParameter(sub(fixed, 1n))))
      : le(left, asParameter(negate(fixed)));
  })<Term>(body);
  return { template, args };
}

/** The sum of a number, or the truth of a condition, over all indices below the count. */
function folded(count: Int, index: Node, body: Term): Term {
  if (!isNode(body) || !occursIn(index, body))
    return isBool(body) ? implies(ge(count, 1n), body as Bool) : mul(max(count, 0n), body as Int);
  // A part of a hash's own binder cannot become a parameter.
  if (subterms([body]).some((node) => isBinder(node) && occursIn(index, node))) {
    const at = (key: Int): Node => substitute(body, new Map([[index, key]]));
    return isBool(body) ? forall(count, at) : total(count, at);
  }
  const { template, args } = templateOf(body, index);
  if (!isNode(template)) return folded(count, index, template);
  const name = `#${isBool(body) ? 'all' : 'sum'} ${labelOf(template)}`;
  bodies.set(name, template);
  if (isBool(body)) return eq(apply({ name, range: BITS }, [count, ...args]), 1n);
  return apply({ name, range: template.range.lo >= 0n ? NATURALS : INTEGERS }, [count, ...args]);
}

/** The only index, if any, at which the term can have the value. */
function indexGiving(term: Int, value: Int, index: Node): Int | undefined {
  const { varying, fixed } = parted(term, index);
  const {
    atoms: [atom, ...others],
    coefficients: [coefficient],
  } = linear(varying);
  if (!atom || others.length > 0) return undefined;
  const wanted =
    coefficient < 0n ? div(sub(fixed, value), -coefficient) : div(sub(value, fixed), coefficient);
  if (atom === index) return wanted;
  const [dividend, modulus] = intArgs(atom);
  if (atom.op !== 'mod' || !isConstant(modulus) || index.range.hi >= modulus) return undefined;
  const inner = parted(dividend, index);
  return inner.varying === index ? mod(sub(wanted, inner.fixed), modulus) : undefined;
}

/** An equation in the body that holds at one index at most, with that index. */
function pointIn(body: Term, index: Node): { equation: Node; key: Int } | undefined {
  for (const equation of subterms([body], (node) => !isBinder(node))) {
    const key =
      equation.op === 'eq'
        ? indexGiving(equation.args[0] as Int, equation.args[1] as Int, index)
        : undefined;
    if (key !== undefined) return { equation, key };
  }
  return undefined;
}

function withoutBinder(binder: Node, rewriting: Rewriting): Term {
  const count = withoutBinders(binder.args[1] as Int, rewriting);
  if (isConstant(count) && count <= MAX_WRITTEN_COUNT)
    return withoutBinders(
      mapArgs(binder, (part) => (part === binder.args[1] ? count : part)),
      rewriting,
    );
  const index = placeholder(indexRangeOf(count, rewriting.range));
  const whole = withoutBinders(instantiate(binder, index), rewriting);
  const at = (body: Term, key: Int): Term =>
    rewriting.simplify(substitute(body, new Map([[index, key]])));
  const points: { key: Int; before: Term; after: Term }[] = [];
  let body = whole;
  for (let point = pointIn(body, index); point; point = pointIn(body, index)) {
    const after = rewriting.simplify(substitute(body, new Map([[point.equation, false]])));
    points.push({ key: rewriting.simplify(point.key), before: body, after });
    body = after;
  }
  if (binder.op === 'total') {
    const corrections = points.map(({ key, before, after }) =>
      ite(isIndexBelow(key, count), sub(at(before, key) as Int, at(after, key) as Int), 0n),
    );
    const rest = folded(count, index, body) as Int;
    // Loops add up an array in other groupings than specs do, and only the parts are alike.
    const parts = isConstant(count) || !isNode(rest) ? undefined : foldOf(rest);
    return addAll([parts ? linearForm(parts) : rest, ...corrections]);
  }
  // The rest says something of the whole only if there is an index that is none of the points.
  if ((isNode(body) && occursIn(index, body)) || rewriting.range(count).lo <= points.length)
    return folded(count, index, whole);
  return and(
    body as Bool,
    ...points.map(({ key }) => implies(isIndexBelow(key, count), at(whole, key) as Bool)),
  );
}

const isFoldable = ({ op }: Node): boolean => op === 'total' || op === 'forall';

/**
 * An equal term, simplified, in which sums and quantifiers are applications that fold-facts.ts
 * describes.
 */
export function withoutBinders<T extends Term>(term: T, rewriting: Rewriting): SameSort<T> {
  if (!subterms([term], (node) => !isBinder(node)).some(isFoldable))
    return rewriting.simplify(term);
  const replaced = transformer((node) =>
    isFoldable(node) ? withoutBinder(node, rewriting) : isBinder(node) ? node : undefined,
  )<Term>(term);
  return rewriting.simplify(replaced) as SameSort<T>;
}

/**
 * A term is the sum of its monomials, each a factor that is the same at all indices times a part
 * that is not.
 */
type Monomial = readonly [fixed: Int, varying: Int];

function guarded(condition: Bool, term: Int, index: Node): Monomial[] {
  const varies = (part: Bool): boolean => isNode(part) && occursIn(index, part);
  const [own, shared] = [
    all(conjuncts(condition).filter(varies)),
    all(conjuncts(condition).filter((part) => !varies(part))),
  ];
  return monomialsOf(term, index).map(([fixed, varying]) => [
    ite(shared, fixed, 0n),
    ite(own, varying, 0n),
  ]);
}

function monomialsOf(term: Int, index: Node): Monomial[] {
  if (!isNode(term) || !occursIn(index, term)) return term === 0n ? [] : [[term, 1n]];
  const operands = intArgs(term);
  if (term.op === 'sum') {
    const scaled = operands.flatMap((atom, i) =>
      monomialsOf(atom, index).map(([fixed, varying]): Monomial => [
        mul(term.numbers[i], fixed),
        varying,
      ]),
    );
    return [...scaled, ...monomialsOf(linear(term).constant, index)];
  }
  if (term.op === 'ite')
    return [
      ...guarded(term.args[0] as Bool, operands[1], index),
      ...guarded(not(term.args[0] as Bool), operands[2], index),
    ];
  const factors = term.op === 'product' ? operands.map((factor) => monomialsOf(factor, index)) : [];
  if (
    factors.length > 0 &&
    factors.reduce((count, { length }) => count * length, 1) <= MAX_MONOMIALS
  ) {
    return factors.reduce((left, right) =>
      left.flatMap(([a, b]) => right.map(([c, d]): Monomial => [mul(a, c), mul(b, d)])),
    );
  }
  const inner = foldOf(term);
  const spread = inner?.isSum ? linearForm(inner) : term;
  return isNode(spread) && subterms([spread]).includes(term)
    ? [[1n, term]]
    : monomialsOf(spread, index);
}

/**
 * The sum as a combination of sums that cannot be taken apart: sum(a + t * b) is sum(a) + t *
 * sum(b).
 */
export function linearForm(sum: Fold): Int {
  const index = placeholder(indexRangeOf(sum.count, ownRange));
  const factors = new Map<Int, Int>();
  const monomials = monomialsOf(sum.at(index) as Int, index);
  // A single monomial without a factor is the sum itself, even where its template would come out in
  // another form.
  if (monomials.length === 1 && monomials[0][0] === 1n && monomials[0][1] === sum.at(index))
    return sum.value;
  for (const [fixed, varying] of monomials)
    factors.set(varying, add(factors.get(varying) ?? 0n, fixed));
  return addAll(
    [...factors].map(([varying, fixed]) => mul(fixed, folded(sum.count, index, varying) as Int)),
  );
}

/**
 * An equal condition in which like terms have cancelled: products are multiplied out, and a sum
 * that occurs with different arguments is taken apart.
 */
export function multipliedOut(condition: Bool): Bool {
  const sums = subterms([condition], ({ op }) => op !== 'apply').filter(
    (node) => foldOf(node)?.isSum,
  );
  const recurs = (sum: Node): boolean =>
    sums.some((other) => other !== sum && other.symbol.name === sum.symbol.name);
  return transformer((node, image) => {
    if (node.op === 'product') return expand(mulAll(intArgs(node).map(image) as Int[]));
    if (sums.includes(node) && recurs(node)) return expand(linearForm(foldOf(node)!));
    return node.op === 'apply' || isBinder(node) ? node : undefined;
  })(condition);
}
