import { isNode, isUnknown, type Node, type Term } from './term.ts';

export const isBinder = (node: Node): boolean =>
  node.op === 'forall' || node.op === 'total' || node.op === 'keccakOf';

/**
 * Every distinct node in the terms, operands before their parents. `enter` says whose operands to
 * visit.
 */
export function subterms(
  terms: readonly Term[],
  enter: (node: Node) => boolean = () => true,
): Node[] {
  const seen = new Set<Node>();
  const order: Node[] = [];
  const open: { node?: Node; operands: readonly Term[]; next: number }[] = [
    { operands: terms, next: 0 },
  ];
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

/**
 * Fills the memo of a recursive walk from the leaves up. An unrolled loop builds terms deeper than
 * the call stack.
 */
export function visitDeepParts(
  node: Node,
  memo: { has(node: Node): boolean },
  visit: (node: Node) => unknown,
): void {
  const isDeep = (part: Node): boolean =>
    part.depth > SAFE_DEPTH && !isBinder(part) && !memo.has(part);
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
