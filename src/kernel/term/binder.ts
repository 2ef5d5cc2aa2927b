import { bitField } from './division.ts';
import { keccak, wordSize } from './hash.ts';
import { all, le, max, not, or } from './logic.ts';
import { addAll, mul } from './polynomial.ts';
import { addRanges, exactly, greatest, type Range } from './range.ts';
import { type Bool, type Int, intern, isConstant, isNode, LimitError, type Node, ownRange, type Term, variable } from './term.ts';
import { isBinder, occursIn, substitute, subterms, unknownsOf } from './traverse.ts';

/** A binder over at most this many values is written out. */
const MAX_WRITTEN_COUNT = 64n;
const MAX_HASHED_SIZE = 1n << 24n;

let placeholders = 0;

const indexRange = (count: Int): Range => ({ lo: 0n, hi: greatest(addRanges(ownRange(count), exactly(-1n)).hi, 0n) });

/** Whether the node is a binder's own variable, or stands for one while a body is built. */
export const isBoundVariable = (node: Node): boolean => node.op === 'variable' && node.symbol.name.startsWith('@');

/** A variable that no model gives a value: it stands for every index while a binder's body, or a pattern, is built. */
export const placeholder = (range?: Range): Node => variable(`@_${placeholders++}`, range);

export const hasPlaceholder = (term: Term): boolean => unknownsOf(term).some(({ symbol }) => symbol.name.startsWith('@_'));

/**
 * Builds `[variable, count, body]`. The variable is named by how many binders lie below it, so that equal binders are
 * the same node and no substitution captures it.
 */
function bind<T extends Term>(count: Int, bodyAt: (index: Int) => T): [Node, Int, T] {
  const index = placeholder(indexRange(count));
  const isPast = le(count, index);
  // The body may take it for granted that the index is below the count.
  const known = new Map<Node, Term>(isNode(isPast) ? [isPast.op === 'not' ? [not(isPast) as Node, true] : [isPast, false]] : []);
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

/** A binder's body at an index. It means nothing unless the index is at least 0 and below the count. */
export function instantiate(binder: Node, index: Int): Term {
  return substitute(binder.args[2], new Map([[binder.args[0] as Node, index]]));
}

/** The condition holds at each index from 0 to `count - 1`. */
export function forall(count: Int, conditionAt: (index: Int) => Bool): Bool {
  if (isConstant(count) && count <= MAX_WRITTEN_COUNT) return all(writtenOut(count, conditionAt));
  const [bound, , body] = bind(count, conditionAt);
  return isNode(body) && occursIn(bound, body) ? intern('forall', [bound, count, body]) : or(le(count, 0n), body);
}

export const exists = (count: Int, conditionAt: (index: Int) => Bool): Bool =>
  not(forall(count, (index) => not(conditionAt(index))));

/** The sum of a term over the indices from 0 to `count - 1`. */
export function total(count: Int, termAt: (index: Int) => Int): Int {
  if (isConstant(count) && count <= MAX_WRITTEN_COUNT) return addAll(writtenOut(count, termAt));
  const [bound, , body] = bind(count, termAt);
  return isNode(body) && occursIn(bound, body) ? intern('total', [bound, count, body]) : mul(max(count, 0n), body);
}

/** The hash of the first `size` bytes of a sequence of words. */
export function keccakOf(size: Int, wordAt: (index: Int) => Int): Int {
  if (!isConstant(size)) return intern('keccakOf', bind(size, wordAt));
  if (size > MAX_HASHED_SIZE) throw new LimitError(`hashed data is longer than ${MAX_HASHED_SIZE} bytes`);
  const bytes = Number(greatest(size, 0n));
  const bitsAt = (index: bigint): number => 8 * wordSize(bytes, Number(index));
  return keccak(
    bytes,
    writtenOut((size + 31n) / 32n, (index) => bitField(wordAt(index), 256 - bitsAt(index), bitsAt(index))),
  );
}
