import { InputError } from '../base/input-error.ts';
import { parseExpression } from '../lang/act/parse/parse-specs.ts';
import type { Expression } from '../lang/act/syntax.ts';
import { LemmaFiles } from '../lang/k/lemma-files.ts';
import { loadProjectFiles } from '../project/project.ts';
import { plain } from '../report/words.ts';
import { type Library, loadLibrary } from '../tasks/lemmas.ts';
import { type RewriteTrace, traceOf } from '../tools/simplify.ts';
import { LemmaLibrary } from '../verify/lemmas/library.ts';
import { notify, print } from './terminal.ts';

export interface SimplifyFlags {
  readonly assume?: readonly string[];
  readonly json?: boolean;
}

const MAX_SHOWN_STEPS = 200;
const MAX_STEPS_OF_A_LOOP = 6;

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

function traceText({
  term,
  steps,
  result,
  stopped,
  nearMisses,
  unusableLemmas,
  trustedLemmas,
  warnings,
}: RewriteTrace): string {
  const listed = steps.slice(0, stopped ? MAX_STEPS_OF_A_LOOP : MAX_SHOWN_STEPS);
  return [
    term,
    ...listed.map(({ rule, before, after }) => `  [${rule}]  ${before}  =>  ${after}`),
    ...(listed.length < steps.length ? [`  (${steps.length - listed.length} more steps)`] : []),
    stopped ? `stopped: ${stopped}` : `=> ${result}`,
    ...nearMisses.map(
      (miss) => `near miss: [${miss.rule}] matches ${miss.term}, but needs ${miss.needs}`,
    ),
    ...unusableLemmas.map(({ name, reason }) => `not usable: [${name}] matches, but is ${reason}`),
    ...(trustedLemmas.length > 0 ? [`trusts: ${trustedLemmas.join(', ')}`] : []),
    ...warnings.map((warning) => `warning: ${warning}`),
  ].join('\n');
}

export function simplifyCommand(
  term: string,
  path: string,
  { assume = [], json }: SimplifyFlags,
): number {
  const library = libraryAt(path);
  const operators = library.files.sources.flatMap((source) => source.operators);
  const read = (text: string, name: string): Expression =>
    parseExpression({ path: name, text }, { operators });
  const trace = traceOf(
    read(term, 'term'),
    assume.map((condition) => read(condition, '--assume')),
    library,
  );
  print(json ? JSON.stringify(trace, undefined, 2) : plain(traceText(trace)));
  return trace.stopped ? 3 : 0;
}
