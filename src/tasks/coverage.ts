import { InputError } from '../base/input-error.ts';
import { UNEXPLORED } from '../kernel/proof/index.ts';
import { coverageOf } from '../lang/act/behaviour/coverage.ts';
import { type Outline, outlineOf } from '../lang/act/behaviour/outline.ts';
import { type Behaviour, isBehaviour } from '../lang/act/syntax.ts';
import type { SpecSuite } from './specs.ts';
import type { Task } from './task.ts';

/**
 * For each contract with behaviours, a task that finds what they leave unsaid. It proves nothing,
 * and its verdict is not shown.
 */
export function coverageTasks({ specs, otherSpecs, context }: SpecSuite): Task[] {
  const readable = (behaviour: Behaviour): Outline[] => {
    try {
      return [outlineOf(behaviour, context)];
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
        const outlines = [...specs, ...otherSpecs()]
          .filter(isBehaviour)
          .filter(({ contract }) => contract.name === name)
          .flatMap(readable);
        const coverage =
          outlines.length > 0 ? coverageOf(name, outlines, context, settings) : undefined;
        return { verdict: 'unknown', coverage, ...UNEXPLORED };
      },
    }),
  );
}
