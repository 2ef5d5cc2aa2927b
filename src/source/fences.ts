import { InputError } from './input-error.ts';
import { textOf, type SourceFile, type Span } from './span.ts';

export interface CodeBlock {
  /** The language in lower case: `k` for both ```k and ```{.k .extra}. Empty when there is none. */
  readonly tag: string;
  /** Each line without its ending and without the margin of the list or quotation that holds the block. */
  readonly lines: readonly Span[];
}

const MAX_LINES = 1_000_000;
const OPENING = /^([ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)(`{3,}(?=[^`]*$)|~{3,})[ \t{.]*([\w-]*)/;
const CLOSING = /^[ \t]*(`{3,}|~{3,})[ \t]*$/;
const INDENTED = /^(?: {4}|\t)/;

export function isMarkdown({ path }: SourceFile): boolean {
  return /\.(md|markdown)$/i.test(path);
}

export function linesOf({ file, start, end }: Span): Span[] {
  const lines: Span[] = [];
  let from = start;
  for (const ending of file.text.slice(start, end).matchAll(/\r\n?|\n/g)) {
    lines.push({ file, start: from, end: start + ending.index });
    from = start + ending.index + ending[0].length;
    if (lines.length > MAX_LINES) {
      throw new InputError('this file has more than the limit of 1,000,000 lines.', { file, start: from, end: from });
    }
  }
  return [...lines, { file, start: from, end }];
}

/** The code of a file: all of it, or in Markdown the blocks whose tag is `wanted`. */
export function codeOf(file: SourceFile, wanted: (tag: string) => boolean): (readonly Span[])[] {
  if (!isMarkdown(file)) return [linesOf({ file, start: 0, end: file.text.length })];
  return codeBlocks(file)
    .filter(({ tag, lines }) => wanted(tag) && lines.length > 0)
    .map(({ lines }) => lines);
}

/** The fenced and the indented code blocks of a Markdown file, outside HTML comments. */
export function codeBlocks(file: SourceFile): CodeBlock[] {
  const lines = linesOf({ file, start: 0, end: file.text.length });
  const texts = lines.map(textOf);
  const blocks: CodeBlock[] = [];
  const firstFrom = (from: number, stops: (text: string) => boolean): number => {
    while (from < texts.length && !stops(texts[from])) from++;
    return from;
  };

  for (let at = 0; at < lines.length; at++) {
    const opening = OPENING.exec(texts[at]);
    if (opening) {
      const [, margin, fence, tag] = opening;
      const marginPattern = margin.includes('>') ? /^[ \t>]*/ : /^[ \t]*/;
      const marginOf = (text: string): number => marginPattern.exec(text.slice(0, margin.length))![0].length;
      const end = firstFrom(at + 1, (text) => CLOSING.exec(text.slice(marginOf(text)))?.[1].startsWith(fence) ?? false);
      const inside = lines.slice(at + 1, end).map((line) => ({ ...line, start: line.start + marginOf(textOf(line)) }));
      blocks.push({ tag: tag.toLowerCase(), lines: inside });
      at = end;
    } else if (/^ {0,3}<!--/.test(texts[at])) {
      at = firstFrom(at, (text) => text.includes('-->'));
    } else if (INDENTED.test(texts[at]) && texts[at].trim() && !texts[at - 1]?.trim()) {
      const end = firstFrom(at + 1, (text) => OPENING.test(text) || (!INDENTED.test(text) && text.trim() !== ''));
      blocks.push({ tag: '', lines: lines.slice(at, end) });
      at = end - 1;
    }
  }
  return blocks;
}
