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

export function locate({ file, start }: Span): Location {
  const before = file.text.slice(0, start).split(/\r\n|\r|\n/);
  const lineStart = start - before[before.length - 1].length;
  const [lineText] = file.text.slice(lineStart).split(/[\r\n]/, 1);
  return { file: file.path, line: before.length, column: start - lineStart + 1, lineText };
}
