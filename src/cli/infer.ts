import { load, type Result } from '../index.ts';
import { plain, plural } from '../report/words.ts';
import type { ProofFlags } from './options.ts';
import { hideStatus, notify, print, showStatus } from './terminal.ts';

export type InferFlags = Pick<
  ProofFlags,
  'json' | 'offline' | 'cache' | 'only' | 'jobs' | 'memory' | 'timeout'
>;

const PREFACE = `// Drafted by kact from the code. These behaviours describe what the code does, bugs included, so that they prove shows nothing
// about whether it is right. Read each against what you meant, and where they differ, change the spec and let the proof fail.`;

/** A task that was stopped has no draft of its own. */
const textOf = ({ name, draft, reason }: Result): string =>
  draft ?? `// Not drafted: ${name}\n// ${reason?.replace(/\s+/g, ' ')}`;

export const specText = (results: readonly Result[]): string =>
  plain([PREFACE, ...results.map(textOf)].join('\n\n'));

export const behavioursIn = (results: readonly Result[]): number =>
  specText(results).match(/^(behaviour|failure) /gm)?.length ?? 0;

export function draftSummary(results: readonly Result[]): string {
  const [count, missing] = [
    behavioursIn(results),
    results.filter(({ verdict }) => verdict !== 'proved').map(({ name }) => name),
  ];
  const gaps =
    missing.length === 0 ? '' : ` Comments say what is missing for ${missing.join(', ')}.`;
  return `${plural(count, 'behaviour')} drafted and proved.${gaps}`;
}

export async function drafts(
  path: string,
  { json: _json, timeout, ...options }: InferFlags,
): Promise<Result[]> {
  try {
    showStatus(() => 'reading and compiling');
    const suite = await load(path, { ...options, kind: 'drafts', onNotice: notify });
    return await suite.prove({
      timeout,
      onProgress: ({ done, total, running }) =>
        showStatus(() => `${done}/${total} ${running.join(', ')}`),
    });
  } finally {
    hideStatus();
  }
}

/** A function that has no draft is no failure of the command, so long as another has one. */
export async function inferCommand(path: string, flags: InferFlags): Promise<number> {
  const results = await drafts(path, flags);
  print(
    flags.json
      ? JSON.stringify({ results, spec: specText(results) }, undefined, 2)
      : specText(results),
  );
  notify(draftSummary(results));
  return behavioursIn(results) > 0 ? 0 : 3;
}
