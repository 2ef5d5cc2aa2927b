import type { InputError } from '../../../base/input-error.ts';
import { textOf, type Span } from '../../../base/span.ts';
import * as errors from './errors.ts';
import { bracketsOpened, slice, spanIn, withoutComments, type Text } from './text.ts';

/** klab matches these by prefix, so each stands before any that is a prefix of it. */
const KLAB_HEADERS = [
  'behaviour',
  'failure',
  'interface',
  'lemma',
  'pc',
  'stack',
  'for all',
  'types',
  'storage',
  'creates storage',
  'iff in range',
  'iff',
  'if',
  'returnsRaw',
  'returns',
  'calls',
  'where',
  'gas',
  'fail_gas',
  'such that',
  'balance',
] as const;
const HEADERS = [
  ...KLAB_HEADERS,
  'behavior',
  'emits',
  'reverts',
  'loop',
  'decreases',
  'invariant',
  'holds',
  'using',
  'assuming',
  'during calls',
  'property',
  'steps',
  'equivalence',
  'callees',
  'ghost',
  'initially',
  'on change',
  'summary',
  'updates',
  'trusted',
] as const;
export const SYNONYMS = { behavior: 'behaviour', types: 'for all' } as const;

/** A line that begins a spec, with its name and its contract's. */
export const TITLE =
  /^(?:behaviou?r|failure|invariant|property|equivalence|ghost|summary)\s+(\S*)(?:\s+of\s+([\w$]*))?/;

export type Header = Exclude<(typeof HEADERS)[number], keyof typeof SYNONYMS>;

export interface Section {
  readonly header: Header;
  /** The whole header line. */
  readonly span: Span;
  /** What follows the header on its line; may be empty. */
  readonly rest: Text;
  readonly body: Text[];
}

export interface Dialect {
  readonly klab: boolean;
  readonly warn: (warning: InputError) => void;
}

interface Line {
  readonly text: Text;
  readonly isIndented: boolean;
}

const anyOf = (headers: readonly string[]): string =>
  `^(?:${headers.join('|').replaceAll(' ', ' +')})`;
const HEADER = new RegExp(`${anyOf(HEADERS)}(?![\\w$-])`);
const KLAB_HEADER = new RegExp(anyOf(KLAB_HEADERS));

/** Groups the lines of a file or of a fence under their headers. */
export function sectionsOf(block: readonly Span[], { klab, warn }: Dialect): Section[] {
  const sections: Section[] = [];
  let body: Text[] | undefined;
  for (const { text, isIndented } of logicalLines(block)) {
    if (!text.code) {
      if (klab) body = undefined;
    } else if (!isIndented) {
      const section = openSection(text, klab);
      if (section) sections.push(section);
      else if (klab)
        warn(errors.ignoredByKlab(spanIn(text), 'an unknown header and the lines under it'));
      else throw errors.unknownHeader(attemptedHeader(text), HEADERS);
      body = section?.body ?? [];
    } else if (body) {
      body.push(text);
    } else if (klab) {
      warn(
        errors.ignoredByKlab(
          spanIn(text),
          'indented lines with no header, or under a comment in the first column',
        ),
      );
      body = [];
    } else {
      throw misplacedHeader(text) ?? errors.lineWithoutHeader(spanIn(text));
    }
  }
  return sections;
}

/** The error for an indented line that reads as a header, if it does. */
export function misplacedHeader(text: Text): InputError | undefined {
  const [header] = HEADER.exec(text.code) ?? [];
  return header === undefined
    ? undefined
    : errors.indentedHeader(spanIn(text, 0, header.length), header);
}

function openSection(text: Text, klab: boolean): Section | undefined {
  const [written] = HEADER.exec(text.code) ?? (klab ? KLAB_HEADER.exec(text.code) : null) ?? [];
  if (written === undefined) return undefined;
  const name = written.replace(/ +/g, ' ');
  const header = (SYNONYMS[name as keyof typeof SYNONYMS] ?? name) as Header;
  const restOfWord = /^[\w$-]*/.exec(text.code.slice(written.length))![0];
  const rest = slice(text, written.length + restOfWord.length);
  return { header, span: spanIn(text), rest: rest.code === ':' ? slice(rest, 1) : rest, body: [] };
}

/** The first word, or the first two where a header of two words may have been meant. */
function attemptedHeader(text: Text): Span {
  const [words] = /^(?:for|such|creates?|during|on) +\w+|^[\w$-]+|^\S+/.exec(text.code)!;
  return spanIn(text, 0, words.length);
}

/**
 * Joins continued lines and drops blank ones. A comment in the first column gives a line with no
 * code.
 */
function logicalLines(block: readonly Span[]): Line[] {
  const commentless = withoutComments(block);
  const joiners = new Set<number>();
  const code = commentless.code.replace(/ \\ *$/gm, (joiner: string, offset: number) => {
    joiners.add(offset + joiner.length);
    return ' '.repeat(joiner.length);
  });
  const whole = { ...commentless, code };
  const physical = block.map((span) => {
    const [from, to] = [span.start - whole.start, span.end - whole.start];
    const [written, left] = [textOf(span), code.slice(from, to)];
    const isComment = !left.trim() && written.trim() !== '';
    return {
      from,
      to,
      code: left,
      isIndented: /^\s|^$/.test(written),
      isComment,
      isJoined: joiners.has(to),
    };
  });

  const lines: Line[] = [];
  for (let at = 0; at < physical.length; at++) {
    const first = physical[at];
    let opened = bracketsOpened(first.code);
    let { isJoined } = first;
    // A header ends even an open bracket, so that the error is about the bracket.
    while (
      at + 1 < physical.length &&
      (isJoined || (opened > 0 && !HEADER.test(physical[at + 1].code)))
    ) {
      const next = physical[++at];
      opened += bracketsOpened(next.code);
      if (!next.isComment) isJoined = next.isJoined;
    }
    const text = slice(whole, first.from, physical[at].to);
    if (text.code || !first.isIndented) lines.push({ text, isIndented: first.isIndented });
  }
  return lines;
}
