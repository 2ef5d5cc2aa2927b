import { getOrCompute } from '../../base/maps.ts';
import {
  addRanges,
  bitAndRange,
  bitOrRange,
  bitXorRange,
  exactly,
  hull,
  INTEGERS,
  isWithin,
  multiplyRanges,
  NATURALS,
  POW256,
  powerRange,
  quotientRange,
  type Range,
  remainderRange,
  scaleRange,
  truncatedQuotientRange,
  WORDS,
} from './range.ts';

/**
 * Constants are JavaScript's own values and all else is interned, so `===` is equality of terms.
 */
export type Int = bigint | Node;
export type Bool = boolean | Node;
export type Term = Int | Bool;

export type Operator =
  | 'variable'
  | 'apply'
  | 'sum'
  | 'product'
  | 'div'
  | 'mod'
  | 'quot'
  | 'pow'
  | 'powWord'
  | 'bitAnd'
  | 'bitOr'
  | 'bitXor'
  | 'ite'
  | 'keccak'
  | 'flag'
  | 'le'
  | 'eq'
  | 'not'
  | 'and'
  | 'forall'
  | 'total'
  | 'keccakOf';

/**
 * What a variable or an applied function stands for. Its range is an assumption that holds wherever
 * it occurs.
 */
export interface Symbol {
  readonly name: string;
  /** How it is printed, where the name is only there to tell it from others. */
  readonly label?: string;
  readonly range: Range;
  /** The function's meaning on constants. Without it the function is arbitrary, like a storage. */
  readonly compute?: (args: readonly bigint[]) => bigint;
  /** The function by cases of its last argument. It stands for the function where that is a constant. */
  readonly definition?: (args: readonly Int[]) => Int;
  /** Set if `compute` takes one argument, and never falls as that grows. */
  readonly isMonotone?: boolean;
  /** What solvers are told about a value of the function. It must be true of `compute`. */
  readonly laws?: (args: readonly Int[], value: Node) => Bool[];
  /**
   * Other arguments worth trying when a value in the range is wanted. `seed` tells applications
   * apart.
   */
  readonly steer?: (args: readonly bigint[], wanted: Range, seed: number) => readonly bigint[];
}

/** The distance that hashes are assumed to keep from each other and from the ends of a word. */
export const HASH_GAP = 1n << 64n;
const HASHES: Range = { lo: HASH_GAP, hi: POW256 - HASH_GAP };
const NO_SYMBOL: Symbol = { name: '', range: INTEGERS };
const NO_NUMBERS: readonly bigint[] = [];
const BOOLEAN_OPERATORS: ReadonlySet<Operator> = new Set([
  'flag',
  'le',
  'eq',
  'not',
  'and',
  'forall',
]);

let nodeCount = 0;

/**
 * A term that is no constant: an operator over terms. Nodes are made only by constructors such as
 * `add` and `le`, which keep one normal form and return the same object for the same term. So
 * `add(x, add(1n, x))` and `add(mul(2n, x), 1n)` are `===`. Integers have no width, and the EVM's
 * wrap is written out as `mod 2^256`. Each node knows a `range` that holds for all values of its
 * variables.
 */
export class Node {
  readonly id = nodeCount++;
  readonly range: Range;
  /** The number of nodes in the term written out as a tree, which may be astronomical. */
  readonly size: number;
  readonly depth: number;

  constructor(
    readonly op: Operator,
    readonly args: readonly Term[],
    /**
     * A sum's coefficient for each argument and then its constant; the byte length for `keccak`.
     */
    readonly numbers: readonly bigint[],
    readonly symbol: Symbol,
    /**
     * Depends on structure alone, so that the order of operands does not depend on what was built
     * before.
     */
    readonly hash: number,
    readonly collision: Node | undefined,
  ) {
    this.range = rangeFromParts(this, ownRange);
    this.size = args.reduce<number>((size, arg) => size + (isNode(arg) ? arg.size : 0), 1);
    this.depth =
      1 +
      args.reduce<number>(
        (depth, arg) => (isNode(arg) && arg.depth > depth ? arg.depth : depth),
        0,
      );
  }
}

export const isNode = (term: Term): term is Node => typeof term === 'object';
export const isConstant = (term: Term): term is bigint => typeof term === 'bigint';
export const isBool = (term: Term): boolean =>
  isNode(term) ? BOOLEAN_OPERATORS.has(term.op) : typeof term === 'boolean';
export const hasOp = <T extends Operator>(term: Term, op: T): term is Node & { op: T } =>
  isNode(term) && term.op === op;
export const intArgs = (node: Node): readonly Int[] => node.args as readonly Int[];
export const compareNodes = (a: Node, b: Node): number => a.hash - b.hash || a.id - b.id;

/** Where constructors learn ranges: from the term alone, or from the facts of a path. */
export type Ranges = (term: Int) => Range;
export const ownRange: Ranges = (term) => (isConstant(term) ? exactly(term) : term.range);

