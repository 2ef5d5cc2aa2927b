// Reads a lesson: one Markdown file that holds its prose, its contracts and its exercises.
import { lexer, type Token, type Tokens } from 'marked';
import { InputError } from '../base/input-error.ts';
import type { SourceFile, Span } from '../base/span.ts';
import { didYouMean } from '../base/suggest.ts';
import { BLANK, closesFold, fileNameOf, foldOpenedBy, isFileName, type Texts } from './markup.ts';

/** The given files with a mistake in them, which a good answer notices. */
export interface Fault {
  readonly description: string;
  readonly files: Texts;
}

/**
 * A small project within a lesson. The student gets the `given` files and fills in the blanks of
 * the `statement`. An answer must prove of the given files, and be refuted by each fault. A worked
 * example is an exercise with nothing left to do.
 */
export interface Exercise {
  readonly id: string;
  readonly title: string;
  readonly isExample: boolean;
  readonly given: Texts;
  readonly statement: Texts;
  readonly faults: readonly Fault[];
  /** Words that may not stand in a blank. */
  readonly banned: readonly string[];
  /** In Markdown, the gentlest first. */
  readonly hints: readonly string[];
}

/** A heading, and all up to the next. */
export interface Section {
  readonly tokens: readonly Token[];
  readonly exercise?: Exercise;
}

export interface Lesson {
  readonly file: SourceFile;
  readonly title: string;
  readonly sections: readonly Section[];
}

type Block = Token & { readonly span: Span };

const EXERCISE_HEADING = /^(Exercise|Example) (\w[\w.-]*): +(.+)/;

function blocksOf(file: SourceFile): Block[] {
  let end = 0;
  return lexer(file.text).map((token) => {
    const start = Math.max(end, file.text.indexOf(token.raw, end));
    end = start + token.raw.length;
    return { ...token, span: { file, start, end } };
  });
}

function filesIn(blocks: readonly Block[]): Texts {
  const files: Record<string, string> = {};
  for (const block of blocks) {
    const name = fileNameOf(block);
    if (name === undefined) continue;
    if (!isFileName(name))
      throw new InputError(`\`${name}\` is not the name of a .sol, .act or .k file`, block.span);
    if (name in files) throw new InputError(`there is already a file named ${name}`, block.span);
    files[name] = `${(block as Tokens.Code).text}\n`;
  }
  return files;
}

/** The words in backticks on the lines that begin with this label. */
function listed(label: string, blocks: readonly Block[]): { word: string; span: Span }[] {
  return blocks.flatMap(({ type, raw, span }) =>
    (type === 'paragraph' ? raw.split('\n') : [])
      .filter((line) => line.startsWith(`${label}:`))
      .flatMap((line) => [...line.matchAll(/`(.+?)`/g)].map(([, word]) => ({ word, span }))),
  );
}

function hintsIn(blocks: readonly Block[]): string[] {
  return blocks.flatMap((block, index) => {
    if (block.type === 'html' && !closesFold(block) && foldOpenedBy(block) === undefined)
      throw new InputError(
        'put a blank line after `<details><summary>...</summary>`, and before and after `</details>`',
        block.span,
      );
    if (!foldOpenedBy(block)?.startsWith('Hint')) return [];
    const rest = blocks.slice(index + 1);
    const end = rest.findIndex(closesFold);
    if (end < 0) throw new InputError('this hint has no `</details>`', block.span);
    const inside = rest.slice(0, end).map(({ raw }) => raw);
    return [inside.join('').trim()];
  });
}

