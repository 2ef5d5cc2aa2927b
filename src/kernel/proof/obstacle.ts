// Why a goal is open, and what to do about it.
import { isNonlinear } from '../logic/smt/index.ts';
import {
  type Bool,
  type Int,
  isNode,
  type Model,
  type Node,
  print,
  subterms,
  type Term,
  unknownsOf,
} from '../term/index.ts';
import type { Obligation } from './claim.ts';
import { dependsOnGas } from './starvation.ts';

const MAX_VALUES = 8;

const isOfLoop = ({ symbol }: Node): boolean => symbol.name.startsWith('#loop');

/** A model may give such a function any value, so it says nothing against a lemma about it. */
export const usesDefinedFunction = (terms: readonly Term[]): boolean =>
  subterms(terms).some(({ symbol }) => symbol.label !== undefined);

export interface Obstacle {
  readonly why: string;
  readonly advice?: string;
}

const MEND_THE_LOOP = 'Correct the `loop` section, or add a line to it that rules this case out.';

/** For a goal that has a model, when no replay of the model breaks the claim. */
export function obstacleTo(
  { whenFalse, values }: Obligation,
  goal: Bool,
  given: readonly Bool[],
  model: Model,
  hasCallees: boolean,
  textOf: (term: Term) => string,
): Obstacle {
  const terms = [goal, ...given];
  const unknowns = [...new Set(terms.flatMap(unknownsOf))].filter(({ op }) => op !== 'flag');
  // A goal that is plainly false is given the whole path, of which only the loop's values tell.
  const telling = (isNode(goal) ? unknowns : unknowns.filter(isOfLoop))
    .map((unknown): [string, Int] => [textOf(unknown), unknown])
    .filter(([name]) => !name.startsWith('#'));
  const shown = [...new Map([...(values?.() ?? []), ...telling])]
    .slice(0, MAX_VALUES)
    .map(([name, value]) => `${name} = ${print(model.int(value))}`);
  const example = shown.length > 0 ? `, as with ${shown.join(', ')}` : '';
  if (usesDefinedFunction(terms))
    return { why: 'it needs a fact about a function of the lemma files' };
  if (whenFalse) return { why: whenFalse + example, advice: MEND_THE_LOOP };
  if (unknowns.some(isOfLoop))
    return {
      why: `the loop's invariant is too weak, for it allows the goal to fail after the loop${example}`,
      advice: MEND_THE_LOOP,
    };
  if (dependsOnGas(terms))
    return {
      why: `it fails for some amount of gas, and no call with that amount was found${example}`,
      advice: 'Add a condition on the gas, or state nothing that depends on it.',
    };
  if (hasCallees)
    return {
      why: `it fails for some answer of unknown code, and no contract was found that gives it${example}`,
      advice: 'Say what the callee is: declare its contract, or give it a summary.',
    };
  return {
    why: `the proof allows it to fail${example}, but the real call with those values does not`,
    advice:
      'The proof has taken some value to be arbitrary; look under `given` for a name that begins with #, and add a condition on what it stands for.',
  };
}

/** Nothing unless the terms multiply or divide unknowns. */
export const adviceOnArithmetic = (terms: readonly Term[]): string | undefined =>
  subterms(terms).some(isNonlinear)
    ? 'Products and quotients of unknowns are hard for the solver: prove the arithmetic as a lemma, or fix one of the factors.'
    : undefined;
