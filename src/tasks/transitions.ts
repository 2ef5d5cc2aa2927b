// Specs in today's Act as tasks: one for each constructor and transition, and for each contract
// one for its invariants and one for the calls that it does not specify.
import { InputError } from '../base/input-error.ts';
import { relativeName } from '../base/loading.ts';
import { getOrCompute } from '../base/maps.ts';
import { locate, type Span } from '../base/span.ts';
import { identityOf } from '../contract/build-identity.ts';
import type { Contract } from '../contract/contract.ts';
import { SourceFinder } from '../contract/source-finder.ts';
import { asked } from '../kernel/evm/index.ts';
import { behavioursOf, unspecifiedCalls } from '../lang/transitions/behaviours.ts';
import { actionFormula, invariantFormulas } from '../lang/transitions/formulas.ts';
import { readContracts, signatureOf, type Specs } from '../lang/transitions/read.ts';
import type { Action, ContractSpec } from '../lang/transitions/syntax.ts';
import { linkBehaviour } from '../lower/behaviour/linked.ts';
import { isVyper } from '../project/scan.ts';
import { closureOf, contractNamesIn } from '../project/solc/imports.ts';
import {
  loadProject,
  loadProjectFiles,
  type Project,
  type ProjectFiles,
} from '../project/project.ts';
import type { SpecUnit } from '../project/transition-specs.ts';
import type { JobOptions } from '../run/plan.ts';
import { proveAtOnce } from '../search/index.ts';
import type { Context } from '../spec/context.ts';
import { claimStem } from '../spec/goal.ts';
import { proveAll, proveInvariants } from '../verify/transitions.ts';
import { loadLibrary, withLemmas } from './lemmas.ts';
import type { LoadOptions } from './specs.ts';
import type { Task } from './task.ts';

const NO_CODE = asked('no code', 'A spec that is checked without code says nothing of any code.');

/** The projects that hold the sources. Those of one project are compiled together. */
async function projectsOf(
  sources: readonly string[],
  options: LoadOptions,
): Promise<Map<string, Project>> {
  const [byRoot, bySource] = [new Map<string, Promise<Project>>(), new Map<string, Project>()];
  const needs: LoadOptions['needs'] = (all) =>
    all.filter(({ file }) => sources.includes(file.path));
  for (const source of new Set(sources)) {
    const { root } = loadProjectFiles(source, { ...options, notify: undefined });
    bySource.set(
      source,
      await getOrCompute(byRoot, isVyper(source) ? source : root, () =>
        loadProject(source, { ...options, needs }),
      ),
    );
  }
  return bySource;
}

async function projectWith(
  names: readonly string[],
  files: ProjectFiles,
  options: LoadOptions,
): Promise<Project> {
  const words = [
    ...names,
    ...[...files.config.aliases.values()].flatMap((id) => id.string().split(/\W+/)),
  ];
  const needs: LoadOptions['needs'] = (all) =>
    [...closureOf(all)].filter(({ file }) =>
      contractNamesIn(file).some((name) => words.includes(name)),
    );
  return loadProject(files.target, { ...options, needs, names });
}

function finderOf(
  { sourceOf }: SpecUnit,
  projects: ReadonlyMap<string, Project>,
): Context['findContract'] {
  return (name: string, at: Span): Contract => {
    const source = sourceOf!(name);
    if (source === undefined)
      throw new InputError(`the list of sources has no contract \`${name}\``, at);
    const { contracts } = projects.get(source)!;
    const own = contracts.filter(({ file }) => file.path === source);
    // A Vyper file is one contract, which has no name of its own.
    const found = isVyper(source)
      ? own.at(0)
      : (own.find((contract) => contract.name === name) ??
        contracts.find(
          (contract) => contract.name === name && contract.sources === own[0]?.sources,
        ));
    if (found?.runtime.bytes.length) return found;
    throw new InputError(`${source} has no contract \`${name}\` with code`, at);
  };
}

