// Test harnesses draw values from a hash, and shape them by branching on its bits. What holds of such
// a draw nearly always holds of any value in its range, which is a far smaller term.
import {
  apply,
  hull,
  intersect,
  isBinder,
  isConstant,
  isNode,
  isUnknown,
  ite,
  type Node,
  ownRange,
  subterms,
  type Symbol,
  type Term,
  uniqueName,
  WORDS,
} from '../term/index.ts';
import type { StandIn } from './merge.ts';

const drawSymbols = new WeakSet<Symbol>();

/** The hashes that alone determine the term. Nothing if it depends on anything else, or on none. */
export function hashesDetermining(term: Term): Node[] | undefined {
  const parts = subterms([term], ({ op }) => op !== 'keccak');
  const isInput = (part: Node): boolean =>
    isBinder(part) || (isUnknown(part) && !drawSymbols.has(part.symbol));
  const hashes = parts.filter(({ op }) => op === 'keccak');
  return hashes.length > 0 && !parts.some(isInput) ? hashes : undefined;
}

/**
 * A word that hashes determine is some function of them, with values in the range of its two cases.
 * Constants stay, since they may be return addresses.
 */
export const hidingDraws =
  (onHidden: () => void): StandIn =>
  (condition, a, b) => {
    if (!hashesDetermining(condition) || (isConstant(a) && isConstant(b))) return undefined;
    const exact = ite(condition, a, b);
    const hashes = hashesDetermining(exact);
    if (!hashes || !isNode(exact)) return undefined;
    const range = intersect(hull(ownRange(a), ownRange(b)), WORDS);
    const draw = apply({ name: `#draw.${uniqueName(exact)}`, label: '#draw', range }, hashes);
    drawSymbols.add((draw as Node).symbol);
    onHidden();
    return draw;
  };
