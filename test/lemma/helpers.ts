import * as assert from 'uvu/assert';
import { InputError } from '../../src/base/input-error.ts';
import { reported, type Result } from '../../src/kernel/proof/index.ts';
import { LemmaFiles } from '../../src/lang/k/lemma-files.ts';
import { LemmaLibrary } from '../../src/verify/lemmas/library.ts';

export function libraryOf(text, options = {}) {
  const files = new LemmaFiles([{ path: '/project/lemmas.k', text }], { cache: false, ...options });
  files.checkDefinitions();
  const library = new LemmaLibrary(files);
  return library;
}

/** The outcome of each lemma, by name. */
export function outcomesOf(text, options = {}) {
  const library = libraryOf(text, options);
  return Object.fromEntries(
    library.lemmas.map((lemma) => [lemma.name, reported(library.check(lemma))]),
  );
}

export const verdictsOf = (text, options = {}) =>
  Object.fromEntries(
    Object.entries<Result>(outcomesOf(text, options)).map(([name, { verdict }]) => [name, verdict]),
  );

export function refusalOf(text) {
  try {
    outcomesOf(text);
  } catch (error) {
    if (error instanceof InputError) return error.render();
    throw error;
  }
  return assert.unreachable('it was accepted');
}
