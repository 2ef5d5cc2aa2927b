// A project's lemmas: as tasks of their own, and as what other tasks may use.
import { host } from '#host';
import { describeLocation } from '../base/input-error.ts';
import { isWithin, readThrough } from '../base/loading.ts';
import { locate } from '../base/span.ts';
import type { Outcome } from '../kernel/proof/index.ts';
import { LemmaFiles } from '../lang/k/lemma-files.ts';
import { type LemmaOptions, shippedFolder } from '../lang/k/sources.ts';
import { loadProjectFiles, type ProjectFiles } from '../project/project.ts';
import { type Offer, pursue } from '../search/index.ts';
import type { Lemma } from '../spec/lemma.ts';
import { LemmaLibrary, namesOf } from '../verify/lemmas/library.ts';
import type { Task } from './task.ts';

const { join } = host.paths;

const DEFINED_FOR_KLAB = /(?:#rpow|#sqrt|\bnum[01])\s*\(/;

export type Library = LemmaLibrary<LemmaFiles>;

export function loadLibrary(
  { lemmaFiles, specFiles, otherSpecFiles, klab }: ProjectFiles,
  options: LemmaOptions,
  isForLemmas = false,
): Library {
  const users = [...specFiles, ...otherSpecFiles, ...(isForLemmas ? lemmaFiles : [])];
  const needsKlabLibrary = klab && users.some(({ text }) => DEFINED_FOR_KLAB.test(text));
  const files = [
    ...(needsKlabLibrary ? [readThrough(options, join(shippedFolder(), 'klab.k'))] : []),
    ...lemmaFiles,
  ];
  const library = new LemmaLibrary(new LemmaFiles(files, { ...options, klab: klab !== undefined }));
  library.files.checkDefinitions();
  const [first, ...more] = library.skipped;
  if (first) {
    const count =
      more.length === 0 ? '1 rule written for K is' : `${more.length + 1} rules written for K are`;
    options.notify?.(
      `${count} skipped as unreadable, such as ${describeLocation(locate(first.span))}: ${first.reason}`,
    );
  }
  return library;
}

/** The lemmas that users answer for: not kact's own, and not the hints of a file written for K. */
const isOwn = ({ kind, origin }: Lemma): boolean => kind === 'rule' && origin === 'user';

const equipped = new WeakSet<Task>();

/**
 * The task, and those that it needs, with the library's definitions and lemmas. Hints written for K
 * mostly do what kact's own rules do, and each would have to be proved, so they join only a second
 * try at a result that is `unknown`.
 */
export function withLemmas(task: Task, library: Library): Task {
  if (library.files.sources.length === 0 || equipped.has(task)) return task;
  equipped.add(task);
  for (const need of task.needs ?? []) withLemmas(need, library);
  const runAlone = task.run.bind(task);
  // Tasks name each other under `needs`, so the task stays the same object.
  task.run = (settings, ...rest): Outcome => {
    const { lemmas } = library;
    library.asked.clear();
    library.timeout = settings.timeout;
    const plain = library.withoutHints;
    const using =
      (chosen: readonly Lemma[]): Offer =>
      (own) => ({ outcome: runAlone(library.settings(own, chosen), ...rest) });
    const hinted = plain.length < lemmas.length ? using(lemmas) : undefined;
    const { outcome } = pursue({ 'as stated': using(plain), 'hinted lemmas': hinted }, settings);
    const used = library.behind(outcome.lemmas);
    const unusableLemmas = library.unusable(
      lemmas.filter((lemma) => isOwn(lemma) || library.asked.has(lemma)),
    );
    const unusedLemmas = lemmas
      .filter((lemma) => isOwn(lemma) && !used.includes(lemma))
      .map(({ name }) => name);
    return {
      ...outcome,
      ...namesOf(used),
      ...(unusableLemmas.length > 0 && { unusableLemmas }),
      ...(unusedLemmas.length > 0 && { unusedLemmas }),
    };
  };
  return task;
}

/** A task for each lemma and claim in the file or folder that was asked for. */
export function lemmaTasks(
  path: string,
  options: LemmaOptions,
  isWanted: (name: string) => boolean,
): Task[] {
  const project = loadProjectFiles(path, options);
  const library = loadLibrary(project, options, true);
  const isAsked = ({ span: { file }, origin }: Lemma): boolean =>
    isWithin(project.target, file.path) || (origin !== 'kact' && project.target === project.root);
  return library.lemmas
    .filter((lemma) => isAsked(lemma) && isWanted(lemma.name))
    .map((lemma) => ({
      name: lemma.name,
      kind: 'lemma',
      location: locate(lemma.span),
      claims: [lemma.name],
      run({ timeout }) {
        library.timeout = timeout;
        return library.check(lemma);
      },
    }));
}
