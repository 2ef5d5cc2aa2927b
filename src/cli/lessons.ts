// Lessons and answers on disk.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { host } from '#host';
import { InputError } from '../base/input-error.ts';
import { readSourceFile } from '../base/read-file.ts';
import { type Exercise, exercisesOf, type Lesson, readLessons } from '../learn/lesson.ts';
import type { Texts } from '../learn/markup.ts';

export const isFolder = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** As people count: 2 comes before 10. */
export const namesIn = (folder: string): string[] =>
  readdirSync(folder)
    .filter((name) => !name.startsWith('.'))
    .sort(new Intl.Collator('en', { numeric: true }).compare);

/** The lesson in a file, or those in a folder's Markdown files. */
export function lessonsAt(path: string): Lesson[] {
  const paths = isFolder(path)
    ? namesIn(path)
        .filter((name) => name.endsWith('.md'))
        .map((name) => join(path, name))
    : [path];
  return readLessons(paths.map((file) => readSourceFile(file)));
}

/** What `--set` names. */
export function problemSet(path = join(host.installFolder(), 'docs', 'course')): Lesson[] {
  const lessons = lessonsAt(path);
  if (exercisesOf(lessons).length === 0)
    throw new InputError(`${path} has no heading such as \`## Exercise 1: A title\``);
  return lessons;
}

/** `folder` holds a folder for each exercise. */
export function answersIn(folder: string, { id, statement }: Exercise): Texts {
  return Object.fromEntries(
    Object.keys(statement)
      .filter((name) => existsSync(join(folder, id, name)))
      .map((name) => [name, readSourceFile(join(folder, id, name)).text]),
  );
}
