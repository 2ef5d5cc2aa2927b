// A question to a solver, and all that a solver is told of it.
import {
  type Bool,
  isBinder,
  Model,
  type Node,
  type Ranges,
  subterms,
  unknownsOf,
} from '../../term/index.ts';
import type { Budget } from '../budget.ts';
import {
  hashAxioms,
  neighbourAxioms,
  operatorAxioms,
  sameDataAxioms,
  spliceAxioms,
} from './axioms.ts';
import { encodeAsBitVectors } from './bit-vectors.ts';
import { encodeAsIntegers } from './integers.ts';
import { encodeLinearised } from './linearised.ts';
import type { Z3Attempt } from './plan.ts';
import { Instantiator } from './quantifiers.ts';
import { type Encoding, visibleNodes } from './script.ts';
import { isWordBound, slices } from './slice.ts';

/** Further true statements about the nodes of a problem, such as instances of lemmas. */
export type Theory = (nodes: readonly Node[]) => readonly Bool[];

/**
 * Whether `goal` can hold together with `conditions`. Every question to a solver has this form. To
 * learn whether a branch can be taken, the goal is the branch's condition; to prove `x <= y` on a
 * path, the goal is `x > y`, and the answer must be `unsat`.
 */
export interface Problem {
  readonly conditions: readonly Bool[];
  readonly goal: Bool;
  /** Ranges and rewriting that are valid wherever the conditions hold. */
  readonly ranges: Ranges;
  readonly simplify: (condition: Bool) => Bool;
  /** A consequence of a condition that uses the same names as the goal does. */
  readonly restate?: (condition: Bool) => Bool;
  /** Where the search for a model starts. */
  readonly hint?: Model;
  readonly theories?: readonly Theory[];
  readonly budget: Budget;
}

/**
 * A `sat` model has been checked by evaluation. A `candidate` satisfied Z3's view of the problem
 * but could not be checked, or failed.
 */
export type Answer =
  | { readonly kind: 'unsat' }
  | { readonly kind: 'sat'; readonly model: Model }
  | { readonly kind: 'unknown'; readonly reason: string; readonly candidate?: Model };

const INSTANTIATION_ROUNDS = 3;
const MAX_AXIOMS = 4000;

/** The conditions with what is known about their opaque parts. */
export function described(
  conditions: readonly Bool[],
  { ranges, simplify, theories = [] }: Problem,
  { asBitVectors, slice }: Partial<Z3Attempt>,
): Bool[] {
  const instantiator = new Instantiator(
    ranges,
    new Set(conditions.flatMap(unknownsOf)),
    slice === 'latest' ? conditions.slice(-2, -1) : undefined,
  );
  const all = new Set(conditions);
  const seen = new Set<Node>();
  // A binder under another comes into view only once the outer one has an instance.
  const isNested = visibleNodes([...all]).some(
    (node) => isBinder(node) && subterms([node.args[2]]).some(isBinder),
  );
  const rounds = INSTANTIATION_ROUNDS + (isNested ? 2 : 0);
  for (
    let round = 0, size = -1;
    round < rounds && size < all.size && all.size < MAX_AXIOMS;
    round++
  ) {
    size = all.size;
    const visible = visibleNodes([...all]);
    const fresh = visible.filter((node) => !seen.has(node));
    fresh.forEach((node) => seen.add(node));
    for (const axiom of [
      ...instantiator.newAxioms(visible),
      ...theories.flatMap((theory) => theory(visible)),
    ])
      all.add(simplify(axiom));
    // A binder that the other conditions settle is rewritten out of its own axioms, which would
    // leave it free.
    for (const binder of fresh.filter(({ op }) => op === 'forall'))
      if (simplify(binder) === true) all.add(binder);
    if (!asBitVectors)
      for (const axiom of fresh.flatMap((node) => operatorAxioms(node, ranges))) all.add(axiom);
    all.delete(true);
  }
  if (asBitVectors) return [...all];
  const nodes = visibleNodes([...all]);
  const ofHashes = [...sameDataAxioms(nodes), ...hashAxioms(nodes, instantiator.witness)];
  const allNodes = visibleNodes([...nodes, ...ofHashes]);
  const definitions = allNodes
    .filter((node) => node.symbol.definition && !seen.has(node))
    .flatMap((node) => operatorAxioms(node));
  return [
    ...all,
    ...neighbourAxioms(nodes),
    ...ofHashes,
    ...definitions,
    ...spliceAxioms(allNodes),
  ].filter((condition) => condition !== true);
}

/**
 * The part of a problem that an attempt gives to Z3. It has a solution whenever the problem has
 * one.
 */
export function encode(
  problem: Problem,
  how: Z3Attempt,
  chosen = chosenFor(problem, how),
): Encoding & { nodes: Node[] } {
  const stated = described([...chosen, problem.goal], problem, how);
  const nodes = visibleNodes(stated);
  if (how.asBitVectors) return { ...encodeAsBitVectors(stated, problem.ranges), nodes };
  return {
    ...(how.reach
      ? encodeLinearised(stated, problem.ranges, how, how.reach)
      : encodeAsIntegers(stated, problem.ranges, how)),
    nodes,
  };
}

export function chosenFor({ conditions: stated, goal, restate }: Problem, how: Z3Attempt): Bool[] {
  // Monomials are told apart by name, so that of equal factors with different names would be
  // unrelated.
  const conditions =
    how.reach && restate ? stated.map(restate).filter((condition) => condition !== true) : stated;
  return slices[how.slice](
    how.unbounded ? conditions.filter((condition) => !isWordBound(condition)) : conditions,
    goal,
  );
}
