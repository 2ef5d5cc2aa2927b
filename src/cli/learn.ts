// The student's and the teacher's commands.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { host } from '#host';
import { cacheKey } from '../base/cache.ts';
import { catching, InputError } from '../base/input-error.ts';
import { isBegun, type Mark } from '../learn/check.ts';
import { type Exercise, exercisesOf, type Lesson } from '../learn/lesson.ts';
import type { Texts } from '../learn/markup.ts';
import { marksCsv, scoreOf, type StudentMarks } from '../learn/marks.ts';
import { resultText } from '../report/text.ts';
import { plain, plural } from '../report/words.ts';
import { buildId } from '../run/build-id.ts';
import { Examiner } from './examiner.ts';
import { prepareFiles, prepareFolder, writeFile } from './files.ts';
import { answersIn, isFolder, lessonsAt, namesIn, problemSet } from './lessons.ts';
import { notify, print } from './terminal.ts';

export interface LearnFlags {
  readonly hint?: number | true;
  readonly set?: string;
  readonly timeout?: number;
  readonly json?: boolean;
}

export type StartFlags = Pick<LearnFlags, 'set'>;

export interface MarkFlags extends Pick<LearnFlags, 'set' | 'timeout'> {
  readonly out: string;
}

const toBeSolved = (lessons: readonly Lesson[]): Exercise[] =>
  exercisesOf(lessons).filter(({ isExample }) => !isExample);

export function startCommand(folder: string, { set }: StartFlags): void {
  const lessons = problemSet(set);
  const writeNew = (within: string, files: Texts): void => {
    prepareFolder(within);
    for (const [name, text] of Object.entries(files))
      if (!existsSync(join(within, name))) writeFile(join(within, name), text);
  };
  writeNew(folder, Object.fromEntries(lessons.map(({ file }) => [basename(file.path), file.text])));
  // The empty configuration makes each a project of its own, whatever lies around it.
  for (const { id, given, statement } of exercisesOf(lessons))
    writeNew(join(folder, id), { ...given, ...statement, 'kact.json': '{}\n' });
  const exercises = toBeSolved(lessons);
  const first = lessons.find((lesson) => exercisesOf([lesson]).length > 0)!;
  print(
    plain(`${folder} holds ${plural(exercises.length, 'exercise')}, each in a folder of its own.`),
  );
  print(
    plain(
      `Go there, read ${basename(first.file.path)}, and check an answer with: kact learn ${exercises.at(0)?.id ?? ''}`,
    ),
  );
}

interface Work {
  /** It holds a folder for each exercise. */
  readonly folder: string;
  readonly lessons: Lesson[];
  /** Set if the path is within the folder of one. */
  readonly exercise?: Exercise;
}

function locateWork(path: string, set: string | undefined): Work {
  if (!existsSync(path))
    throw new InputError(
      `there is no ${path} here. Run this in the folder that \`kact learn start\` made`,
    );
  const target = isFolder(path) ? resolve(path) : dirname(resolve(path));
  const lessons = set === undefined ? lessonsAt(target) : problemSet(set);
  if (exercisesOf(lessons).some(({ id }) => isFolder(join(target, id))))
    return { folder: target, lessons };
  const above = set === undefined ? lessonsAt(dirname(target)) : lessons;
  const exercise = exercisesOf(above).find(({ id }) => id === basename(target));
  if (!exercise)
    throw new InputError(
      `there are no exercises in ${path}. Get the course with \`kact learn start\`, or name the problem set with --set`,
    );
  if (exercise.isExample)
    throw new InputError(
      `${exercise.id} is a worked example. Run the lesson's command in its folder`,
    );
  return { folder: dirname(target), lessons: above, exercise };
}

function hintsText({ id, hints }: Exercise, count: number): string {
  const more =
    count < hints.length
      ? `For another, add --hint ${count + 1}.`
      : `Exercise ${id} has no more hints.`;
  return [...hints.slice(0, count).map((hint, i) => `Hint ${i + 1}: ${hint}`), more].join('\n\n');
}

