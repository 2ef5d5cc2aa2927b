import { InputError } from '../base/input-error.ts';
import { translateEquivalence } from '../lang/act/equivalence.ts';
import { isGoal, Protocol } from '../lang/act/protocol/protocol.ts';
import { isBehaviour, nameOf } from '../lang/act/syntax.ts';
import { translateTest } from '../lang/foundry/translate.ts';
import { checkPlan } from '../lower/protocol/check.ts';
import { linkModule } from '../lower/protocol/plan.ts';
import { confsToRun } from '../project/certora/find-confs.ts';
import { findProjects } from '../project/project.ts';
import { plain } from '../report/words.ts';
import { printBehaviour, printEquivalence, printModule, printTest } from '../spec/print-goals.ts';
import { cvlForms } from '../tasks/cvl.ts';
import { selector } from '../tasks/selection.ts';
import { loadSpecs } from '../tasks/specs.ts';
import { loadTests, suitesOf } from '../tasks/tests.ts';
import { printClaims } from '../tools/claims/behaviour.ts';
import type { PrintedClaim } from '../tools/claims/notation.ts';
import { printPlanClaims } from '../tools/claims/protocol.ts';
import { readBehaviour } from '../tools/read-behaviour.ts';
import type { ProjectFlags } from './options.ts';
import { notify, print } from './terminal.ts';

export async function claimsCommand(
  path: string,
  { json, only, offline, cache, form }: ProjectFlags & { readonly form?: boolean },
): Promise<number> {
  const isWanted = selector(only);
  const results: { name: string; claims: PrintedClaim[] }[] = [];
  const confs = confsToRun(path);
  for (const conf of confs) {
    const forms = await cvlForms(conf, { offline, cache, notify }, isWanted);
    results.push(...forms.map(({ name, text }) => ({ name, claims: [{ name, text }] })));
  }
  for (const project of confs.length > 0 ? [] : findProjects(path)) {
    const { specs, otherSpecs, context } = await loadSpecs(project, { offline, cache, notify });
    if (form && specs.length === 0) {
      const loaded = await loadTests(project, { offline, cache, notify }, only);
      const suiteOf = suitesOf(loaded);
      for (const test of loaded.tests.filter(({ name }) => isWanted(name)))
        results.push({
          name: test.name,
          claims: [{ name: test.name, text: printTest(translateTest(test, suiteOf(test).form)) }],
        });
    }
    const protocol = new Protocol(() => [...specs, ...otherSpecs()], context);
    for (const spec of specs.filter((candidate) => isWanted(nameOf(candidate)))) {
      const name = nameOf(spec);
      if (isBehaviour(spec)) {
        const behaviour = readBehaviour(spec, context);
        const asForm = (): PrintedClaim[] => [
          { name, text: printBehaviour({ ...behaviour, contract: spec.contract }) },
        ];
        results.push({ name, claims: form ? asForm() : printClaims(behaviour, context) });
      } else if (spec.kind === 'equivalence') {
        const text = printEquivalence(translateEquivalence(spec, protocol, context));
        results.push({ name, claims: [{ name, text }] });
      } else if (isGoal(spec)) {
        const module = protocol.moduleOf(spec);
        const {
          plans: [plan],
          surroundings,
        } = linkModule(module, context);
        checkPlan(plan, surroundings, context);
        results.push({
          name,
          claims: form ? [{ name, text: printModule(module) }] : printPlanClaims(plan),
        });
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
