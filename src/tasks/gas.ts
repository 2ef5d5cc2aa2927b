import { locate } from '../base/span.ts';
import { nameOf } from '../lang/act/syntax.ts';
import { gasFormula } from '../tools/gas/gas-formula.ts';
import { readBehaviour } from '../tools/read-behaviour.ts';
import { buildOf, type SpecSuite } from './specs.ts';
import type { Task } from './task.ts';

/** Each behaviour's task, but to find its cost. */
export function gasTasks(
  { specs, context }: SpecSuite,
  isWanted: (name: string) => boolean,
): Task[] {
  return specs.flatMap((spec): Task[] => {
    if (spec.kind !== 'behaviour' || !isWanted(nameOf(spec))) return [];
    readBehaviour(spec, context);
    return [
      {
        name: nameOf(spec),
        kind: spec.kind,
        location: locate(spec.span),
        build: buildOf(spec, context),
        claims: [],
        run: (settings) => gasFormula(spec, context, settings),
      },
    ];
  });
}
