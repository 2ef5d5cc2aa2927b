// What the workbench can have open, and the work on it that this browser keeps.
import { strToU8, zipSync } from 'fflate';
import type { Exercise } from '../../learn/lesson.ts';
import type { Texts } from '../../learn/markup.ts';
import { h } from '../../report/page/dom.ts';
import type { SiteLesson } from '../protocol.ts';
import { readWork, type Work, workText } from '../stored.ts';

/** The free playground, a shared link, a worked example or an exercise. */
export interface Project {
  /** What its work is saved under. */
  readonly id: string;
  readonly title: string;
  /** The files that the user may change, as they are at first. */
  readonly start: Texts;
  /** Set where there is an answer to check. */
  readonly exercise?: Exercise;
}

export function projectOf({ name }: SiteLesson, exercise: Exercise): Project {
  const { id, title, isExample, given, statement } = exercise;
  const common = {
    id: `lesson/${name}/${id}`,
    title: `${isExample ? 'Example' : 'Exercise'} ${id}: ${title}`,
  };
  return isExample
    ? { ...common, start: { ...given, ...statement } }
    : { ...common, start: statement, exercise };
}

/** One host may have several sites, each in its folder. */
export const keyOf = ({ id }: Project): string =>
  `kact ${location.pathname.replace(/index\.html$/, '')} ${id}`;

/** Throws if what is saved cannot be read, or if the browser gives no storage. */
export function savedWork(project: Project): Work | undefined {
  const text = localStorage.getItem(keyOf(project));
  return text === null ? undefined : readWork(text);
}

export const saveWork = (project: Project, work: Work): void =>
  localStorage.setItem(keyOf(project), workText(work));

export const forgetWork = (project: Project): void => localStorage.removeItem(keyOf(project));

/** For a list of many, where one that cannot be read counts as not begun. */
export function workIfReadable(project: Project): Work | undefined {
  try {
    return savedWork(project);
  } catch {
    return undefined;
  }
}

/** Each folder becomes a project that the command can prove. */
export function download(name: string, folders: Readonly<Record<string, Texts>>): void {
  const entries = Object.entries(folders).flatMap(([folder, files]) =>
    Object.entries({ ...files, 'kact.json': '{}\n' }).map(
      ([file, text]) => [`${folder}/${file}`, strToU8(text)] as const,
    ),
  );
  const href = URL.createObjectURL(new Blob([zipSync(Object.fromEntries(entries)).slice()]));
  h('a', { href, download: `${name}.zip` }).click();
  URL.revokeObjectURL(href);
}
