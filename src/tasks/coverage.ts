import { isProved, UNEXPLORED } from '../kernel/proof/index.ts';
import { type BehaviourSyntax, isBehaviour, nameOf } from '../lang/act/syntax.ts';
import { coverageOf } from '../tools/coverage.ts';
import { linkedFormOf } from '../tools/read-behaviour.ts';
import type { SpecSuite } from './specs.ts';
import type { Task } from './task.ts';

/**
 * For each contract with behaviours, a task that finds what those that were proved leave unsaid. It
 * proves nothing, and its verdict is not shown.
 */
export function coverageTasks({ specs, context }: SpecSuite, tasks: readonly Task[]): Task[] {
  const byName = new Map(tasks.map((task) => [task.name, task]));
  const taskOf = (behaviour: BehaviourSyntax): Task => byName.get(nameOf(behaviour))!;
  const written = specs.filter(isBehaviour);
  return [...new Set(written.map(({ contract }) => contract.name))].map((name) => {
    const own = written.filter(({ contract }) => contract.name === name);
    return {
      name: `coverage of ${name}`,
      kind: 'coverage',
      claims: [],
      needs: own.map(taskOf),
      run(settings, outcomeOf) {
        const proved = own
          .filter((behaviour) => isProved(outcomeOf(taskOf(behaviour))))
          .map((behaviour) => linkedFormOf(behaviour, context));
        const coverage =
          proved.length > 0 ? coverageOf(name, proved, context, settings) : undefined;
        return { verdict: 'unknown', coverage, ...UNEXPLORED };
      },
    };
  });
}
