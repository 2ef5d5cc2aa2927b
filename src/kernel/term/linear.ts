import { gcd } from './range.ts';
import { compareNodes, type Int, intern, isConstant, type Node } from './term.ts';

/**
 * A term read as `constant + coefficients[0] * atoms[0] + ...`. No atom is a sum and no coefficient
 * is zero. So `2 * (x + 3) - x * y` has the atoms `x` and `x * y`, the coefficients 2 and -1, and
 * the constant 6.
 */
export interface Linear {
  readonly atoms: readonly Node[];
  readonly coefficients: readonly bigint[];
  readonly constant: bigint;
}

export function linear(term: Int): Linear {
  if (isConstant(term)) return { atoms: [], coefficients: [], constant: term };
  if (term.op !== 'sum') return { atoms: [term], coefficients: [1n], constant: 0n };
  return {
    atoms: term.args as Node[],
    coefficients: term.numbers.slice(0, -1),
    constant: term.numbers[term.args.length],
  };
}

function fromLinear(
  atoms: readonly Node[],
  coefficients: readonly bigint[],
  constant: bigint,
): Int {
  if (atoms.length === 0) return constant;
  if (atoms.length === 1 && coefficients[0] === 1n && constant === 0n) return atoms[0];
  return intern('sum', atoms, [...coefficients, constant]);
}

/** `constant + weights[0] * terms[0] + ...` */
export function weightedSum(terms: readonly Int[], weights: readonly bigint[], constant = 0n): Int {
  const totals = new Map<Node, bigint>();
  const include = (atom: Node, weight: bigint): unknown =>
    totals.set(atom, (totals.get(atom) ?? 0n) + weight);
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

/** `factor * term + offset` */
export function affine(term: Node, factor: bigint, offset: bigint): Int {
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

export const times = (factor: bigint, term: Int): Int =>
  isConstant(term) ? factor * term : affine(term, factor, 0n);
export const negate = (term: Int): Int => sub(0n, term);
export const addAll = (terms: readonly Int[]): Int =>
  weightedSum(
    terms,
    terms.map(() => 1n),
  );

/**
 * A term as `scale * form + offset`, where the form has no constant or common factor and starts
 * with a plus.
 */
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

/** Whether the node is 1 or 0 by a condition. */
export const isIndicator = (node: Node): boolean =>
  node.op === 'ite' && node.args[1] === 1n && node.args[2] === 0n;
