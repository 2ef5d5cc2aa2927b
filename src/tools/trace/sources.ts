// The files that a trace speaks of, and which of their lines have code.
import { locate, type SourceFile } from '../../base/span.ts';
import type { Contract } from '../../contract/contract.ts';
import { decodeSourceMap, spanOfRange, widthOf } from '../../contract/source-map.ts';

type Lines = Map<string, { readonly file: SourceFile; readonly lines: Set<number> }>;

const runnableMemo = new WeakMap<readonly Contract[], Lines>();

/** The lines that the project's own contracts have code for, those that they inherit included. */
export function runnableLines(contracts: readonly Contract[]): Lines {
  if (runnableMemo.has(contracts)) return runnableMemo.get(contracts)!;
  const all: Lines = new Map();
  for (const { isOwn, runtime, creation, sources } of contracts) {
    const entries = isOwn
      ? [runtime, creation].flatMap((bytecode) =>
          bytecode ? [...decodeSourceMap(bytecode).values()] : [],
        )
      : [];
    for (const range of new Map(
      entries.map((entry) => [`${entry.source} ${entry.start}`, entry]),
    ).values()) {
      const span = spanOfRange(sources, range);
      if (!span || widthOf(span) === 'contract') continue;
      const { file } = span;
      if (!all.has(file.path)) all.set(file.path, { file, lines: new Set() });
      all.get(file.path)!.lines.add(locate(span).line);
    }
  }
  runnableMemo.set(contracts, all);
  return all;
}
