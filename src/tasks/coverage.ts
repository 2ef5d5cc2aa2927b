import { InputError } from '../base/input-error.ts';
import { UNEXPLORED } from '../kernel/proof/index.ts';
import { translateBehaviour } from '../lang/act/behaviour/translate.ts';
import { type BehaviourSyntax, isBehaviour } from '../lang/act/syntax.ts';
import { linkBehaviour, type LinkedBehaviour } from '../lower/behaviour/linked.ts';
import { coverageOf } from '../tools/coverage.ts';
import type { SpecSuite } from './specs.ts';
import type { Task } from './task.ts';

/**
 * For each contract with behaviours, a task that finds what they leave unsaid. It proves nothing,
 * and its verdict is not shown.
 */
export function coverageTasks({ specs, otherSpecs, context }: SpecSuite): Task[] {
  const readable = (behaviour: BehaviourSyntax): LinkedBehaviour[] => {
    try {
      return [linkBehaviour(translateBehaviour(behaviour, context), context)];
    } catch (error) {
      // Its own task reports the fault, if it was asked for.
      if (error instanceof InputError) return [];
      throw error;
    }
  };
  return [...new Set(specs.filter(isBehaviour).map(({ contract }) => contract.name))].map(
    (name) => ({
      name: `coverage of ${name}`,
      kind: 'coverage',
      claims: [],
      run(settings) {
        const behaviours = [...specs, ...otherSpecs()]
          .filter(isBehaviour)
          .filter(({ contract }) => contract.name === name)
          .flatMap(readable);
        const coverage =
          behaviours.length > 0 ? coverageOf(name, behaviours, context, settings) : undefined;
        return { verdict: 'unknown', coverage, ...UNEXPLORED };
      },
    }),
  );
}
