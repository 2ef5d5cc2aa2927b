// Gathers results and traces into a report, with each file in it once.
import manifest from '../../package.json' with { type: 'json' };
import { host } from '#host';
import { readSourceFile } from '../base/read-file.ts';
import type { Result } from '../base/result.ts';
import type { Trace } from '../base/trace.ts';
import { coverageText } from './coverage.ts';
import type { Report, ReportedFile } from './data.ts';
import { portablePath } from './text.ts';

const { basename, resolve } = host.paths;

interface Selection {
  readonly only?: readonly string[];
  readonly shard?: { readonly index: number; readonly count: number };
}

function leftOutBy({ only, shard }: Selection, results: readonly Result[]): string[] {
  const hasTests = results.some(({ kind }) => kind === 'test');
  return [
    ...(only ? [`Only names that match ${only.join(' or ')} were checked.`] : []),
    ...(shard && shard.count > 1
      ? [`This is shard ${shard.index} of ${shard.count}; the others are left out.`]
      : []),
    ...(hasTests ? ['Any invariant_ tests are left out; kact fuzz runs them.'] : []),
  ];
}

export class ReportBuilder {
  private readonly files = new Map<string, ReportedFile & { readonly index: number }>();
  private readonly traces = new Map<
    Result,
    Omit<Trace, 'files'> & { files: { index: number; reached: readonly number[] }[] }
  >();

  private file(path: string, text: () => string): ReportedFile & { readonly index: number } {
    if (!this.files.has(path))
      this.files.set(path, {
        path: portablePath(path),
        text: text(),
        lines: {},
        index: this.files.size,
      });
    return this.files.get(path)!;
  }

  readonly add = (result: Result, { files, ...steps }: Trace): void => {
    this.traces.set(result, {
      ...steps,
      files: files.map(({ path, text, reached, runnable }) => {
        const { lines, index } = this.file(path, () => text);
        for (const line of runnable) lines[line] ??= [];
        return { index, reached };
      }),
    });
  };

  build(path: string, all: readonly Result[], selection: Selection = {}): Report {
    const results = all.filter(({ kind }) => kind !== 'coverage');
    for (const { location } of results)
      if (location) this.file(location.file, () => readSourceFile(location.file).text);
    const files = [...this.files.values()].map(({ path: name, text, lines }) => ({
      path: name,
      text,
      lines,
    }));
    return {
      title: basename(resolve(path)),
      version: manifest.version,
      files,
      leftOut: leftOutBy(selection, results),
      gaps: all.flatMap(({ coverage }) => (coverage && coverageText(coverage)) || []),
      results: results.map((result, i) => {
        const trace = this.traces.get(result);
        for (const { index, reached } of trace?.files ?? [])
          for (const line of reached) files[index].lines[line]?.push(i);
        const portable = JSON.parse(JSON.stringify(result), (key, value: unknown) =>
          key === 'file' && typeof value === 'string' ? portablePath(value) : value,
        ) as Result;
        return {
          paths: result.paths,
          ...trace,
          result: portable,
          files: trace?.files.map(({ index }) => index) ?? [],
        };
      }),
    };
  }
}
