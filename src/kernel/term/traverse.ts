import { forall, instantiate, keccakOf, total } from './binder.ts';
import { bitAnd, bitOr, bitXor } from './bitwise.ts';
import { div, joinFields, mod, quot } from './division.ts';
import { keccak } from './hash.ts';
import { all, eq, ite, le, not } from './logic.ts';
import { mulAll, weightedSum } from './polynomial.ts';
import { pow, powWord } from './power.ts';
import {
  apply,
  type Bool,
  type Int,
  isNode,
  isUnknown,
  type Node,
  type Operator,
  ownRange,
  type Ranges,
  type Term,
} from './term.ts';

export const isBinder = (node: Node): boolean => node.op === 'forall' || node.op === 'total' || node.op === 'keccakOf';

const NEEDS_NO_RANGES: ReadonlySet<Operator> = new Set(['apply', 'sum', 'product', 'keccak', 'not', 'and']);

/** The node's operator over the images of its operands, in normal form. A branch that is not taken is not visited. */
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

/** A memoised map over terms. `replace` gives a node's image, or nothing to have its operands mapped. */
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
export type SameSort<T extends Term> = [T] extends [Node] ? Term : [T] extends [Int] ? Int : [T] extends [Bool] ? Bool : Term;

/** Each replacement must lie in the range of the variable that it replaces. */
export function substitute<T extends Term>(term: T, replacements: ReadonlyMap<Node, Term>): T {
  return transformer((node) => replacements.get(node))(term) as Term as T;
}

/** Every distinct node in the terms, operands before their parents. `enter` says whose operands to visit. */
export function subterms(terms: readonly Term[], enter: (node: Node) => boolean = () => true): Node[] {
  const seen = new Set<Node>();
  const order: Node[] = [];
  const open: { node?: Node; operands: readonly Term[]; next: number }[] = [{ operands: terms, next: 0 }];
  for (let top = open.at(-1); top; top = open.at(-1)) {
    if (top.next === top.operands.length) {
      open.pop();
      if (top.node) order.push(top.node);
      continue;
    }
    const term = top.operands[top.next++];
    if (!isNode(term) || seen.has(term)) continue;
    seen.add(term);
    open.push({ node: term, operands: enter(term) ? term.args : [], next: 0 });
  }
  return order;
}

/** How deep a walk over a term may recurse. */
export const SAFE_DEPTH = 200;

/** Fills the memo of a recursive walk from the leaves up. An unrolled loop builds terms deeper than the call stack. */
export function visitDeepParts(node: Node, memo: { has(node: Node): boolean }, visit: (node: Node) => unknown): void {
  const isDeep = (part: Node): boolean => part.depth > SAFE_DEPTH && !isBinder(part) && !memo.has(part);
  if (isDeep(node)) for (const part of subterms(node.args, isDeep).filter(isDeep)) visit(part);
}

export function occursIn(part: Node, term: Term): boolean {
  return subterms([term], (node) => node.size > part.size).includes(part);
}

const unknownsMemo = new WeakMap<Node, readonly Node[]>();

/** The variables and arbitrary function values in a term. */
export function unknownsOf(term: Term): readonly Node[] {
  if (!isNode(term)) return [];
  let unknowns = unknownsMemo.get(term);
  if (!unknowns) unknownsMemo.set(term, (unknowns = subterms([term]).filter(isUnknown)));
  return unknowns;
}
