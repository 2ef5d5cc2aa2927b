import { InputError } from '../base/input-error.ts';
import { LemmaFiles } from '../lang/k/lemma-files.ts';
import { loadProjectFiles } from '../project/project.ts';
import { plain } from '../report/words.ts';
import { type Library, loadLibrary } from '../tasks/lemmas.ts';
import { abridged, type RewriteTrace, traceOfText } from '../tools/simplify.ts';
import { LemmaLibrary } from '../verify/lemmas/library.ts';
import { notify, print } from './terminal.ts';

export interface SimplifyFlags {
  readonly assume?: readonly string[];
  readonly json?: boolean;
}

/** The current folder need not be a project, and then kact's own rules are all there is. */
function libraryAt(path: string): Library {
  let project;
  try {
    project = loadProjectFiles(path, { notify });
  } catch (error) {
    if (error instanceof InputError && path === '.' && !error.span)
      return new LemmaLibrary(new LemmaFiles([]));
    throw error;
  }
  return loadLibrary(project, { notify }, true);
}

function traceText(trace: RewriteTrace): string {
  const { steps, notes } = abridged(trace);
  const lines = steps.map(({ rule, before, after }) => `  [${rule}]  ${before}  =>  ${after}`);
  return [trace.term, ...lines, ...notes].join('\n');
}

export function simplifyCommand(
  term: string,
  path: string,
  { assume = [], json }: SimplifyFlags,
): number {
  const trace = traceOfText(term, assume, libraryAt(path));
  print(json ? JSON.stringify(trace, undefined, 2) : plain(traceText(trace)));
  return trace.stopped ? 3 : 0;
}
