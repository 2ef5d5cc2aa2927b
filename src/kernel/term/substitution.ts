// Substitution and binders, which need each other: a binder is built by substituting its variable,
// and substituting builds binders anew.
import { workScope } from '../../base/work.ts';
import { bitAnd, bitOr, bitXor } from './bitwise.ts';
import { bitField, div, joinFields, mod, quot } from './division.ts';
import { keccak, wordSize } from './hash.ts';
import { addAll, weightedSum } from './linear.ts';
import { all, eq, ite, le, max, not, or } from './logic.ts';
import { mul, mulAll } from './polynomial.ts';
import { pow, powWord } from './power.ts';
import { addRanges, exactly, greatest, type Range } from './range.ts';
import {
  apply,
  type Bool,
  type Int,
  intern,
  isConstant,
  isNode,
  LimitError,
  type Node,
  type Operator,
  ownRange,
  type Ranges,
  type Term,
  variable,
} from './term.ts';
import { isBinder, occursIn, subterms, unknownsOf, visitDeepParts } from './traverse.ts';

/** A binder over at most this many values is written out. */
export const MAX_WRITTEN_COUNT = 64n;
const MAX_HASHED_SIZE = 1n << 24n;

/** How many have been made for the present result, and for all the work that results share. */
const placeholders = { own: 0, shared: 0 };

const indexRange = (count: Int): Range => ({
  lo: 0n,
  hi: greatest(addRanges(ownRange(count), exactly(-1n)).hi, 0n),
});

/** Whether the node is a binder's own variable, or stands for one while a body is built. */
export const isBoundVariable = (node: Node): boolean =>
  node.op === 'variable' && node.symbol.name.startsWith('@');

/**
 * A variable that no model gives a value: it stands for every index while a binder's body, or a
 * pattern, is built.
 */
export function placeholder(range?: Range): Node {
  const number = workScope().depth === 0 ? placeholders.own++ : `s${placeholders.shared++}`;
  return variable(`@_${number}`, range);
}

/**
 * For the start of a result. Names order the operands of a term, so without this a proof would depend
 * on those before it.
 */
export function renumberPlaceholders(): void {
  placeholders.own = 0;
}

export const hasPlaceholder = (term: Term): boolean =>
  unknownsOf(term).some(({ symbol }) => symbol.name.startsWith('@_'));

/**
 * Builds `[variable, count, body]`. The variable is named by how many binders lie below it, so that
 * equal binders are the same node and no substitution captures it.
 */
function bind<T extends Term>(count: Int, bodyAt: (index: Int) => T): [Node, Int, T] {
  const index = placeholder(indexRange(count));
  const isPast = le(count, index);
  // The body may take it for granted that the index is below the count.
  const known = new Map<Node, Term>(
    isNode(isPast) ? [isPast.op === 'not' ? [not(isPast) as Node, true] : [isPast, false]] : [],
  );
  const body = substitute(bodyAt(index), known);
  const heights = subterms([body])
    .filter(isBinder)
    .map((inner) => Number((inner.args[0] as Node).symbol.name.slice(1)));
  const bound = variable(`@${Math.max(0, ...heights) + 1}`, indexRange(count));
  return [bound, count, substitute(body, new Map([[index, bound]]))];
}

function writtenOut<T>(count: bigint, bodyAt: (index: bigint) => T): T[] {
  return Array.from({ length: Number(greatest(count, 0n)) }, (_, index) => bodyAt(BigInt(index)));
}

/**
 * A binder's body at an index. It means nothing unless the index is at least 0 and below the count.
 */
export function instantiate(binder: Node, index: Int): Term {
  return substitute(binder.args[2], new Map([[binder.args[0] as Node, index]]));
}

/** The condition holds at each index from 0 to `count - 1`. */
export function forall(count: Int, conditionAt: (index: Int) => Bool): Bool {
  if (isConstant(count) && count <= MAX_WRITTEN_COUNT) return all(writtenOut(count, conditionAt));
  const [bound, , body] = bind(count, conditionAt);
  return isNode(body) && occursIn(bound, body)
    ? intern('forall', [bound, count, body])
    : or(le(count, 0n), body);
}

export const exists = (count: Int, conditionAt: (index: Int) => Bool): Bool =>
  not(forall(count, (index) => not(conditionAt(index))));

/** The sum of a term over the indices from 0 to `count - 1`. */
export function total(count: Int, termAt: (index: Int) => Int): Int {
  if (isConstant(count) && count <= MAX_WRITTEN_COUNT) return addAll(writtenOut(count, termAt));
  const [bound, , body] = bind(count, termAt);
  return isNode(body) && occursIn(bound, body)
    ? intern('total', [bound, count, body])
    : mul(max(count, 0n), body);
}

