// Invariants and properties as tasks.
import { locate } from '../base/span.ts';
import type { SpecContext } from '../lang/act/context.ts';
import { checkPlan } from '../lang/act/protocol/check.ts';
import { claimNamesOf } from '../lang/act/protocol/invariant-claims.ts';
import { type Plan, Protocol } from '../lang/act/protocol/plan.ts';
import { groupOf, prerequisitesOf, provePlan } from '../lang/act/protocol/verdicts.ts';
import type { Spec } from '../lang/act/syntax.ts';
import { type Behaviours, ruleFrom } from './behaviours.ts';
import type { Task } from './task.ts';

/**
 * Gives the task of an invariant or a property, the same one each time. Other specs have none here.
 */
export function protocolTasks(
  specs: () => readonly Spec[],
  context: SpecContext,
  behaviours: Behaviours,
): (spec: Spec) => Task | undefined {
  const protocol = new Protocol(specs, context);
  const tasks = new Map<Plan, Task>();
  const taskOf = (plan: Plan): Task => {
    if (!tasks.has(plan)) {
      tasks.set(plan, {
        name: plan.name,
        kind: plan.spec.kind,
        location: locate(plan.spec.span),
        claims: claimNamesOf(plan),
        needs: [
          ...prerequisitesOf(plan).map(taskOf),
          ...groupOf(plan)
            .flatMap((member) => member.behaviours)
            .map((act) => behaviours.calleeOf(act).task),
        ],
        check: () => checkPlan(plan, protocol),
        run: (settings, resultOf) =>
          provePlan(plan, protocol, settings, {
            outcomeOf: (used) => resultOf(taskOf(used)),
            ruleOf: (behaviour) => ruleFrom(behaviours.calleeOf(behaviour), resultOf),
          }),
      });
    }
    return tasks.get(plan)!;
  };
  return (spec) =>
    spec.kind === 'invariant' || spec.kind === 'property'
      ? taskOf(protocol.planOf(spec))
      : undefined;
}