/** Only a pass is kept, since a failure may be one of the time limit. */
async function markOf(examiner: Examiner, exercise: Exercise, answers: Texts): Promise<Mark> {
  const key = cacheKey(buildId(), JSON.stringify([exercise, answers]));
  const mark = host.cache.read<Mark>('marks', key) ?? (await examiner.check(exercise, answers));
  if (mark.outcome === 'passed') host.cache.write('marks', key, mark);
  return mark;
}

function markText({ id, title }: Exercise, { outcome, message }: Mark): string {
  const word = host.styled(outcome === 'passed' ? 'green' : 'red', outcome.padEnd(10));
  return `${word} ${plain(`${id}: ${title}\n${message.replace(/^/gm, '    ')}`)}`;
}

export async function learnCommand(
  path: string,
  { hint, set, timeout, json }: LearnFlags,
): Promise<number> {
  const { folder, lessons, exercise: chosen } = locateWork(path, set);
  if (hint !== undefined) {
    if (!chosen) throw new InputError('name the exercise, as in `kact learn 1.1 --hint`');
    print(plain(hintsText(chosen, Number(hint))));
    return 0;
  }
  const all = toBeSolved(lessons);
  const asked = chosen
    ? [chosen]
    : all.filter((exercise) => isBegun(exercise, answersIn(folder, exercise)));
  const marks: (Mark & Pick<Exercise, 'id'>)[] = [];
  const examiner = new Examiner(timeout);
  try {
    for (const exercise of asked) {
      const mark = await markOf(examiner, exercise, answersIn(folder, exercise));
      marks.push({ id: exercise.id, ...mark });
      if (json) continue;
      if (chosen) for (const result of mark.results) print(resultText(result));
      print(markText(exercise, mark));
    }
  } finally {
    examiner.close();
  }
  const passed = new Set(marks.filter(({ outcome }) => outcome === 'passed').map(({ id }) => id));
  const next = all.slice(chosen ? all.indexOf(chosen) : 0).find(({ id }) => !passed.has(id));
  if (json) print(JSON.stringify({ exercises: marks }, undefined, 2));
  else if (!chosen) print(`${passed.size} of ${plural(all.length, 'exercise')} passed.`);
  if (next && !json)
    print(
      next === chosen
        ? 'For a hint, add --hint.'
        : plain(`Next: exercise ${next.id}, ${next.title}`),
    );
  return passed.size === marks.length ? 0 : 1;
}

export async function markCommand(folder: string, { set, out, timeout }: MarkFlags): Promise<void> {
  const exercises = toBeSolved(problemSet(set));
  const students = isFolder(folder)
    ? namesIn(folder).filter((name) => isFolder(join(folder, name)))
    : [];
  const hasWork = (student: string): boolean =>
    exercises.some(({ id }) => isFolder(join(folder, student, id)));
  if (!students.some(hasWork))
    throw new InputError(
      `there are no submissions in ${folder}. It needs a folder for each student, with a folder for each exercise in it, such as ${join(folder, 'ada', exercises.at(0)?.id ?? '1')}`,
    );
  prepareFiles(out);
  const marks: StudentMarks[] = [];
  const examiner = new Examiner(timeout);
  try {
    for (const student of students) {
      if (!hasWork(student)) notify(`${join(folder, student)} holds no exercise's folder`);
      const outcomes: Mark['outcome'][] = [];
      for (const exercise of exercises) {
        const answers = catching<Texts | undefined>(
          () => answersIn(join(folder, student), exercise),
          () => undefined,
        );
        outcomes.push(answers ? (await markOf(examiner, exercise, answers)).outcome : 'bad input');
      }
      marks.push({ student, outcomes });
      print(plain(`${student}: ${scoreOf(outcomes)} of ${exercises.length}`));
    }
  } finally {
    examiner.close();
  }
  writeFile(
    out,
    marksCsv(
      exercises.map(({ id }) => id),
      marks,
    ),
  );
  notify(`wrote ${out}`);
}
