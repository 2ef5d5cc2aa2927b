// The files that a trace speaks of, and which of their lines have code.
import { locate, type SourceFile, type Span } from '../../base/span.ts';
import type { Contract } from '../../contract/contract.ts';
import { decodeSourceMap, spanOfRange } from '../../contract/source-map.ts';

const beginning = ({ file, start }: Span): string => file.text.slice(start, start + 16);

/**
 * The compiler puts code that belongs to no statement down to the contract or function around it.
 */
export const isWholeContract = (span: Span): boolean =>
  /^(abstract|contract|library)\b/.test(beginning(span));
export const isWholeFunction = (span: Span): boolean =>
  /^(function|modifier|constructor|receive|fallback)\b/.test(beginning(span));

export type Lines = Map<string, { readonly file: SourceFile; readonly lines: Set<number> }>;

export function linesOf(all: Lines, file: SourceFile): Set<number> {
  if (!all.has(file.path)) all.set(file.path, { file, lines: new Set() });
  return all.get(file.path)!.lines;
}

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
      if (span && !isWholeContract(span)) linesOf(all, span.file).add(locate(span).line);
    }
  }
  runnableMemo.set(contracts, all);
  return all;
}
