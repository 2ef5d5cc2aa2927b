// A Solidity or Act file, coloured, with a place marked in it.
import type { ReportedFile } from '../data.ts';
import { type Child, fill, h, reveal } from './dom.ts';

const KEYWORDS =
  `abstract assembly assert break calldata constant constructor continue contract delete else emit enum error event external for function
  if immutable import interface internal is let library mapping memory modifier new override payable pragma private public pure require return
  returns revert storage struct unchecked using view virtual while all and assume behaviour behavior call calls emits failure gas holds iff in
  invariant loop decreases not of or property range steps such that then where
  balance claim during exists forall implies must requires reverts rule sum syntax`.split(/\s+/);
const TOKENS = new RegExp(
  String.raw`(?<comment>//.*|/\*[^]*?\*/)|(?<string>"(?:\\.|[^"\\\n])*")|\b(?:(?<keyword>${KEYWORDS.join('|')})|(?<type>u?int\d*|address|bool|bytes\d*|string)|(?<number>\d\w*))\b`,
  'g',
);

/** The stretches of a text that get a colour, each with the class that gives it. */
export function colouredParts(text: string): { start: number; end: number; kind: string }[] {
  return [...text.matchAll(TOKENS)].map(({ index, 0: token, groups }) => ({
    start: index,
    end: index + token.length,
    kind: Object.keys(groups!).find((kind) => groups![kind] !== undefined)!,
  }));
}

interface Line {
  readonly start: number;
  readonly tokens: { readonly start: number; readonly text: string; readonly kind?: string }[];
}

function linesOf(text: string): Line[] {
  const lines: Line[] = [{ start: 0, tokens: [] }];
  let start = 0;
  const take = (end: number, kind?: string): void => {
    text
      .slice(start, end)
      .split(/(\r\n|\r|\n)/)
      .forEach((part, i) => {
        if (i % 2 === 1) lines.push({ start: start + part.length, tokens: [] });
        else if (part) lines[lines.length - 1].tokens.push({ start, text: part, kind });
        start += part.length;
      });
  };
  for (const part of colouredParts(text)) {
    take(part.start);
    take(part.end, part.kind);
  }
  take(text.length);
  return lines;
}

export interface Mark {
  readonly line: number;
  readonly start?: number;
  readonly end?: number;
}

function painted({ tokens }: Line, { start = 0, end = 0 }: Partial<Mark> = {}): Child {
  return tokens.map(({ start: at, text, kind }) => {
    const [from, to] = [Math.max(0, start - at), Math.max(0, end - at)];
    const parts =
      from < Math.min(to, text.length)
        ? [text.slice(0, from), h('mark', {}, text.slice(from, to)), text.slice(to)]
        : text;
    return kind ? h('span', { class: kind }, parts) : parts;
  });
}

export const coloured = (text: string): Child => linesOf(text).map((line) => [painted(line), '\n']);

export class CodeView {
  readonly element = h('div', { class: 'code', tabindex: 0 });
  readonly rows: HTMLElement[] = [];
  private file?: ReportedFile;
  private lines: Line[] = [];
  private marked?: number;

  open(file: ReportedFile): void {
    if (file === this.file) return;
    [this.file, this.lines, this.marked] = [file, linesOf(file.text), undefined];
    this.rows.length = 0;
    this.lines.forEach((line, i) =>
      this.rows.push(h('div', { class: 'line', 'data-line': i + 1 }, painted(line))),
    );
    fill(this.element, h('div', {}, this.rows));
  }

  mark(mark: Mark | undefined): void {
    if (this.marked !== undefined)
      fill(this.rows[this.marked], painted(this.lines[this.marked])).classList.remove('current');
    this.marked = mark && mark.line <= this.rows.length ? mark.line - 1 : undefined;
    if (this.marked === undefined) return;
    const row = fill(this.rows[this.marked], painted(this.lines[this.marked], mark));
    row.classList.add('current');
    reveal(this.element, row.offsetTop - row.offsetHeight, 4 * row.offsetHeight);
  }
}
