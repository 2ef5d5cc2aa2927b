// What every command that proves has in common.
import {
  exitStatus,
  type LoadOptions,
  type ProveOptions,
  type Result,
  resultText,
} from '../index.ts';
import { coverageText } from '../report/coverage.ts';
import { lemmaUseOf } from '../report/lemmas.ts';
import { summaryText } from '../report/text.ts';
import { plain } from '../report/words.ts';
import { load } from '../run/suite.ts';
import { prepareFiles, prepareFolder, writeFoundryTests, writeResults } from './files.ts';
import type { ProofFlags } from './options.ts';
import { BAD_INPUT, hideStatus, notify, print, showStatus } from './terminal.ts';

interface Recorder extends Pick<ProveOptions, 'onTrace'> {
  onResults(results: readonly Result[]): void;
}

function printResult(result: Result): void {
  const text =
    result.kind === 'coverage'
      ? result.coverage && coverageText(result.coverage)
      : resultText(result);
  if (text) print(result.kind === 'coverage' ? plain(text) : text);
  if (result.gas) print(plain(result.gas.replace(/^/gm, '    ')));
}

/**
 * Proves, prints the results, and gives the exit status. Flags that are not the run's own go to the
 * loader.
 */
export async function runCommand(
  kind: LoadOptions['kind'],
  path: string,
  { watch, ...flags }: ProofFlags,
  recorder?: Recorder,
): Promise<number> {
  if (!watch) return runOnce(kind, path, flags, 0, recorder);
  return (await import('./watch.ts')).watching(path, (observations) =>
    runOnce(kind, path, { ...flags, observations }, performance.now(), recorder),
  );
}

async function runOnce(
  kind: LoadOptions['kind'],
  path: string,
  flags: ProofFlags & Pick<LoadOptions, 'observations'>,
  started: number,
  recorder?: Recorder,
): Promise<number> {
  const { json, junit, sarif, timeout, shard, export: folder, ...options } = flags;
  prepareFiles(junit, sarif);
  prepareFolder(folder);
  const faults = new Set<string>();
  try {
    showStatus(() => 'reading and compiling');
    const suite = await load(path, {
      ...options,
      kind,
      exports: folder === undefined ? undefined : true,
      onNotice: notify,
      onFault: (fault) => void faults.add(fault.render()),
    });
    const all = await suite.prove({
      timeout,
      shard,
      onResult: json ? undefined : printResult,
      onTrace: recorder?.onTrace,
      onProgress: ({ done, total, running }) =>
        showStatus(() => `${done}/${total} ${running.join(', ')}`),
    });
    const results = all.filter((result) => result.kind !== 'coverage');
    const coverage = kind === 'specs' ? all.flatMap((result) => result.coverage ?? []) : undefined;
    const isTraceable = kind === 'specs' || kind === 'tests' || kind === 'specs or tests';
    if (json)
      print(JSON.stringify({ results, coverage, lemmas: lemmaUseOf(results) }, undefined, 2));
    else
      print(
        summaryText(results, (performance.now() - started) / 1000, isTraceable ? path : undefined),
      );
    await writeResults(flags, results);
    if (folder !== undefined) writeFoundryTests(folder, results).forEach(notify);
    recorder?.onResults(all);
    for (const fault of faults) notify(fault);
    return faults.size > 0 ? BAD_INPUT : exitStatus(results);
  } finally {
    hideStatus();
  }
}
