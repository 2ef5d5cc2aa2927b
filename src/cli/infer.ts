import type { Result } from '../index.ts';
import { load } from '../run/suite.ts';
import { behavioursIn, draftSummary, specText } from '../report/drafts.ts';
import type { ProofFlags } from './options.ts';
import { hideStatus, notify, print, showStatus } from './terminal.ts';

export type InferFlags = Pick<
  ProofFlags,
  'json' | 'offline' | 'cache' | 'only' | 'jobs' | 'memory' | 'timeout'
>;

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
