import { InputError } from '../base/input-error.ts';
import { checkBehaviour } from '../lang/act/behaviour/check.ts';
import { type PrintedClaim, printClaims } from '../lang/act/behaviour/k-notation.ts';
import { checkPlan } from '../lang/act/protocol/check.ts';
import { printPlanClaims } from '../lang/act/protocol/k-notation.ts';
import { Protocol } from '../lang/act/protocol/plan.ts';
import { isBehaviour } from '../lang/act/syntax.ts';
import { findProjects } from '../project/project.ts';
import { plain } from '../report/words.ts';
import { nameOf } from '../tasks/behaviours.ts';
import { selector } from '../tasks/selection.ts';
import { loadSpecs } from '../tasks/specs.ts';
import type { ProjectFlags } from './options.ts';
import { notify, print } from './terminal.ts';

export async function claimsCommand(
  path: string,
  { json, only, offline, cache }: ProjectFlags,
): Promise<number> {
  const isWanted = selector(only);
  const results: { name: string; claims: PrintedClaim[] }[] = [];
  for (const project of findProjects(path)) {
    const { specs, otherSpecs, context } = await loadSpecs(project, { offline, cache, notify });
    const protocol = new Protocol(() => [...specs, ...otherSpecs()], context);
    for (const spec of specs.filter((candidate) => isWanted(nameOf(candidate)))) {
      if (isBehaviour(spec))
        results.push({
          name: nameOf(spec),
          claims: printClaims(checkBehaviour(spec, context), context),
        });
      if (spec.kind === 'invariant' || spec.kind === 'property') {
        checkPlan(protocol.planOf(spec), protocol);
        results.push({ name: nameOf(spec), claims: printPlanClaims(protocol.planOf(spec)) });
      }
    }
  }
  if (results.length === 0)
    throw new InputError(`there is no spec ${only ? `named ${only.join(' or ')} ` : ''}in ${path}`);
  print(
    json
      ? JSON.stringify({ results }, undefined, 2)
      : plain(results.flatMap(({ claims }) => claims.map(({ text }) => text)).join('\n\n')),
  );
  return 0;
}
