// The verdicts of a spec in today's Act: what it must meet by itself, and then what the code must.
import {
  budgeted,
  conjunction,
  isProved,
  type Outcome,
  type ProofSettings,
} from '../kernel/proof/index.ts';
import type { LinkedBehaviour } from '../lower/behaviour/linked.ts';
import { formulaClaim } from '../lower/formula.ts';
import { prove } from '../search/index.ts';
import type { Context } from '../spec/context.ts';
import type { Formula } from '../spec/formula.ts';
import { proveBehaviour } from './behaviour.ts';

/** They share one budget. It is the first that is refuted, or else the first that is not proved. */
export function proveAll(
  goals: readonly (Formula | LinkedBehaviour)[],
  context: Context,
  settings: ProofSettings,
): Outcome {
  const own = budgeted(settings);
  const outcomes: Outcome[] = [];
  for (const goal of goals) {
    const outcome =
      'assertions' in goal
        ? prove(formulaClaim(goal, context), own)
        : proveBehaviour(goal, [], context, own);
    if (outcome.verdict === 'refuted' || outcome.verdict === 'vacuous') return outcome;
    outcomes.push(outcome);
  }
  const stated = goals.flatMap(({ restsOn }) => restsOn);
  return {
    ...outcomes.find((outcome) => !isProved(outcome)),
    ...conjunction(outcomes, [], stated),
  };
}

/** `actions` are the outcomes of the constructors and transitions that the induction takes at their word. */
export function proveInvariants(
  { base, steps }: { readonly base: Formula; readonly steps: readonly Formula[] },
  actions: ReadonlyMap<string, Outcome>,
  context: Context,
  settings: ProofSettings,
): Outcome {
  const own = budgeted(settings);
  const established = proveAll([base], context, own);
  if (!isProved(established)) return established;
  const kept = steps.length > 0 ? proveAll(steps, context, own) : established;
  const { counterexample: step, ...rest } = kept;
  if (step)
    return {
      ...rest,
      verdict: 'unknown',
      reason: 'it is not inductive: a transition breaks it from a state that may be out of reach',
      step,
    };
  if (!isProved(kept)) return kept;
  const whole = conjunction([established, kept], [...actions.values()]);
  const [unproved] = [...actions].filter(([, outcome]) => !isProved(outcome));
  return unproved
    ? { ...whole, verdict: 'unknown', reason: `it rests on ${unproved[0]}, which is not proved` }
    : whole;
}
