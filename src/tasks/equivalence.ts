// Equivalences as tasks: those of specs, that of `kact equiv`, and those of a mutant with the real code.
import { InputError } from '../base/input-error.ts';
import { identityOf } from '../contract/build-identity.ts';
import { sameCodeButMetadata } from '../contract/bytecode.ts';
import type { Contract } from '../contract/contract.ts';
import { SourceFinder } from '../contract/source-finder.ts';
import { claimName } from '../lower/equivalence/claim.ts';
import { withGetters } from '../lower/equivalence/getters.ts';
import { linkEquivalence } from '../lower/equivalence/link.ts';
import type { LinkedEquivalence } from '../lower/equivalence/linked.ts';
import { type Compared, loadCompared } from '../project/compared.ts';
import { loadProject, type ProjectOptions } from '../project/project.ts';
import type { JobOptions } from '../run/plan.ts';
import { proveAtOnce } from '../search/index.ts';
import { forBoth, type Pair, plainEquivalence } from '../spec/equivalence.ts';
import { proveEquivalence } from '../verify/equivalence.ts';
import type { Task } from './task.ts';

export function equivalenceTask(
  equivalence: LinkedEquivalence,
  invariantTask?: (name: string) => Task,
  verdictOnly?: boolean,
): Task {
  const used = equivalence.settings.flatMap(({ assumed }) => assumed.map(({ name }) => name));
  const needs = used.map((name) => invariantTask!(name));
  return {
    name: equivalence.name,
    kind: 'equivalence',
    claims: equivalence.entries.map((entry) => claimName(equivalence, entry)),
    needs,
    run(settings, outcomeOf) {
      const invariants = new Map(used.map((name, i) => [name, outcomeOf(needs[i])]));
      return proveEquivalence(equivalence, invariants, settings, verdictOnly);
    },
  };
}

function linkPlainly(
  name: string,
  names: Pair<string>,
  compared: Pair<Compared>,
  isUpgrade = false,
): LinkedEquivalence {
  const contracts = [...new Set(compared.flatMap((one) => one.contracts))];
  const identifiers = forBoth((side) => {
    const text = names[side];
    return {
      name: text,
      span: { file: { path: 'the command line', text }, start: 0, end: text.length },
    };
  });
  return linkEquivalence(
    { ...plainEquivalence(name, identifiers), isUpgrade },
    {
      contracts,
      findContract: (wanted) => compared[names.indexOf(wanted)].contract,
      sources: new SourceFinder(contracts),
      fork: compared[0].fork ?? compared[1].fork,
      proveSideClaim: proveAtOnce,
    },
  );
}

export async function comparisonTasks(
  folder: string,
  given: Pair<string>,
  options: ProjectOptions & Pick<JobOptions, 'upgrade'>,
  isWanted: (name: string) => boolean,
): Promise<Task[]> {
  const compared = [
    await loadCompared(given[0], folder, options),
    await loadCompared(given[1], folder, options),
  ] as const;
  const [first, second] = compared.map(({ contract }) => contract);
  const names =
    first.name === second.name
      ? forBoth((side) => `${first.name}#${side + 1}`)
      : ([first.name, second.name] as const);
  const whole = withGetters(
    linkPlainly(`${first.name}.${second.name}`, names, compared, options.upgrade),
  );
  const entries = whole.entries.filter(({ name, abi }) =>
    isWanted(`${first.name}.${abi?.name ?? name}`),
  );
  if (entries.length === 0) throw new InputError('--only leaves no function to compare');
  const { context } = whole.settings[0];
  const task = equivalenceTask({
    ...whole,
    entries,
    isNarrowed: entries.length < whole.entries.length,
  });
  return [{ ...task, sources: context.sources, build: identityOf(first, context.fork) }];
}

/** One for each contract whose code the overlay changes. They cover the constructor too. */
export async function mutantTasks(
  path: string,
  { overlay, ...options }: ProjectOptions,
): Promise<Task[]> {
  const [real, mutated] = [
    await loadProject(path, options),
    await loadProject(path, { ...options, overlay }),
  ];
  const isSame = (a: Contract, b: Contract): boolean =>
    sameCodeButMetadata((a.creation ?? a.runtime).bytes, (b.creation ?? b.runtime).bytes);
  return real.contracts.flatMap((contract) => {
    const { id, name, creation } = contract;
    const mutant = mutated.contracts.find((other) => other.id === id);
    if (!mutant) throw new InputError(`the mutant has no contract ${id}`);
    if (isSame(contract, mutant)) return [];
    const compared = [
      { ...real, contract },
      { ...mutated, contract: mutant },
    ] as const;
    const linked = linkPlainly(id, [name, `mutant of ${name}`], compared);
    const entries = [...linked.entries, ...(creation ? [{ name: 'constructor' }] : [])];
    return equivalenceTask({ ...linked, entries }, undefined, true);
  });
}
