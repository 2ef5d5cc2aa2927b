import { InputError } from './input-error.ts';
import { locate, textOf, type SourceFile, type Span } from './span.ts';

export interface CodeBlock {
  /** The language in lower case: `k` for both ```k and ```{.k .extra}. Empty when there is none. */
  readonly tag: string;
  /**
   * Each line without its ending and without the margin of the list or quotation that holds the
   * block.
   */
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
      throw new InputError('this file has more than the limit of 1,000,000 lines.', {
        file,
        start: from,
        end: from,
      });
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

/** A block that was left open would hide the specs or lemmas after it. */
function refuseSwallowed(
  opening: Span,
  inside: readonly Span[],
  isMistake: (fence: string) => boolean,
  what: string,
): void {
  for (const line of inside) {
    const [, , fence, tag = ''] = OPENING.exec(textOf(line)) ?? [];
    if (/^(act|k)$/i.test(tag) && isMistake(fence))
      throw new InputError(
        `this ${what} is not closed before the \`${tag}\` fence at line ${locate(line).line}`,
        opening,
      );
  }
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
      const marginOf = (text: string): number =>
        marginPattern.exec(text.slice(0, margin.length))![0].length;
      const end = firstFrom(
        at + 1,
        (text) => CLOSING.exec(text.slice(marginOf(text)))?.[1].startsWith(fence) ?? false,
      );
      // A fence that is meant to be shown stands in a longer one, or in one of the other kind.
      const wouldClose = (inner: string): boolean =>
        end === lines.length || inner.startsWith(fence);
      refuseSwallowed(lines[at], lines.slice(at + 1, end), wouldClose, 'fence');
      const inside = lines
        .slice(at + 1, end)
        .map((line) => ({ ...line, start: line.start + marginOf(textOf(line)) }));
      blocks.push({ tag: tag.toLowerCase(), lines: inside });
      at = end;
    } else if (/^ {0,3}<!--/.test(texts[at])) {
      const end = firstFrom(at, (text) => text.includes('-->'));
      const isUnclosed =
        end === lines.length || texts.slice(at + 1, end + 1).some((text) => text.includes('<!--'));
      refuseSwallowed(lines[at], lines.slice(at + 1, end), () => isUnclosed, 'comment');
      at = end;
    } else if (INDENTED.test(texts[at]) && texts[at].trim() && !texts[at - 1]?.trim()) {
      const end = firstFrom(
        at + 1,
        (text) => OPENING.test(text) || (!INDENTED.test(text) && text.trim() !== ''),
      );
      blocks.push({ tag: '', lines: lines.slice(at, end) });
      at = end - 1;
    }
  }
  return blocks;
}
