import type { Identifier, Span } from '../../../base/span.ts';
import { slice, spanIn, STRING, type Text } from '../../act/parse/text.ts';
import { leadingName } from './forms.ts';

export const KEYWORDS = [
  'rule',
  'claim',
  'syntax',
  'module',
  'endmodule',
  'imports',
  'configuration',
  'context',
];

export interface Sentence {
  /** Absent for text that stands where a sentence should begin. */
  readonly keyword?: Identifier;
  readonly body: Text;
  readonly span: Span;
}

/** `requires` begins a sentence only before a file's name. */
const REQUIRES_FILE = String.raw`requires?(?=\s*"[^"\n]*\.\w+")`;
const STRING_OR_KEYWORD = new RegExp(
  String.raw`${STRING}|(?<!\S)(?:(?:${KEYWORDS.join('|')})(?![\w'.-])|${REQUIRES_FILE})`,
  'g',
);
const LABEL = /^(\[\s*)([^\s[\]]+)\s*\]\s*:/;
const STRINGS = new RegExp(STRING, 'g');
/**
 * Members and a sort, which is all that is left of a use once its name and its brackets are gone.
 */
const ONLY_SUFFIXES = /^(?:\s|\.\w+|:+\w+)*$/;
const ATTRIBUTE_START = /^\[\s*(?:[a-z]|UNIQUE_ID)/;
/** With no space before it, a bracket is an index unless it begins with one of these. */
const COMMON_ATTRIBUTE =
  /^\[\s*(?:simplification|trusted|macro|concrete|symbolic|owise|priority|smt-lemma|label|anywhere)\b/;

/** Cuts a text before each keyword, as K does: a sentence has no end mark. */
export function sentencesOf(text: Text): Sentence[] {
  const keywords = [...text.code.matchAll(STRING_OR_KEYWORD)].filter(
    ([found]) => !found.startsWith('"'),
  );
  const sentences = keywords.flatMap(({ 0: name, index }, i): Sentence[] => {
    const [from, to] = [index + name.length, keywords[i + 1]?.index ?? text.code.length];
    const keyword = { name, span: spanIn(text, index, from) };
    if (name === 'endmodule')
      return [
        { keyword, body: slice(text, from, from), span: keyword.span },
        ...stray(slice(text, from, to)),
      ];
    const body = slice(text, from, to);
    return [
      {
        keyword,
        body: body.code ? body : slice(text, from, from),
        span: spanIn(slice(text, index, to)),
      },
    ];
  });
  return [...stray(slice(text, 0, keywords[0]?.index)), ...sentences];
}

const stray = (body: Text): Sentence[] => (body.code ? [{ body, span: spanIn(body) }] : []);

/** The parts of `[label]: equation [attributes]`. */
export function splitRule(body: Text): { label?: Identifier; equation: Text; attributes?: Text } {
  const [labelled = '', opening, name] = LABEL.exec(body.code) ?? [];
  const label = labelled
    ? { name, span: spanIn(body, opening.length, opening.length + name.length) }
    : undefined;
  const rest = slice(body, labelled.length);
  const at = lastBracket(withoutStrings(rest.code));
  const last = rest.code.slice(at);
  const hasAttributes =
    at > 0 &&
    (COMMON_ATTRIBUTE.test(last) || (ATTRIBUTE_START.test(last) && /\s/.test(rest.code[at - 1])));
  return hasAttributes
    ? { label, equation: slice(rest, 0, at), attributes: slice(rest, at) }
    : { label, equation: rest };
}

/**
 * The symbol that the left side of an equation applies, found without parsing it. `operators` are
 * the declared infix ones.
 */
export function headOf(
  { code }: Pick<Text, 'code'>,
  operators: readonly string[],
): string | undefined {
  let depth = 0;
  const outline = withoutStrings(code).replace(/[()[\]]|[^()[\]]+/g, (part) => {
    if (part === '(' || part === '[') depth++;
    else if (part === ')' || part === ']') depth = Math.max(0, depth - 1);
    else if (depth === 0) return part;
    return ' ';
  });
  const [left] = outline.split(/=>|\brequires\b|\bwhen\b|#as\b/);
  const infix = left.split(/\s+/).find((word) => operators.includes(word));
  if (infix) return `_${infix}_`;
  const isBracketed = code.startsWith('(') && ONLY_SUFFIXES.test(left);
  if (isBracketed) return headOf({ code: code.replace(/^[(\s]+/, '') }, operators);
  const head = leadingName(left);
  const isVariable = /^[A-Z][\w']*$/.test(head ?? '') && !/^[\w']+\s*(?:\(|=>)/.test(code);
  return head && !isVariable && ONLY_SUFFIXES.test(left.slice(head.length)) ? head : undefined;
}

const withoutStrings = (code: string): string =>
  code.replace(STRINGS, (found) => '"'.repeat(found.length));

/** Where the square bracket opens that closes at the very end, or -1. */
function lastBracket(code: string): number {
  if (!code.endsWith(']')) return -1;
  let depth = 0;
  for (let at = code.length - 1; at >= 0; at--) {
    if (code[at] === ']') depth++;
    else if (code[at] === '[' && --depth === 0) return at;
  }
  return -1;
}
