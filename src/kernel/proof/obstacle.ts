// Why a goal that has a model is open, when no replay of the model breaks the claim.
import {
  type Bool,
  isNode,
  type Model,
  type Node,
  print,
  subterms,
  type Term,
  unknownsOf,
} from '../term/index.ts';
import type { Obligation } from './claim.ts';

const MAX_VALUES = 8;

const isOfLoop = ({ symbol }: Node): boolean => symbol.name.startsWith('#loop');

/** A model may give such a function any value, so it says nothing against a lemma about it. */
export const usesDefinedFunction = (terms: readonly Term[]): boolean =>
  subterms(terms).some(({ symbol }) => symbol.label !== undefined);

export function obstacleTo(
  { whenFalse }: Obligation,
  goal: Bool,
  given: readonly Bool[],
  model: Model,
  textOf: (term: Term) => string,
): string {
  const terms = [goal, ...given];
  const unknowns = [...new Set(terms.flatMap(unknownsOf))].filter(({ op }) => op !== 'flag');
  // A goal that is plainly false is given the whole path, of which only the loop's values tell.
  const values = (isNode(goal) ? unknowns : unknowns.filter(isOfLoop))
    .filter((unknown) => !textOf(unknown).startsWith('#'))
    .slice(0, MAX_VALUES)
    .map((unknown) => `${textOf(unknown)} = ${print(model.int(unknown))}`);
  const example = values.length > 0 ? `, as with ${values.join(', ')}` : '';
  if (usesDefinedFunction(terms)) return 'it needs a fact about a function of the lemma files';
  if (whenFalse) return whenFalse + example;
  if (unknowns.some(isOfLoop))
    return `the loop's invariant is too weak, for it allows the goal to fail after the loop${example}`;
  return `it fails on values that no replay could confirm${example}`;
}
