// What a rule requires where one of its calls meets unknown code, and what it knows afterwards.
import { assumeStanding, insistOn, standingConditions } from './conditions.ts';
import { requireAllKept } from './destruction.ts';
import { assumeInvariants, requireAssumed } from './hypotheses.ts';
import { holdsFromAnyState } from './plan.ts';
import type { Reentry } from './semantics.ts';
import type { Setting } from './state.ts';

/** `hasKeptAll` says that the run has broken none of the conditions of its invariants so far. */
export function reentryInRule(
  setting: Setting & { readonly onReentry?: () => void },
  hasKeptAll: boolean,
): Reentry {
  return {
    leave: (state, path) => {
      const occasion = 'where unknown code is called';
      insistOn(standingConditions(state, setting, path), occasion, setting, path);
      // Each call keeps a relation. Nothing else shows that it holds before the first.
      const relations = setting.assumed.filter(
        (used) => used.holds.length === 0 || holdsFromAnyState(used),
      );
      requireAssumed(occasion, state, state, { ...setting, assumed: relations }, path);
    },
    resume: (before, after, path) => {
      setting.onReentry?.();
      if (hasKeptAll) assumeStanding(after, setting, path);
      assumeInvariants('during calls', after, setting, path, before);
      requireAllKept(after, setting, path);
      return after;
    },
  };
}
