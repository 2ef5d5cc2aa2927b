// Holds an answer to the statement of its exercise: only the blanks may differ.
import { linesOf } from '../base/fences.ts';
import { InputError } from '../base/input-error.ts';
import { type SourceFile, type Span, textOf } from '../base/span.ts';
import { STRING, withoutComments } from '../lang/act/parse/text.ts';
import { BLANK } from './markup.ts';

/** These assume something, or tell two contracts apart by other means than what they do. */
const ALWAYS_BANNED = ['trusted', 'assuming', 'gas', 'VGas', 'codeSize'];
const SENTENCE_OPENERS = ['rule', 'claim', 'syntax'];
const TOKEN = new RegExp(String.raw`${STRING}|#?\w+|\\ *\n|\n|\S`, 'g');
const NESTING: Readonly<Record<string, number | undefined>> = {
  '(': 1,
  '[': 1,
  '#if': 1,
  '#ifInt': 1,
  ')': -1,
  ']': -1,
  '#fi': -1,
};

interface Token {
  readonly word: string;
  readonly span: Span;
}

/** With those that continue it. */
interface Line {
  readonly isIndented: boolean;
  readonly tokens: Token[];
}

const nestingOf = (word: string): number => (Object.hasOwn(NESTING, word) ? NESTING[word]! : 0);

const uncommented = (file: SourceFile): string =>
  withoutComments(linesOf({ file, start: 0, end: file.text.length })).code;

function logicalLines(file: SourceFile): Line[] {
  const lines: Line[] = [];
  let [depth, lineStart, isOpen] = [0, 0, false];
  for (const { 0: word, index } of uncommented(file).matchAll(TOKEN)) {
    if (word === '\n') [lineStart, isOpen] = [index + 1, isOpen && depth > 0];
    if (word.endsWith('\n')) continue;
    if (!isOpen) lines.push({ isIndented: index > lineStart, tokens: [] });
    isOpen = true;
    depth += nestingOf(word);
    lines.at(-1)!.tokens.push({ word, span: { file, start: index, end: index + word.length } });
  }
  return lines;
}

/** It closes no bracket or block of the statement's, and leaves none open. */
function isBalanced(tokens: readonly Token[]): boolean {
  let depth = 0;
  for (const { word } of tokens) {
    depth += nestingOf(word) + Number(word === '{') - Number(word === '}');
    if (depth < 0) return false;
  }
  return depth === 0;
}

interface Pattern<Item> {
  /** Whether a run of items may stand in the blank. Undefined for a fixed part. */
  readonly admits?: (run: readonly Item[]) => boolean;
  /** What stands in the blanks within a fixed part, if it is this item. */
  readonly match?: (item: Item) => Token[] | undefined;
}

/**
 * The tokens in the blanks, if the items fit the patterns. Otherwise the index of the first
 * item that no way of reading them gets past.
 */
function fit<Item>(
  patterns: readonly Pattern<Item>[],
  items: readonly Item[],
  tokensOf: (item: Item) => Token[],
): Token[] | number {
  /** For each count of items that the patterns so far can take up, what their blanks then hold. */
  let readings = new Map<number, Token[]>([[0, []]]);
  for (const { admits, match } of patterns) {
    const next = new Map<number, Token[]>();
    for (const [from, filled] of readings) {
      const inner = from < items.length ? match?.(items[from]) : undefined;
      if (inner) next.set(from + 1, [...filled, ...inner]);
      for (let to = from; admits && to <= items.length; to++) {
        const run = items.slice(from, to);
        if (!next.has(to) && admits(run)) next.set(to, [...filled, ...run.flatMap(tokensOf)]);
      }
    }
    if (next.size === 0) return Math.max(...readings.keys());
    readings = next;
  }
  return readings.get(items.length) ?? Math.max(...readings.keys());
}

