// A project's specs, read and checked.
import { catching, describeLocation, InputError } from '../base/input-error.ts';
import type { BuildIdentity } from '../base/result.ts';
import { locate } from '../base/span.ts';
import { identityOf } from '../contract/build-identity.ts';
import { SourceFinder } from '../contract/source-finder.ts';
import type { Outcome } from '../kernel/proof/index.ts';
import type { SpecContext } from '../lang/act/context.ts';
import { type ParseOptions, parseSpecs } from '../lang/act/parse/parse-specs.ts';
import { isGoal } from '../lang/act/protocol/protocol.ts';
import { type BehaviourSyntax, isBehaviour, nameOf, type Spec } from '../lang/act/syntax.ts';
import { codeVocabulary } from '../lang/k/klab-acts.ts';
import { loadProject, type Project, type ProjectOptions } from '../project/project.ts';
import { proveAtOnce } from '../search/index.ts';
import { mendFor } from '../tools/mend/mend.ts';
import { Behaviours } from './behaviours.ts';
import { klabTask, readKlabActs } from './klab.ts';
import { type Library, loadLibrary, withLemmas } from './lemmas.ts';
import { sourcesForSpecs } from './needed-sources.ts';
import { protocolTasks } from './protocol.ts';
import type { Task } from './task.ts';

export interface LoadOptions extends ProjectOptions {
  /** False reads and writes no cache but the compiler's. */
  readonly cache?: boolean;
}

/** What specs are read against. */
export interface LoadedContext {
  readonly project: Project;
  readonly context: SpecContext;
  readonly library: Library;
  readonly parsing: ParseOptions;
}

export interface SpecSuite extends Omit<LoadedContext, 'parsing'> {
  readonly specs: readonly Spec[];
  /** One for each act of a klab project that cannot be read. */
  readonly unreadable: readonly Task[];
  /** The specs outside the file or folder that was asked for, which are read when first needed. */
  readonly otherSpecs: () => readonly Spec[];
}

export function refuseNamesakes(specs: readonly Spec[]): void {
  const seen = new Map<string, Spec>();
  for (const spec of specs) {
    const earlier = seen.get(nameOf(spec));
    if (earlier)
      throw new InputError(
        `there is already a spec named ${nameOf(spec)}, at ${describeLocation(locate(earlier.span))}`,
        spec.name.span,
      );
    seen.set(nameOf(spec), spec);
  }
}

export async function loadContext(path: string, options: LoadOptions): Promise<LoadedContext> {
  const project = await loadProject(path, options);
  const isKlab = project.klab !== undefined;
  const warn = (warning: InputError): void =>
    options.notify?.(warning.render().replace(': error: ', ': warning: '));
  const library = loadLibrary(project, options);
  const context: SpecContext = {
    contracts: project.contracts,
    findContract: (name, at) => project.findContract(name, at),
    sources: new SourceFinder(project.contracts),
    fork: project.fork,
    functions: library.definitions,
    proveSideClaim: proveAtOnce,
    klab: project.klab?.generator,
    vocabularies: [
      library.definitions,
      ...(isKlab ? [codeVocabulary((name, at) => project.findContract(name, at))] : []),
    ],
  };
  const parsing = {
    klab: isKlab,
    cache: options.cache,
    warn,
    operators: library.files.sources.flatMap(({ operators }) => operators),
  };
  return { project, context, library, parsing };
}

export const loadSpecs = async (path: string, options: LoadOptions): Promise<SpecSuite> =>
  readSpecs(await loadContext(path, { ...options, needs: sourcesForSpecs }));

export function readSpecs({ project, context, library, parsing }: LoadedContext): SpecSuite {
  const specsIn = (files: Project['specFiles']): Spec[] =>
    files.flatMap((file) => parseSpecs(file, parsing));
  if (project.klab) {
    const acts = readKlabActs(
      [...project.specFiles, ...project.otherSpecFiles],
      project.klab,
      library.definitions,
      context,
      parsing,
    );
    const isAsked = ({ span }: Spec): boolean =>
      project.specFiles.some(({ path: asked }) => asked === span.file.path);
    return {
      project,
      context,
      library,
      ...acts,
      specs: acts.specs.filter(isAsked),
      otherSpecs: () => acts.specs.filter((spec) => !isAsked(spec)),
    };
  }
  const specs = specsIn(project.specFiles);
  let others: Spec[] | undefined;
  refuseNamesakes(specs);
  return {
    project,
    context,
    library,
    specs,
    unreadable: [],
    otherSpecs: () => (others ??= specsIn(project.otherSpecFiles)),
  };
}

/** Undefined where the contract is missing or cannot be read, which the spec's own task reports. */
export function buildOf({ contract }: Spec, context: SpecContext): BuildIdentity | undefined {
  return catching<BuildIdentity | undefined>(
    () => identityOf(context.findContract(contract.name, contract.span), context.fork),
    () => undefined,
  );
}

/** Tasks name each other under `needs`, so the task stays the same object. */
function offerMend(task: Task, written: BehaviourSyntax, context: SpecContext): void {
  const runAlone = task.run.bind(task);
  task.run = (settings, outcomeOf): Outcome => {
    const outcome = runAlone(settings, outcomeOf);
    const { counterexample } = outcome;
    const mend = counterexample && mendFor(written, counterexample, context, settings);
    return mend ? { ...outcome, mend } : outcome;
  };
}

export function specTasks(
  { project: { klab }, library, specs, unreadable, otherSpecs, context }: SpecSuite,
  isWanted: (name: string) => boolean,
  offersMends = false,
): Task[] {
  const behaviours = new Behaviours(context, specs, otherSpecs, (act, build) =>
    klab ? klabTask(act, library, build) : build(),
  );
  const protocolTask = protocolTasks(() => [...specs, ...otherSpecs()], context, behaviours);
  const tasks = specs
    .filter((spec) => isWanted(nameOf(spec)))
    .flatMap((spec) => {
      const task = isBehaviour(spec)
        ? behaviours.taskOf(spec)
        : (isGoal(spec) || spec.kind === 'equivalence') && protocolTask(spec);
      if (task && isBehaviour(spec) && offersMends && !klab) offerMend(task, spec, context);
      return task
        ? [Object.assign(task, { sources: context.sources, build: buildOf(spec, context) })]
        : [];
    });
  return [
    ...tasks.map((task) => withLemmas(task, library)),
    ...unreadable.filter(({ name }) => isWanted(name)),
  ];
}