export function rangeFromParts(node: Node, ranges: Ranges): Range {
  const args = intArgs(node);
  switch (node.op) {
    case 'sum':
      return args.reduce(
        (range, arg, i) => addRanges(range, scaleRange(ranges(arg), node.numbers[i])),
        exactly(node.numbers[args.length]),
      );
    case 'product':
      return productRange(args, ranges);
    case 'div':
      return quotientRange(ranges(args[0]), ranges(args[1]));
    case 'mod':
      return remainderRange(ranges(args[0]), ranges(args[1]));
    case 'quot':
      return truncatedQuotientRange(ranges(args[0]), ranges(args[1]));
    case 'pow':
      return powerRange(ranges(args[0]), ranges(args[1]));
    case 'powWord': {
      const unwrapped = powerRange(ranges(args[0]), ranges(args[1]));
      return isWithin(unwrapped, WORDS) ? unwrapped : WORDS;
    }
    case 'bitAnd':
      return bitAndRange(ranges(args[0]), ranges(args[1]));
    case 'bitOr':
      return bitOrRange(ranges(args[0]), ranges(args[1]));
    case 'bitXor':
      return bitXorRange(ranges(args[0]), ranges(args[1]));
    case 'ite':
      return hull(ranges(args[1]), ranges(args[2]));
    case 'keccak':
    case 'keccakOf':
      return HASHES;
    case 'total':
      return multiplyRanges(
        hull(ranges(args[1]), exactly(0n)),
        hull(ownRange(args[2]), exactly(0n)),
      );
    default:
      return node.symbol.isMonotone ? imageOf(ranges(args[0]), node.symbol) : node.symbol.range;
  }
}

function imageOf({ lo, hi }: Range, { compute, range }: Symbol): Range {
  return {
    lo: typeof lo === 'bigint' ? compute!([lo]) : range.lo,
    hi: typeof hi === 'bigint' ? compute!([hi]) : range.hi,
  };
}

function productRange(factors: readonly Int[], ranges: Ranges): Range {
  let range = exactly(1n);
  for (let i = 0; i < factors.length; i++) {
    let factor = ranges(factors[i]);
    if (factors[i + 1] === factors[i]) {
      const square = multiplyRanges(factor, factor);
      factor = square.lo < 0n ? { lo: NATURALS.lo, hi: square.hi } : square;
      i++;
    }
    range = multiplyRanges(range, factor);
  }
  return range;
}

function mix(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ value, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function hashText(hash: number, text: string): number {
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return hash;
}

function hashTerm(term: Term): number {
  if (isNode(term)) return term.hash;
  return isConstant(term) ? Number(term % 1_000_000_007n) : Number(term);
}

function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
}

function sameSymbol(a: Symbol, b: Symbol): boolean {
  return (
    a === b ||
    (a.name === b.name &&
      a.range.lo === b.range.lo &&
      a.range.hi === b.range.hi &&
      a.compute === b.compute)
  );
}

const identities = new WeakMap<Symbol, string>();

/**
 * What tells one function from another. Two of one name and different ranges are apart, since each
 * would narrow the other if they were one.
 */
export const identityOfSymbol = (symbol: Symbol): string =>
  getOrCompute(identities, symbol, () => `${symbol.name} ${symbol.range.lo} ${symbol.range.hi}`);

export const isSameFunction = (a: Node, b: Node): boolean =>
  identityOfSymbol(a.symbol) === identityOfSymbol(b.symbol);

const interned = new Map<number, Node>();

/**
 * The one node with these parts. Only the constructors of this folder call it, with parts in normal
 * form.
 */
export function intern(
  op: Operator,
  args: readonly Term[],
  numbers = NO_NUMBERS,
  symbol = NO_SYMBOL,
): Node {
  let hash = hashText(hashText(1, op), symbol.name);
  for (const arg of args) hash = mix(hash, hashTerm(arg));
  for (const number of numbers) hash = mix(hash, hashTerm(number));
  hash &= 0x3fffffff;
  const first = interned.get(hash);
  for (let node = first; node; node = node.collision) {
    if (
      node.op === op &&
      sameItems(node.args, args) &&
      sameItems(node.numbers, numbers) &&
      sameSymbol(node.symbol, symbol)
    )
      return node;
  }
  const node = new Node(op, args, numbers, symbol, hash, first);
  interned.set(hash, node);
  return node;
}

export const variable = (name: string, range: Range = INTEGERS): Node =>
  intern('variable', [], NO_NUMBERS, { name, range });

const named = new Map<number, Node[]>();

/** Tells the node from all others and, unlike its `id`, is the same in each run. */
export function uniqueName(node: Node): string {
  const twins = getOrCompute(named, node.hash, (): Node[] => []);
  if (!twins.includes(node)) twins.push(node);
  return `${node.hash}.${twins.indexOf(node)}`;
}

/** A Boolean variable. */
export const flag = (name: string): Node =>
  intern('flag', [], NO_NUMBERS, { name, range: { lo: 0n, hi: 1n } });

export function apply(symbol: Symbol, args: readonly Int[]): Int {
  if (symbol.compute && args.every(isConstant)) return symbol.compute(args);
  if (symbol.definition && isConstant(args.at(-1)!)) return symbol.definition(args);
  return intern('apply', args, NO_NUMBERS, symbol);
}

/** Whether a model chooses the node's value freely. */
export function isUnknown(node: Node): boolean {
  return (
    node.op === 'variable' || node.op === 'flag' || (node.op === 'apply' && !node.symbol.compute)
  );
}

/** A computation that would take more time or memory than kact allows. */
export class LimitError extends Error {}
