// What every command that proves has in common.
import { exitStatus, load, type LoadOptions, type Result, resultText } from '../index.ts';
import { coverageText } from '../report/coverage.ts';
import { plain, summaryText } from '../report/text.ts';
import type { ProofFlags } from './options.ts';
import { hideStatus, notify, print, showStatus } from './terminal.ts';

function printResult(result: Result): void {
  const text = result.kind === 'coverage' ? result.coverage && coverageText(result.coverage) : resultText(result);
  if (text) print(result.kind === 'coverage' ? plain(text) : text);
  if (result.gas) print(plain(result.gas.replace(/^/gm, '    ')));
}

/** Proves, prints the results, and gives the exit status. Flags that are not the run's own go to the loader. */
export async function runCommand(kind: LoadOptions['kind'], path: string, { json, timeout, shard, ...options }: ProofFlags): Promise<number> {
  try {
    showStatus(() => 'reading and compiling');
    const suite = await load(path, { ...options, kind, onNotice: notify });
    const all = await suite.prove({
      timeout,
      shard,
      onResult: json ? undefined : printResult,
      onProgress: ({ done, total, running }) => showStatus(() => `${done}/${total} ${running.join(', ')}`),
    });
    const results = all.filter((result) => result.kind !== 'coverage');
    const coverage = kind === 'specs' ? all.flatMap((result) => result.coverage ?? []) : undefined;
    print(json ? JSON.stringify({ results, coverage }, undefined, 2) : summaryText(results, performance.now() / 1000));
    return exitStatus(results);
  } finally {
    hideStatus();
  }
}