/** A blank within a line takes an expression. In a lemma file, it may not end its sentence. */
function tokenPattern({ word }: Token): Pattern<Token> {
  const endsSentence = (token: Token): boolean =>
    [...SENTENCE_OPENERS, 'requires'].includes(token.word);
  return word === BLANK
    ? { admits: (run) => run.length > 0 && isBalanced(run) && !run.some(endsSentence) }
    : { match: (token) => (token.word === word ? [] : undefined) };
}

/** An indented blank takes lines of its section. One in the first column takes whole sections. */
function linePattern({ isIndented, tokens }: Line, isLemmaFile: boolean): Pattern<Line> {
  if (tokens.length > 1 || tokens[0].word !== BLANK)
    return {
      match(line) {
        const filled = fit(tokens.map(tokenPattern), line.tokens, (token) => [token]);
        return line.isIndented === isIndented && typeof filled !== 'number' ? filled : undefined;
      },
    };
  const opensPart = (line: Line): boolean =>
    isLemmaFile ? SENTENCE_OPENERS.includes(line.tokens[0].word) : !line.isIndented;
  return {
    admits: (run) =>
      isBalanced(run.flatMap((line) => line.tokens)) &&
      (isIndented ? !run.some(opensPart) : run.length === 0 || opensPart(run[0])),
  };
}

/** `lost` is a line of the statement that the answer lacks, and `stray` the answer's first that has no place. */
function misfit(lost: Line | undefined, stray: Line | undefined, start: Span): InputError {
  const spanOf = ({ tokens }: Line): Span => ({ ...tokens[0].span, end: tokens.at(-1)!.span.end });
  const place = stray ? spanOf(stray) : start;
  if (lost)
    return new InputError(
      `only the blanks may be filled in, and \`${textOf(spanOf(lost))}\` is missing or changed`,
      place,
    );
  const advice =
    stray?.isIndented === false ? '. An indented blank takes indented lines, and no header' : '';
  return new InputError(
    `only the blanks may be filled in, and ${stray ? 'this line is not in one' : 'the end of the statement is missing'}${advice}`,
    place,
  );
}

/** Where the phrase begins. It may be several tokens, as `>>` and `msg.sender` are. */
function useOf(phrase: string, tokens: readonly Token[]): Token | undefined {
  const words = phrase.match(TOKEN);
  return tokens.find((_, start) => words?.every((word, i) => tokens.at(start + i)?.word === word));
}

/** An answer is a page or two, and reading one takes time that grows faster than its length. */
const MAX_ANSWER_LENGTH = 20_000;

/**
 * Throws unless the answer is the statement with its blanks filled in. Spaces and comments are
 * free. It gives the answer without comments, so that what is proved is what was compared.
 */
export function holdToStatement(
  { path, text }: SourceFile,
  statement: string,
  banned: readonly string[],
): string {
  const answer = { path, text: text.replace(/\r\n?/g, '\n') };
  const start = { file: answer, start: 0, end: 0 };
  if (answer.text.length > MAX_ANSWER_LENGTH)
    throw new InputError(`an answer may have at most ${MAX_ANSWER_LENGTH} characters`, start);
  const lines = logicalLines(answer);
  const blank = lines.flatMap(({ tokens }) => tokens).find(({ word }) => word === BLANK);
  if (blank) throw new InputError('fill in this blank', blank.span);

  const fixed = logicalLines({ path: answer.path, text: statement });
  const patterns = fixed.map((line) => linePattern(line, answer.path.endsWith('.k')));
  const filled = fit(patterns, lines, ({ tokens }) => tokens);
  if (typeof filled === 'number') {
    const lost = fixed.find((_, index) => {
      const { match } = patterns[index];
      return match && !lines.some((line) => match(line));
    });
    throw misfit(lost, lines.at(filled), start);
  }
  for (const phrase of [...ALWAYS_BANNED, ...banned]) {
    const use = useOf(phrase, filled);
    if (use) throw new InputError(`this exercise is to be done without \`${phrase}\``, use.span);
  }
  return uncommented(answer);
}
