import { ite } from './logic.ts';
import { gcd } from './range.ts';
import { type Bool, compareNodes, hasOp, type Int, intern, isConstant, type Node } from './term.ts';

/** A term read as `constant + coefficients[0] * atoms[0] + ...`. No atom is a sum and no coefficient is zero. */
export interface Linear {
  readonly atoms: readonly Node[];
  readonly coefficients: readonly bigint[];
  readonly constant: bigint;
}

export function linear(term: Int): Linear {
  if (isConstant(term)) return { atoms: [], coefficients: [], constant: term };
  if (term.op !== 'sum') return { atoms: [term], coefficients: [1n], constant: 0n };
  return { atoms: term.args as Node[], coefficients: term.numbers.slice(0, -1), constant: term.numbers[term.args.length] };
}

function fromLinear(atoms: readonly Node[], coefficients: readonly bigint[], constant: bigint): Int {
  if (atoms.length === 0) return constant;
  if (atoms.length === 1 && coefficients[0] === 1n && constant === 0n) return atoms[0];
  return intern('sum', atoms, [...coefficients, constant]);
}

/** `constant + weights[0] * terms[0] + ...` */
export function weightedSum(terms: readonly Int[], weights: readonly bigint[], constant = 0n): Int {
  const totals = new Map<Node, bigint>();
  const include = (atom: Node, weight: bigint): unknown => totals.set(atom, (totals.get(atom) ?? 0n) + weight);
  terms.forEach((term, i) => {
    if (isConstant(term)) constant += weights[i] * term;
    else if (term.op !== 'sum') include(term, weights[i]);
    else {
      term.args.forEach((atom, j) => include(atom as Node, weights[i] * term.numbers[j]));
      constant += weights[i] * term.numbers[term.args.length];
    }
  });
  const atoms = [...totals.keys()].filter((atom) => totals.get(atom) !== 0n).sort(compareNodes);
  return fromLinear(
    atoms,
    atoms.map((atom) => totals.get(atom)!),
    constant,
  );
}

function affine(term: Node, factor: bigint, offset: bigint): Int {
  if (factor === 0n) return offset;
  if (factor === 1n && offset === 0n) return term;
  const { atoms, coefficients, constant } = linear(term);
  return fromLinear(
    atoms,
    coefficients.map((coefficient) => coefficient * factor),
    constant * factor + offset,
  );
}

export function add(a: Int, b: Int): Int {
  if (isConstant(a)) return isConstant(b) ? a + b : affine(b, 1n, a);
  return isConstant(b) ? affine(a, 1n, b) : weightedSum([a, b], [1n, 1n]);
}

export function sub(a: Int, b: Int): Int {
  if (isConstant(a)) return isConstant(b) ? a - b : affine(b, -1n, a);
  return isConstant(b) ? affine(a, 1n, -b) : weightedSum([a, b], [1n, -1n]);
}

export const negate = (term: Int): Int => sub(0n, term);
export const addAll = (terms: readonly Int[]): Int =>
  weightedSum(
    terms,
    terms.map(() => 1n),
  );

/** A term as `scale * form + offset`, where the form has no constant or common factor and starts with a plus. */
export function primitiveForm(term: Node): { scale: bigint; form: Node; offset: bigint } {
  if (term.op !== 'sum') return { scale: 1n, form: term, offset: 0n };
  const { atoms, coefficients, constant } = linear(term);
  const scale = signedContent(coefficients);
  if (scale === 1n && constant === 0n) return { scale, form: term, offset: 0n };
  return {
    scale,
    form: fromLinear(
      atoms,
      coefficients.map((coefficient) => coefficient / scale),
      0n,
    ) as Node,
    offset: constant,
  };
}

function signedContent(numbers: readonly bigint[]): bigint {
  const content = numbers.reduce(gcd, 0n);
  return numbers[0] < 0n ? -content : content;
}

/** A term as `content * rest`, with the largest constant content. */
export function splitContent(term: Node): { content: bigint; rest: Node } {
  if (term.op !== 'sum') return { content: 1n, rest: term };
  const content = signedContent(term.numbers);
  if (content === 1n) return { content, rest: term };
  const { atoms, coefficients, constant } = linear(term);
  return {
    content,
    rest: fromLinear(
      atoms,
      coefficients.map((coefficient) => coefficient / content),
      constant / content,
    ) as Node,
  };
}

export function factorise(term: Int): { content: bigint; factors: readonly Node[] } {
  if (isConstant(term)) return { content: term, factors: [] };
  const { content, rest } = splitContent(term);
  return { content, factors: rest.op === 'product' ? (rest.args as Node[]) : [rest] };
}

/** Whether the node is 1 or 0 by a condition. */
export const isIndicator = (node: Node): boolean => node.op === 'ite' && node.args[1] === 1n && node.args[2] === 0n;

/** A count of conditions times a term is linear once each condition selects the term. */
function distributeCount(count: Node, factor: Node): Int | undefined {
  if (!(count.op === 'sum' ? (count.args as Node[]).every(isIndicator) : isIndicator(count))) return undefined;
  const { atoms, coefficients, constant } = linear(count);
  return weightedSum([...atoms.map((atom) => ite(atom.args[0] as Bool, factor, 0n)), factor], [...coefficients, constant]);
}

/** Sums stay whole as factors: multiplying them out would hide what a path knows about their sign and size. */
export function mul(a: Int, b: Int): Int {
  if (isConstant(a)) return isConstant(b) ? a * b : affine(b, a, 0n);
  if (isConstant(b)) return affine(a, b, 0n);
  const distributed = distributeCount(a, b) ?? distributeCount(b, a);
  if (distributed !== undefined) return distributed;
  const [left, right] = [factorise(a), factorise(b)];
  return affine(intern('product', [...left.factors, ...right.factors].sort(compareNodes)), left.content * right.content, 0n);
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
  if (hasOp(term, 'sum')) return weightedSum((term.args as Node[]).map(expand), term.numbers, term.numbers[term.args.length]);
  if (!hasOp(term, 'product')) return term;
  let monomials: Int[] = [1n];
  for (const factor of term.args as Node[]) {
    const { atoms, coefficients, constant } = linear(expand(factor));
    const parts = [...atoms.map((atom, i) => mul(atom, coefficients[i])), ...(constant === 0n ? [] : [constant])];
    if (monomials.length * parts.length > EXPANSION_LIMIT) return term;
    monomials = monomials.flatMap((monomial) => parts.map((part) => mul(monomial, part)));
  }
  return addAll(monomials);
}