/** Each `-` text of the hunk must stand once in the given files. The `+` lines after it replace it. */
function faultFrom(hunk: string, given: Texts, span: Span): Fault {
  const [description, ...lines] = hunk.split('\n');
  const edits = [...`${lines.join('\n')}\n`.matchAll(/^((?:-.*\n)+)((?:\+.*\n)*)/gm)];
  if (edits.length === 0)
    throw new InputError(`the fault "${description}" has no \`-\` line`, span);
  const files = { ...given };
  for (const edit of edits) {
    const [before, after] = edit.slice(1).map((part) => part.replace(/^[-+]/gm, '').trim());
    const pattern = new RegExp(before.replace(/[^\w\s]/g, '\\$&').replace(/\s+/g, '\\s+'), 'g');
    const homes = Object.keys(files).flatMap((name) =>
      (files[name].match(pattern) ?? []).map(() => name),
    );
    if (homes.length !== 1)
      throw new InputError(
        `\`${before}\` must stand once in the exercise's \`Files:\`, and stands there ${homes.length} times`,
        span,
      );
    files[homes[0]] = files[homes[0]].replace(pattern, () => after);
  }
  return { description, files };
}

function faultsIn(blocks: readonly Block[], given: Texts): Fault[] {
  return blocks.flatMap((block) => {
    if (block.type !== 'code' || block.lang !== 'diff') return [];
    const [start, ...hunks] = (block as Tokens.Code).text.split(/^@@ */m);
    if (start !== '')
      throw new InputError('begin each fault with `@@` and what is wrong', block.span);
    return hunks.map((hunk) => faultFrom(hunk, given, block.span));
  });
}

function titleOf([heading]: readonly Block[]): RegExpExecArray | undefined {
  if (heading.type !== 'heading') return undefined;
  const { text } = heading as Tokens.Heading;
  const match = EXERCISE_HEADING.exec(text);
  if (!match && /^Exercise\b/.test(text))
    throw new InputError('write this heading as `Exercise 1.2: A title`', heading.span);
  return match ?? undefined;
}

function exerciseIn(blocks: readonly Block[], shared: Texts): Exercise | undefined {
  const [, kind, id, title] = titleOf(blocks) ?? [];
  if (id === undefined) return undefined;
  const statement = filesIn(blocks);
  const given = Object.fromEntries(
    listed('Files', blocks).map(({ word, span }) => {
      if (Object.hasOwn(shared, word) && !(word in statement)) return [word, shared[word]];
      throw new InputError(
        word in statement
          ? `${word} is both given and to be filled in`
          : `no fence of this lesson is named \`${word}\`.${didYouMean(word, Object.keys(shared))}`,
        span,
      );
    }),
  );
  const isExample = kind === 'Example';
  if (!isExample && !Object.values(statement).some((text) => text.includes(BLANK)))
    throw new InputError(
      `this exercise needs a named fence, such as \`\`\`act answer.act, with a blank (${BLANK}) in it`,
      blocks[0].span,
    );
  return {
    id,
    title,
    isExample,
    given,
    statement,
    faults: faultsIn(blocks, given),
    banned: listed('Do not use', blocks).map(({ word }) => word),
    hints: hintsIn(blocks),
  };
}

function readLesson({ path, text }: SourceFile): Lesson {
  const file = { path, text: text.replace(/\r\n?/g, '\n') };
  const groups: Block[][] = [];
  for (const block of blocksOf(file)) {
    if (block.type === 'heading' || groups.length === 0) groups.push([]);
    groups.at(-1)!.push(block);
  }
  const shared = filesIn(groups.filter((blocks) => !titleOf(blocks)).flat());
  return {
    file,
    title: /^# +(.+)/m.exec(file.text)?.[1] ?? path,
    sections: groups.map((tokens) => ({ tokens, exercise: exerciseIn(tokens, shared) })),
  };
}

/** The worked examples too. */
export const exercisesOf = (lessons: readonly Lesson[]): Exercise[] =>
  lessons.flatMap(({ sections }) => sections.flatMap(({ exercise }) => exercise ?? []));

/** The lessons of one course or problem set. An id names a folder, so no two may share one. */
export function readLessons(files: readonly SourceFile[]): Lesson[] {
  const lessons = files.map(readLesson);
  const ids = new Set<string>();
  for (const { tokens, exercise } of lessons.flatMap(({ sections }) => sections)) {
    if (!exercise) continue;
    if (ids.has(exercise.id.toLowerCase()))
      throw new InputError(
        `there is already an exercise ${exercise.id}`,
        (tokens[0] as Block).span,
      );
    ids.add(exercise.id.toLowerCase());
  }
  return lessons;
}