function contractTasks(
  spec: ContractSpec,
  specs: Specs,
  context: Context,
  earlier: readonly Task[],
): Task[] {
  const hasCode = context.contracts.length > 0;
  const { name: contract, creation, transitions } = spec;
  const build = hasCode
    ? identityOf(context.findContract(contract.name, contract.span), context.fork)
    : undefined;
  const heading = (part: string, kind: Task['kind'], span: Span): Omit<Task, 'run'> => {
    const name = `${contract.name}.${part}`;
    return {
      name,
      kind,
      location: locate(span),
      build,
      claims: [claimStem({ name })],
      sources: context.sources,
    };
  };
  const actionTask = (action: Action): Task => {
    const isOverloaded = transitions.some(
      (other) => other !== action && other.name.name === action.name.name,
    );
    const task = heading(
      isOverloaded ? signatureOf(action) : action.name.name,
      'behaviour',
      action.span,
    );
    const formula = actionFormula(task.name, spec, action, specs);
    const goals = hasCode
      ? [
          formula,
          ...behavioursOf(task.name, spec, action, specs, context).map((one) =>
            linkBehaviour(one, context),
          ),
        ]
      : [{ ...formula, restsOn: [...formula.restsOn, NO_CODE] }];
    return { ...task, run: (settings) => proveAll(goals, context, settings) };
  };
  const tasks = [creation, ...transitions].map(actionTask);
  if (hasCode) {
    const task = heading('other-calls', 'failure', contract.span);
    const goals = unspecifiedCalls(task.name, spec, context).map((one) =>
      linkBehaviour(one, context),
    );
    tasks.push({ ...task, run: (settings) => proveAll(goals, context, settings) });
  }
  if (creation.invariants.length === 0) return tasks;
  const task = heading('invariants', 'invariant', creation.invariants[0].span);
  const induction = invariantFormulas(task.name, spec, specs);
  const needs = [...earlier, ...tasks];
  const run: Task['run'] = (settings, outcomeOf) =>
    proveInvariants(
      induction,
      new Map(needs.map((need) => [need.name, outcomeOf(need)])),
      context,
      settings,
    );
  return [...tasks, { ...task, needs, run }];
}

export async function transitionTasks(
  files: ProjectFiles,
  units: readonly SpecUnit[],
  options: LoadOptions & Pick<JobOptions, 'code'>,
  isWanted: (name: string) => boolean,
): Promise<Task[]> {
  const read = units.map((unit) => readContracts(unit.files));
  const library = loadLibrary(files, options);
  const coded = options.code === false ? [] : units;
  const projects = await projectsOf(
    coded.flatMap(({ sources }) => sources),
    options,
  );
  const wanted = coded.flatMap(({ sourceOf }, i) => (sourceOf ? [] : [...read[i].keys()]));
  const whole = wanted.length > 0 ? await projectWith(wanted, files, options) : undefined;
  return units.flatMap((unit, i) => {
    const isInProject = (name: string): boolean =>
      whole?.config.aliases.has(name) === true ||
      whole?.contracts.some((contract) => contract.name === name) === true;
    const own = [
      ...new Set(unit.sources.flatMap((source) => projects.get(source)?.contracts ?? [])),
    ];
    const contracts =
      !unit.sourceOf && [...read[i].keys()].some(isInProject) ? whole!.contracts : own;
    if (contracts.length === 0 && options.code !== false)
      options.notify?.(
        `no code was found for ${relativeName(files.root, unit.asked[0])}, so only the spec itself is checked`,
      );
    const context: Context = {
      contracts,
      findContract: unit.sourceOf
        ? finderOf(unit, projects)
        : (name, at) => whole!.findContract(name, at),
      sources: new SourceFinder(contracts),
      fork: files.fork,
      functions: library.definitions,
      proveSideClaim: proveAtOnce,
    };
    const tasks = new Map<ContractSpec, Task[]>();
    const usedBy = ({ fields }: ContractSpec): Task[] =>
      fields.flatMap(({ type }) => {
        const owned = type.kind === 'contract' ? read[i].get(type.name.name)! : undefined;
        return owned
          ? [...usedBy(owned), ...tasks.get(owned)!.filter(({ kind }) => kind !== 'invariant')]
          : [];
      });
    for (const spec of read[i].values())
      tasks.set(spec, contractTasks(spec, read[i], context, [...new Set(usedBy(spec))]));
    return [...tasks]
      .filter(([{ name }]) => unit.asked.includes(name.span.file.path))
      .flatMap(([, own]) => own.filter(({ name }) => isWanted(name)))
      .map((task) => withLemmas(task, library));
  });
}
