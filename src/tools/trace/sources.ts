// The files that a trace speaks of, and which of their lines have code.
import { locate, type SourceFile, type Span } from '../../base/span.ts';
import type { Site } from '../../base/trace.ts';
import type { Contract } from '../../contract/contract.ts';
import { decodeSourceMap, spanOfRange } from '../../contract/source-map.ts';

/**
 * The compiler puts code that belongs to no statement down to the contract or function around it.
 */
export function widthOf({ file, start }: Span): Site['width'] {
  const beginning = file.text.slice(start, start + 16);
  if (/^(abstract|contract|library)\b/.test(beginning)) return 'contract';
  return /^(function|modifier|constructor|receive|fallback)\b/.test(beginning)
    ? 'function'
    : undefined;
}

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
