// The kinds of work that can be asked for, and the tasks that each comes to.
import { relativeName } from '../base/loading.ts';
import { confsToRun } from '../project/certora/find-confs.ts';
import { findProjects, loadProjectFiles } from '../project/project.ts';
import { specUnitsOf } from '../project/transition-specs.ts';
import { tellOfUnreadSpecs } from '../project/unread-specs.ts';
import type { Job, JobKind, JobOptions } from '../run/plan.ts';
import { selector } from './selection.ts';
import type { Task } from './task.ts';

export type LoaderOptions = Omit<JobOptions, 'only'> & {
  readonly notify: (message: string) => void;
  readonly jobs?: number;
};

interface Loader {
  /** What it finds, as in "there is no ... in this folder". */
  readonly noun: string;
  readonly readsSpecs?: boolean;
  /** Set if the path is only where its own arguments start from. */
  readonly findsProjects?: boolean;
  /** The tasks of one project. */
  tasks(path: string, options: LoaderOptions, only: JobOptions['only']): Promise<Task[]>;
}

export const LOADERS: Record<JobKind, Loader> = {
  specs: {
    noun: 'spec',
    readsSpecs: true,
    async tasks(path, options, only) {
      const files = loadProjectFiles(path, { ...options, notify: undefined });
      const units = specUnitsOf(files, options);
      const transitions =
        units.length > 0
          ? await (
              await import('./transitions.ts')
            ).transitionTasks(files, units, options, selector(only))
          : [];
      if (units.length > 0 && files.specFiles.length === 0) return transitions;
      const { loadSpecs, specTasks } = await import('./specs.ts');
      const suite = await loadSpecs(path, options);
      const tasks = (await import('./spec-fingerprints.ts')).withFingerprints(
        specTasks(suite, selector(only), options.mends ?? true),
        suite,
      );
      return [
        ...transitions,
        ...tasks,
        ...(options.coverage && !only
          ? (await import('./coverage.ts')).coverageTasks(suite, tasks)
          : []),
      ];
    },
  },
  gas: {
    noun: 'behaviour',
    readsSpecs: true,
    tasks: async (path, options, only) =>
      (await import('./gas.ts')).gasTasks(
        await (await import('./specs.ts')).loadSpecs(path, options),
        selector(only),
      ),
  },
  drafts: {
    noun: 'function with code',
    tasks: async (path, options, only) =>
      (await import('./drafts.ts')).draftTasks(path, options, selector(only)),
  },
  fuzz: {
    noun: 'test* or invariant* function',
    tasks: async (path, options, only) =>
      (await import('./fuzz.ts')).loadFuzzTasks(path, options, only),
  },
  lemmas: {
    noun: 'lemma',
    tasks: async (path, options, only) =>
      (await import('./lemmas.ts')).lemmaTasks(path, options, selector(only)),
  },
  tests: {
    noun: 'test*, check* or prove* function',
    async tasks(path, options, only) {
      const { loadTests, testTasks } = await import('./tests.ts');
      return testTasks(await loadTests(path, options, only), selector(only));
    },
  },
  'lemmas and specs': {
    noun: 'spec or lemma',
    readsSpecs: true,
    tasks: async (...request) => [
      ...(await LOADERS.lemmas.tasks(...request)),
      ...(await LOADERS.specs.tasks(...request)),
    ],
  },
  comparison: {
    noun: 'contract',
    findsProjects: true,
    tasks: async (path, options, only) =>
      (await import('./equivalence.ts')).comparisonTasks(
        path,
        options.compared!,
        options,
        selector(only),
      ),
  },
  mutant: {
    noun: 'change to the code',
    tasks: async (path, options) => (await import('./equivalence.ts')).mutantTasks(path, options),
  },
  'specs or tests': {
    noun: 'spec or test',
    readsSpecs: true,
    async tasks(...request) {
      const specs = await LOADERS.specs.tasks(...request);
      return specs.length > 0 ? specs : LOADERS.tests.tasks(...request);
    },
  },
};

export interface Tasks {
  /** Those that were asked for, and then those that they need. */
  readonly all: readonly Task[];
  readonly asked: number;
}

export async function tasksOf(
  { kind, path, options: { only, ...options } }: Job,
  notify: LoaderOptions['notify'],
  jobs?: number,
): Promise<Tasks> {
  const all = new Set<Task>();
  const confs = kind === 'specs' || kind === 'specs or tests' ? confsToRun(path) : [];
  if (confs.length > 0) {
    const { cvlTasks } = await import('./cvl.ts');
    for (const task of await cvlTasks(confs, { ...options, notify }, selector(only))) all.add(task);
  }
  const find = (): string[] => (LOADERS[kind].findsProjects ? [path] : findProjects(path));
  const projects = confs.length > 0 ? [] : find();
  for (const project of projects) {
    const home = projects.length > 1 ? { package: relativeName(path, project) } : {};
    for (const task of await LOADERS[kind].tasks(project, { ...options, notify, jobs }, only))
      all.add(Object.assign(task, home));
  }
  if (LOADERS[kind].readsSpecs && confs.length === 0)
    tellOfUnreadSpecs(path, { ...options, notify });
  const asked = all.size;
  const seen = new Set<Task['needs']>();
  for (const { needs = [] } of all) {
    if (!seen.has(needs)) for (const need of needs) all.add(need);
    seen.add(needs);
  }
  return { all: [...all], asked };
}
