import {
  type Bool,
  compareNodes,
  eq,
  inRange,
  intersect,
  isEmpty,
  isNode,
  linear,
  type Node,
  occursIn,
  type Range,
  unknownsOf,
} from '../../term/index.ts';
import { boundsStatedBy, type Facts } from './facts.ts';
import { Simplifier } from './simplifier.ts';

/**
 * How many consequences of one assumption are followed up. Stopping early loses speed, never truth.
 */
const MAX_CONSEQUENCES = 400;

/** Moves each end of the range past values that the form is known to differ from. */
function withoutExcludedEnds(form: Node, { lo, hi }: Range, facts: Facts): Range {
  const isExcluded = (value: bigint): boolean => {
    const equation = eq(form, value);
    return isNode(equation) && equation.op === 'eq' && facts.truthOf(equation) === false;
  };
  while (typeof lo === 'bigint' && isExcluded(lo)) lo++;
  while (typeof hi === 'bigint' && isExcluded(hi)) hi--;
  return { lo, hi };
}

/**
 * For `a == b` between two atoms, the one to write in place of the other: a hash keeps its
 * structure, else the smaller stays.
 */
function orient(form: Node, value: bigint): { from: Node; to: Node } | undefined {
  const { atoms, coefficients } = linear(form);
  if (value !== 0n || atoms.length !== 2 || coefficients[0] !== 1n || coefficients[1] !== -1n)
    return undefined;
  const isHash = (atom: Node): number => Number(atom.op === 'keccak');
  const isWider = (a: Node, b: Node): number =>
    Number(a.range.hi > b.range.hi) - Number(a.range.hi < b.range.hi);
  const [to, from] = atoms.toSorted(
    (a, b) => isHash(b) - isHash(a) || a.size - b.size || isWider(a, b) || compareNodes(a, b),
  );
  return isHash(from) || occursIn(from, to) ? undefined : { from, to };
}

const isDisjunction = (literal: Node): boolean =>
  literal.op === 'not' && (literal.args[0] as Node).op === 'and';

/**
 * The simplifier under one more condition, or nothing if the condition contradicts what is known.
 */
export function assume(simplifier: Simplifier, condition: Bool): Simplifier | undefined {
  const pending = [condition];
  let { facts } = simplifier;
  // What has been learnt of since the disjunctions were last looked at.
  const news = new Set<Node>();
  const isAffected = (disjunction: Node): boolean =>
    unknownsOf(disjunction).some((unknown) => news.has(unknown));
  for (let taken = 0; taken < MAX_CONSEQUENCES; taken++) {
    if (taken === pending.length) {
      pending.push(...facts.recentDisjunctions.filter(isAffected));
      news.clear();
    }
    if (taken === pending.length) break;
    const next = simplifier.simplify(pending[taken]);
    if (next === false) return undefined;
    if (next === true) continue;
    if (next.op === 'and') {
      // Small facts first: they often settle parts of the large ones.
      pending.push(...(next.args as Node[]).toSorted((a, b) => a.size - b.size));
      continue;
    }
    const earlier = facts;
    const restate = (mentions: (literal: Node) => boolean): unknown =>
      pending.push(...[...earlier.known()].filter(mentions).sort(compareNodes));
    facts = facts.withLiteral(next);
    for (const unknown of unknownsOf(next)) news.add(unknown);
    const stated = boundsStatedBy(next);
    if (stated) {
      const { form } = stated;
      const before = simplifier.range(form);
      const range = withoutExcludedEnds(form, intersect(before, stated.range), facts);
      if (isEmpty(range)) return undefined;
      if (range.lo !== before.lo || range.hi !== before.hi) facts = facts.withBounds(form, range);
      const isPinned = range.lo === range.hi;
      const replacement = isPinned ? orient(form, range.lo as bigint) : undefined;
      if (replacement) {
        facts = facts.withReplacement(replacement.from, replacement.to);
        pending.push(inRange(replacement.to, simplifier.range(replacement.from)));
      }
      if (replacement || (isPinned && form.op !== 'sum'))
        restate((literal) => occursIn(replacement?.from ?? form, literal));
    }
    if (isDisjunction(next)) facts = facts.withDisjunction(next);
    simplifier = new Simplifier(simplifier.settings, facts);
  }
  return simplifier;
}