/** The hash of the first `size` bytes of a sequence of words. */
export function keccakOf(size: Int, wordAt: (index: Int) => Int): Int {
  if (!isConstant(size)) return intern('keccakOf', bind(size, wordAt));
  if (size > MAX_HASHED_SIZE)
    throw new LimitError(`hashed data is longer than ${MAX_HASHED_SIZE} bytes`);
  const bytes = Number(greatest(size, 0n));
  const bitsAt = (index: bigint): number => 8 * wordSize(bytes, Number(index));
  return keccak(
    bytes,
    writtenOut((size + 31n) / 32n, (index) =>
      bitField(wordAt(index), 256 - bitsAt(index), bitsAt(index)),
    ),
  );
}

const NEEDS_NO_RANGES: ReadonlySet<Operator> = new Set([
  'apply',
  'sum',
  'product',
  'keccak',
  'not',
  'and',
]);

/**
 * The node's operator over the images of its operands, in normal form. A branch that is not taken
 * is not visited.
 */
export function mapArgs(node: Node, image: (term: Term) => Term, ranges: Ranges = ownRange): Term {
  // Where nothing has changed, building these again would only find the same node.
  if (NEEDS_NO_RANGES.has(node.op) && node.args.every((arg) => image(arg) === arg))
    return node.op === 'sum' ? joinFields(node, ranges) : node;
  const int = (i: number): Int => image(node.args[i]) as Int;
  const ints = (): Int[] => node.args.map(image) as Int[];
  const bodyAt = (index: Int): Term => image(instantiate(node, index));
  switch (node.op) {
    case 'variable':
    case 'flag':
      return node;
    case 'apply':
      return apply(node.symbol, ints());
    case 'sum':
      return joinFields(weightedSum(ints(), node.numbers, node.numbers[node.args.length]), ranges);
    case 'product':
      return mulAll(ints());
    case 'div':
      return div(int(0), int(1), ranges);
    case 'mod':
      return mod(int(0), int(1), ranges);
    case 'quot':
      return quot(int(0), int(1), ranges);
    case 'pow':
      return pow(int(0), int(1));
    case 'powWord':
      return powWord(int(0), int(1));
    case 'bitAnd':
      return bitAnd(int(0), int(1), ranges);
    case 'bitOr':
      return bitOr(int(0), int(1), ranges);
    case 'bitXor':
      return bitXor(int(0), int(1), ranges);
    case 'ite': {
      const condition = image(node.args[0]) as Bool;
      return isNode(condition) ? ite(condition, int(1), int(2)) : int(condition ? 1 : 2);
    }
    case 'keccak':
      return keccak(Number(node.numbers[0]), ints());
    case 'le':
      return le(int(0), int(1), ranges);
    case 'eq':
      return eq(int(0), int(1), ranges);
    case 'not':
      return not(image(node.args[0]) as Bool);
    case 'and':
      return all(node.args.map(image) as Bool[]);
    case 'forall':
      return forall(int(1), bodyAt as (index: Int) => Bool);
    case 'total':
      return total(int(1), bodyAt as (index: Int) => Int);
    case 'keccakOf':
      return keccakOf(int(1), bodyAt as (index: Int) => Int);
  }
}

/**
 * A memoised map over terms. `replace` gives a node's image, or nothing to have its operands
 * mapped.
 */
export function transformer(
  replace: (node: Node, image: (term: Term) => Term) => Term | undefined,
): <T extends Term>(term: T) => SameSort<T> {
  const images = new Map<Node, Term>();
  const image = (term: Term): Term => {
    if (!isNode(term)) return term;
    let result = images.get(term);
    if (result === undefined) {
      result = replace(term, image);
      if (result === undefined) visitDeepParts(term, images, image);
      images.set(term, (result ??= mapArgs(term, image)));
    }
    return result;
  };
  return image as <T extends Term>(term: T) => SameSort<T>;
}

/** What a term of type T may become when it is rewritten. */
export type SameSort<T extends Term> = [T] extends [Node]
  ? Term
  : [T] extends [Int]
    ? Int
    : [T] extends [Bool]
      ? Bool
      : Term;

/** Each replacement must lie in the range of the variable that it replaces. */
export function substitute<T extends Term>(term: T, replacements: ReadonlyMap<Node, Term>): T {
  return transformer((node) => replacements.get(node))(term) as Term as T;
}
