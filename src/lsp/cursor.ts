// What a word at the cursor is, and all that could stand there.
import { codeOf } from '../base/fences.ts';
import { type SourceFile, type Span, textOf } from '../base/span.ts';
import { TITLE } from '../lang/act/parse/sections.ts';
import { GLOSSARY } from './glossary.ts';
import { type Line, linesWithHeaders, localsOf, withoutComment } from './locals.ts';
import type { Name, NameKind, Names } from './model.ts';

export interface Cursor {
  /** The word around the cursor, which may be empty. */
  readonly word: Span;
  /** What could stand there. Of two with one name, the first is meant. */
  readonly choices: readonly Name[];
}

const IDENTIFIER = /[#\w$']/;
/** The name of a spec, or the label of a rule. */
const HYPHENATED = /[\w$'-]/;
const DOTTED = /[#\w$'.]/;
/** A longer line is no line that anyone types in. */
const MAX_LINE_LENGTH = 5000;

function wordAt({ file, start: first, end: last }: Span, offset: number, letters: RegExp): Span {
  let [start, end] = [offset, offset];
  while (start > first && letters.test(file.text[start - 1])) start--;
  while (end < last && letters.test(file.text[end])) end++;
  return { file, start, end };
}

/** `['seats', 'owner']` for the text `seats[a][b].owner.`, and where in the text that begins. */
function chainBefore(text: string): { chain: string[]; start: number } {
  const chain: string[] = [];
  let at = text.length;
  while (text[at - 1] === '.') {
    at--;
    for (let depth = 0; at > 0 && (depth > 0 || text[at - 1] === ']'); at--)
      depth += Number(text[at - 1] === ']') - Number(text[at - 1] === '[');
    const end = at;
    while (at > 0 && IDENTIFIER.test(text[at - 1])) at--;
    chain.unshift(text.slice(at, end));
  }
  return { chain, start: at };
}

const functionsOf = ({ lemmas, builtIns }: Names): Name[] => [
  ...lemmas.filter(({ kind }) => kind === 'definition'),
  ...GLOSSARY.functions,
  ...builtIns,
];

class SpecCursor {
  private readonly contract: string | undefined;
  private readonly locals: readonly Name[];

  constructor(
    lines: readonly Line[],
    private readonly line: Line,
    private readonly offset: number,
    private readonly names: Names,
  ) {
    const position = lines.indexOf(line);
    const first = Math.max(
      0,
      lines.findLastIndex(({ code }, i) => i <= position && TITLE.test(code)),
    );
    const next = lines.findIndex(({ code }, i) => i > position && TITLE.test(code));
    this.contract = TITLE.exec(lines[first].code)?.[2];
    this.locals = localsOf(lines.slice(first, next < 0 ? undefined : next));
  }

  private membersOf(contract: string | undefined, ...kinds: NameKind[]): Name[] {
    return (
      this.names.contracts
        .find(({ name }) => name === contract)
        ?.members?.filter(({ kind }) => kinds.includes(kind)) ?? []
    );
  }

  private textBefore({ start }: Span): string {
    return this.line.code.slice(0, start - this.line.span.start);
  }

  private specs(): Cursor {
    const word = wordAt(this.line.span, this.offset, HYPHENATED);
    const [owner] = chainBefore(this.textBefore(word)).chain;
    const own = this.names.specs.filter(({ contract }) => contract === (owner ?? this.contract));
    const lemmas =
      this.line.header === 'using' ? this.names.lemmas.filter(({ kind }) => kind === 'lemma') : [];
    return {
      word,
      choices: owner === undefined ? [...own, ...this.names.contracts, ...lemmas] : own,
    };
  }

  /** A header may have several words. */
  private header(): Cursor | undefined {
    const { span, code } = this.line;
    const column = this.offset - span.start;
    const fitting = GLOSSARY.headers.filter(({ name }) => name.startsWith(code.slice(0, column)));
    if (column > 0 && fitting.length === 0) return undefined;
    const whole = Math.max(
      0,
      ...fitting.filter(({ name }) => code.startsWith(name)).map(({ name }) => name.length),
    );
    return {
      word: {
        ...span,
        end: Math.max(span.start + whole, wordAt(span, this.offset, IDENTIFIER).end),
      },
      choices: GLOSSARY.headers,
    };
  }

  private expression(word: Span): Cursor {
    const { header, subject } = this.line;
    const before = this.textBefore(word);
    const { chain, start } = chainBefore(before);
    const held = (account: string): string | undefined =>
      account === 'ACCT_ID' || account === ''
        ? this.contract
        : this.locals.find(({ name }) => name === account)?.contract;
    const isKey = header.endsWith('storage') && /^\s+$/.test(before.slice(0, start));
    const isCall =
      this.line.code[word.end - this.line.span.start] === '(' ||
      /\b(call|try|must|reverts|only|except)\s+$/.test(before.slice(0, start));
    const kinds: NameKind[] =
      header === 'emits'
        ? ['event', 'state']
        : header === 'reverts'
          ? ['error', 'state']
          : isCall
            ? ['function', 'state']
            : ['state', 'function'];
    const members = (contract: string | undefined): Name[] =>
      kinds.flatMap((kind) => this.membersOf(contract, kind));
    const visible = isKey
      ? [...this.membersOf(held(subject), 'state'), ...this.locals]
      : [
          ...this.locals,
          ...members(this.contract),
          ...this.names.specs.filter(
            ({ contract, code }) => contract === this.contract && code?.startsWith('ghost'),
          ),
          ...GLOSSARY.environment,
          ...(header === 'reverts' ? GLOSSARY.builtInErrors : []),
        ];
    const dotted = wordAt(this.line.span, this.offset, DOTTED);
    if (textOf(dotted).startsWith('#')) return { word: dotted, choices: functionsOf(this.names) };
    const follow = (choices: readonly Name[], link: string): readonly Name[] =>
      held(link) && link !== ''
        ? members(held(link))
        : (choices.find(({ name }) => name === link)?.members ?? []);
    return { word, choices: chain.reduce(follow, [...visible, ...functionsOf(this.names)]) };
  }

  find(): Cursor {
    const { span, code, header } = this.line;
    const word = wordAt(span, this.offset, IDENTIFIER);
    const before = this.textBefore(word);
    const asHeader = this.header();
    if (asHeader) return asHeader;
    if (TITLE.test(code) && /\sof\s+$/.test(before)) return { word, choices: this.names.contracts };
    if (TITLE.test(code) || header === 'calls' || header === 'using') return this.specs();
    const isFunction =
      /^(interface|assuming|loop)\s+$/.test(before) ||
      (header === 'interface' && /^\s+$/.test(before));
    if (isFunction) return { word, choices: this.membersOf(this.contract, 'function') };
    if (header === 'interface' || /^iff in range\s+$/.test(before))
      return { word, choices: [...GLOSSARY.types, ...this.locals] };
    if (header === 'callees' && before.includes(':'))
      return { word, choices: this.names.contracts };
    if (header === 'for all' && before.includes(':'))
      return {
        word,
        choices: /address\s+$/.test(before)
          ? [...GLOSSARY.codeless, ...this.names.contracts]
          : GLOSSARY.types,
      };
    return this.expression(word);
  }
}

function lemmaCursor(line: Span, offset: number, names: Names): Cursor {
  const label = wordAt(line, offset, HYPHENATED);
  if (/\b(rule|claim)\s*\[$|\blabel\($/.test(textOf({ ...line, end: label.start })))
    return { word: label, choices: names.lemmas.filter(({ kind }) => kind === 'lemma') };
  const dotted = wordAt(line, offset, DOTTED);
  return {
    word: textOf(dotted).startsWith('#') ? dotted : wordAt(line, offset, IDENTIFIER),
    choices: [...functionsOf(names), ...GLOSSARY.lemmaWords],
  };
}

/** Nothing in prose and in comments. */
export function cursorAt(file: SourceFile, offset: number, names: Names): Cursor | undefined {
  const isAround = ({ start, end }: Span): boolean => start <= offset && offset <= end;
  for (const language of ['act', 'k'].filter(
    (own) => file.path.endsWith(`.${own}`) || /\.(md|markdown)$/i.test(file.path),
  )) {
    const block = codeOf(file, (tag) => tag === language)
      .find((lines) => lines.some(isAround))
      ?.filter(({ start, end }) => end - start <= MAX_LINE_LENGTH);
    const line = block?.find(isAround);
    if (!line || offset > line.start + withoutComment(textOf(line)).length) continue;
    if (language === 'k') return lemmaCursor(line, offset, names);
    const lines = linesWithHeaders(block!);
    return new SpecCursor(lines, lines[block!.indexOf(line)], offset, names).find();
  }
  return undefined;
}

export const meaningOf = ({ word, choices }: Cursor): Name | undefined =>
  choices.find(({ name }) => name === textOf(word));
