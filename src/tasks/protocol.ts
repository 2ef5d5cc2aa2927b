// Invariants, properties and equivalences as tasks.
import { locate } from '../base/span.ts';
import { nameOf } from '../lang/act/syntax.ts';
import type { SpecContext } from '../lang/act/context.ts';
import { type GoalSyntax, Protocol } from '../lang/act/protocol/protocol.ts';
import type { BehaviourSyntax, EquivalenceSyntax, Spec } from '../lang/act/syntax.ts';
import { translateEquivalence } from '../lang/act/equivalence.ts';
import { linkEquivalence } from '../lower/equivalence/link.ts';
import { checkPlan } from '../lower/protocol/check.ts';
import { claimNamesOf } from '../lower/protocol/invariant-claims.ts';
import { linkModule } from '../lower/protocol/plan.ts';
import type { Heading } from '../run/attempt.ts';
import { precedentOf } from '../verify/behaviour.ts';
import { groupOf, prerequisitesOf, provePlan } from '../verify/protocol.ts';
import { Behaviours } from './behaviours.ts';
import { equivalenceTask } from './equivalence.ts';
import { type Task, unlessFaulty } from './task.ts';

/** Gives the task of an invariant, a property or an equivalence, the same one each time. */
export function protocolTasks(
  specs: () => readonly Spec[],
  context: SpecContext,
  behaviours: Behaviours,
): (spec: GoalSyntax | EquivalenceSyntax) => Task {
  const protocol = new Protocol(specs, context);
  const tasks = new Map<Spec, Task>();
  const invariantTask = (name: string): Task => taskOf(protocol.named(name) as GoalSyntax);
  const callee = (name: string): ReturnType<Behaviours['calleeOf']> =>
    behaviours.calleeOf(protocol.named(name) as BehaviourSyntax);
  const build = (spec: GoalSyntax | EquivalenceSyntax, heading: Omit<Heading, 'claims'>): Task => {
    if (spec.kind === 'equivalence') {
      const linked = linkEquivalence(translateEquivalence(spec, protocol, context), context);
      return { ...equivalenceTask(linked, invariantTask), ...heading };
    }
    const {
      plans: [plan],
      surroundings,
    } = linkModule(protocol.moduleOf(spec), context);
    return {
      ...heading,
      claims: claimNamesOf(plan),
      needs: [
        ...prerequisitesOf(plan).map(({ name }) => invariantTask(name)),
        ...groupOf(plan).flatMap((member) => member.behaviours.map((name) => callee(name).task)),
      ],
      check: () => checkPlan(plan, surroundings, context),
      run: (settings, resultOf) =>
        provePlan(plan, surroundings, context, settings, {
          outcomeOf: (name) => resultOf(invariantTask(name)),
          ruleOf: (name) => precedentOf(callee(name).behaviour, resultOf(callee(name).task)),
        }),
    };
  };
  const taskOf = (spec: GoalSyntax | EquivalenceSyntax): Task => {
    const heading = { name: nameOf(spec), kind: spec.kind, location: locate(spec.span) };
    if (!tasks.has(spec))
      tasks.set(
        spec,
        unlessFaulty(heading, () => build(spec, heading)),
      );
    return tasks.get(spec)!;
  };
  return taskOf;
}
