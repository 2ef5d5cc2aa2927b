// What every command that proves has in common.
import { exitStatus, load, type LoadOptions, resultText } from '../index.ts';
import { summaryText } from '../report/text.ts';
import type { ProofFlags } from './options.ts';
import { hideStatus, notify, print, showStatus } from './terminal.ts';

/** Proves, prints the results, and gives the exit status. Flags that are not the run's own go to the loader. */
export async function runCommand(kind: LoadOptions['kind'], path: string, { json, timeout, shard, ...options }: ProofFlags): Promise<number> {
  try {
    showStatus(() => 'reading and compiling');
    const suite = await load(path, { ...options, kind, onNotice: notify });
    const results = await suite.prove({
      timeout,
      shard,
      onResult: json ? undefined : (result) => print(resultText(result)),
      onProgress: ({ done, total, running }) => showStatus(() => `${done}/${total} ${running.join(', ')}`),
    });
    print(json ? JSON.stringify({ results }, undefined, 2) : summaryText(results, performance.now() / 1000));
    return exitStatus(results);
  } finally {
    hideStatus();
  }
}
