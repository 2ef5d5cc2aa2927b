// The lemma bench: a term, rewritten by the project's lemmas, or made the left side of a new one.
import { PROJECT_FOLDER } from '../../host/browser/files.ts';
import { variablesOfRule } from '../../lang/k/translate.ts';
import { BLANK, type Texts } from '../../learn/markup.ts';
import { loadProjectFiles } from '../../project/project.ts';
import { type Library, loadLibrary } from '../../tasks/lemmas.ts';
import { abridged, readTerm, traceOfText } from '../../tools/simplify.ts';
import type { Rewriting } from '../protocol.ts';
import { stage } from './project.ts';

/** A file with a blank in it cannot be read yet, and a project needs at least one file. */
function libraryOf(files: Texts): Library {
  const readable = Object.entries(files).filter(([, text]) => !text.includes(BLANK));
  stage({ 'empty.k': '', ...Object.fromEntries(readable) });
  return loadLibrary(loadProjectFiles(PROJECT_FOLDER), {}, true);
}

export const rewrite = ({ files, term, assumption }: Rewriting): ReturnType<typeof abridged> =>
  abridged(traceOfText(term, assumption ? [assumption] : [], libraryOf(files)));

/** A term's unknowns may have any names, and a rule's variables need capitals. */
export function lemmaText({
  files,
  term,
  assumption,
  right,
}: Rewriting & { readonly right: string }): string {
  const library = libraryOf(files);
  const sides = [term, right, assumption]
    .filter(Boolean)
    .map((text) => readTerm({ path: 'term', text }, library));
  const unknowns = variablesOfRule(sides, [], library.definitions, true).map(({ name }) => name);
  const asVariable = (word: string): string => {
    if (!unknowns.includes(word) || /^[A-Z]/.test(word)) return word;
    let name = word[0].toUpperCase() + word.slice(1);
    while (unknowns.includes(name)) name += '1';
    return name;
  };
  const body = `${term} => ${right}${assumption && ` requires ${assumption}`}`;
  let number = 1;
  while (library.lemmas.some(({ name }) => name === `lemma-${number}`)) number++;
  return `rule [lemma-${number}]: ${body.replace(/#?\w+/g, asVariable)} [simplification]\n`;
}
