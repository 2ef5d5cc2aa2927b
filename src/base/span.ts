import { getOrCompute } from './maps.ts';

/** A text that a user wrote. Offsets count UTF-16 units of `text`, which has no BOM. */
export interface SourceFile {
  readonly path: string;
  readonly text: string;
}

export interface Span {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

/** A name, and where it was written. */
export interface Identifier {
  readonly name: string;
  readonly span: Span;
}

/** A span as people and JSON read it; lines and columns count from 1. */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly lineText: string;
}

export function textOf(span: Span): string {
  return span.file.text.slice(span.start, span.end);
}

const lineStartsMemo = new WeakMap<SourceFile, readonly number[]>();

function lineStartsIn(file: SourceFile): readonly number[] {
  return getOrCompute(lineStartsMemo, file, () => [
    0,
    ...Array.from(file.text.matchAll(/\r\n?|\n/g), (ending) => ending.index + ending[0].length),
  ]);
}

export function locate({ file, start }: Span): Location {
  const starts = lineStartsIn(file);
  let line = 1;
  for (let after = starts.length; line < after;) {
    const middle = (line + after) >> 1;
    if (starts[middle] <= start) line = middle + 1;
    else after = middle;
  }
  const lineText = file.text.slice(starts[line - 1], starts[line]).replace(/[\r\n]+$/, '');
  return { file: file.path, line, column: start - starts[line - 1] + 1, lineText };
}

/** The text of something that was written, on one line. */
export const spelled = ({ span }: { readonly span: Span }): string =>
  textOf(span).replace(/\s*\\?\n\s*/g, ' ');
