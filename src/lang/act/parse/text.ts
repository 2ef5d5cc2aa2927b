import type { SourceFile, Span } from '../../../base/span.ts';
import * as errors from './errors.ts';
import { LIMITS } from './limits.ts';

/**
 * A stretch of a file with all that the grammar should skip turned into spaces, so that offsets
 * still hold.
 */
export interface Text {
  readonly file: SourceFile;
  readonly start: number;
  readonly code: string;
}

/**
 * A pattern for a string literal. One left open runs to the end of its line, which keeps every scan
 * linear.
 */
export const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"?`;

const COMMENT_OR_ODD_SPACE = new RegExp(
  String.raw`${STRING}|//[^\n]*|/\*[^]*?(?:\*/|$)|[^\S \n]+`,
  'g',
);
const BRACKET = new RegExp(
  String.raw`${STRING}|[()[\],]|#(?:if(?:Int)?|fi)\b|(?<![\w$#.-])if\b`,
  'g',
);
const TOKEN = new RegExp(String.raw`${STRING}|\w+|\S`, 'g');
const CLOSERS = new Map([
  ['(', ')'],
  ['[', ']'],
  ['#if', '#fi'],
  ['#ifInt', '#fi'],
]);

export function spanIn({ file, start, code }: Text, from = 0, to = code.length): Span {
  return { file, start: start + from, end: start + to };
}

/** A part of a text, without the spaces around it. */
export function slice({ file, start, code }: Text, from = 0, to = code.length): Text {
  const rest = code.slice(from, to).trimStart();
  return { file, start: start + to - rest.length, code: rest.trimEnd() };
}

/** The lines as one text, with `\n` between them and spaces for margins, comments and tabs. */
export function withoutComments(lines: readonly Span[]): Text {
  const { file, start } = lines[0];
  const tooLong = lines.find((line) => line.end - line.start > LIMITS.lineLength);
  if (tooLong) throw errors.lineTooLong({ ...tooLong, end: tooLong.start + 1 });
  const joined = lines
    .map(
      (line, i) =>
        (i === 0 ? '' : '\n'.padEnd(line.start - lines[i - 1].end)) +
        file.text.slice(line.start, line.end),
    )
    .join('');
  const code = joined.replace(COMMENT_OR_ODD_SPACE, (found: string, offset: number) => {
    if (found.startsWith('"')) return found;
    if (!found.startsWith('/*')) return ' '.repeat(found.length);
    if (!found.slice(2).endsWith('*/')) {
      throw errors.unclosedComment({ file, start: start + offset, end: start + offset + 2 });
    }
    return found.replace(/[^\n]/g, ' ');
  });
  return { file, start, code };
}

/** How many more brackets the code opens than it closes. */
export function bracketsOpened(code: string): number {
  let opened = 0;
  for (const token of code.match(BRACKET) ?? []) {
    if (CLOSERS.has(token)) opened++;
    else if (token === ')' || token === ']' || token === '#fi') opened--;
  }
  return opened;
}

/** Refuses what the grammar would blame on the wrong place, or would need too deep a stack for. */
export function checkShape(text: Text): void {
  if (text.code.length > LIMITS.lineLength) throw errors.lineTooLong(spanIn(text, 0, 1));
  if ((text.code.match(TOKEN)?.length ?? 0) > LIMITS.tokens)
    throw errors.tooManyTokens(spanIn(text, 0, 1));
  const open: { token: string; span: Span }[] = [];
  for (const { 0: token, index } of text.code.matchAll(BRACKET)) {
    const span = spanIn(text, index, index + token.length);
    if (token.startsWith('"')) {
      if (!token.slice(1).replace(/\\./g, '').endsWith('"')) throw errors.unclosedString(span);
    } else if (token === 'if' || CLOSERS.has(token)) {
      if (open.push({ token, span }) > LIMITS.nesting) throw errors.nestedTooDeeply(span);
    } else {
      // A bare `if` reaches as far as the next comma or closing bracket.
      while (open.at(-1)?.token === 'if') open.pop();
      if (token === ',') continue;
      const opener = open.pop()?.token;
      if (!opener) throw errors.unopenedBracket(span);
      if (CLOSERS.get(opener) !== token)
        throw errors.wrongBracket(span, opener, CLOSERS.get(opener)!);
    }
  }
  const unclosed = open.findLast(({ token }) => token !== 'if');
  if (unclosed) throw errors.unclosedBracket(unclosed.span, CLOSERS.get(unclosed.token)!);
}
