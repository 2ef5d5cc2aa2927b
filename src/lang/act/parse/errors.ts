import { InputError } from '../../../base/input-error.ts';
import { locate, textOf, type Span } from '../../../base/span.ts';
import { didYouMean } from '../../../base/suggest.ts';
import { LIMITS } from './limits.ts';

const quoted = (text: string): string => `\`${text}\``;
const at = (span: Span, message: string): InputError => new InputError(message, span);
const count = (n: number): string => n.toLocaleString('en-US');

function oneOf(choices: readonly string[]): string {
  return choices.length < 2
    ? choices.join('')
    : `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`;
}

// Characters, brackets and limits

export const unclosedComment = (span: Span): InputError =>
  at(span, 'this comment is never closed with `*/`.');

export const unclosedString = (span: Span): InputError =>
  at(span, 'this string is never closed with `"` on its line.');

export const unclosedBracket = (span: Span, closer: string): InputError =>
  at(span, `this ${quoted(textOf(span))} is never closed with ${quoted(closer)}.`);

export const unopenedBracket = (span: Span): InputError =>
  at(span, `this ${quoted(textOf(span))} has nothing to close.`);

export const wrongBracket = (span: Span, opener: string, closer: string): InputError =>
  at(
    span,
    `expected ${quoted(closer)} to close the ${quoted(opener)}, but found ${quoted(textOf(span))}.`,
  );

export const unknownEscape = (span: Span): InputError =>
  at(
    span,
    `${quoted(textOf(span))} is not an escape. Strings take \\n, \\r, \\t, \\f, \\", \\\\, \\xNN and \\uNNNN.`,
  );

export const fractionalNumber = (span: Span): InputError =>
  at(span, `${quoted(textOf(span))} is not a whole number. Scale it, as in \`1.5e18\`.`);

export const lineTooLong = (span: Span): InputError =>
  at(span, `this line is longer than the limit of ${count(LIMITS.lineLength)} characters.`);

export const tooManyTokens = (span: Span): InputError =>
  at(
    span,
    `this line has more than the limit of ${count(LIMITS.tokens)} names, numbers and signs. Name its parts.`,
  );

export const nestedTooDeeply = (span: Span): InputError =>
  at(
    span,
    `brackets and conditionals are nested deeper than the limit of ${LIMITS.nesting}. Name the inner parts.`,
  );

export const tooManyOperators = (span: Span): InputError =>
  at(
    span,
    `this expression has more than the limit of ${LIMITS.operators} operators in a row. Name its parts.`,
  );

export const treeTooDeep = (span: Span): InputError =>
  at(
    span,
    `this expression is deeper than the limit of ${count(LIMITS.treeDepth)} levels. Name its parts.`,
  );

export const numberTooLarge = (span: Span): InputError =>
  at(span, `this number has more than the limit of ${count(LIMITS.digits)} digits.`);

// Expressions

export const CONTINUATION_ADVICE =
  'To continue a line, end it with a space and `\\`, or put the whole in brackets.';

/** `found` is empty at the end of the line. */
export function unexpected(
  span: Span,
  found: string,
  expected: readonly string[],
  advice?: string,
): InputError {
  const hidden =
    /^[\p{C}\p{M}]$/u.test(found) &&
    `character U+${found.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}`;
  const what = hidden || quoted(found);
  const fault =
    expected.length === 0
      ? `unexpected ${found ? what : 'end of the line'}.`
      : `expected ${oneOf(expected)}, but ${found ? `found ${what}` : 'the line ends'}.`;
  return at(span, [fault, advice].filter(Boolean).join(' '));
}

export const mixedOperators = (span: Span, first: string, second: string): InputError =>
  at(
    span,
    `${quoted(first)} followed by ${quoted(second)} can be read in two ways. ` +
      `Write \`(a ${first} b) ${second} c\` or \`a ${first} (b ${second} c)\`.`,
  );

export const chainedComparison = (span: Span, first: string, second: string): InputError =>
  at(
    span,
    `comparisons cannot be chained. Write \`a ${first} b and b ${second} c\`, or bracket the one whose truth is compared.`,
  );

export const unknownOperator = (span: Span): InputError =>
  at(span, `there is no operator ${quoted(textOf(span))}.`);

export const quantifierWithoutBinder = (span: Span, name: string): InputError =>
  at(
    span,
    `${quoted(name)} is written \`${name}(x : uint256, condition)\` or \`${name}(i < n, condition)\`.`,
  );

export const extraParameterWord = (span: Span): InputError =>
  at(
    span,
    `expected \`,\` or \`)\`, but found ${quoted(textOf(span))}. A parameter is a type and a name.`,
  );

// Sections

/** What other languages call Act's sections. */
const HEADER_FOR = new Map([
  ['require', 'iff'],
  ['requires', 'iff'],
  ['ensures', 'such that'],
  ['modifies', 'storage'],
]);

export function unknownHeader(span: Span, headers: readonly string[]): InputError {
  const word = textOf(span);
  const meant = HEADER_FOR.get(word);
  const advice =
    (meant && ` Did you mean ${quoted(meant)}?`) ||
    didYouMean(word, headers) ||
    ' A line that starts in the first column is a header; indent the lines under one.';
  return at(span, `${quoted(word)} is not a header.${advice}`);
}

export const indentedHeader = (span: Span, header: string): InputError =>
  at(span, `the header ${quoted(header)} must start in the first column.`);

export const lineWithoutHeader = (span: Span): InputError =>
  at(
    span,
    'this indented line has no header above it. Headers such as `behaviour` start in the first column.',
  );

export const sectionOutsideSpec = (span: Span, header: string): InputError =>
  at(
    span,
    `${quoted(header)} belongs to no spec. Begin one above it, as in \`behaviour transfer of Token\`.`,
  );

export const misplacedSection = (
  span: Span,
  header: string,
  kind: string,
  allowed: readonly string[],
): InputError =>
  at(
    span,
    `this ${kind} cannot have a ${quoted(header)} section. It takes ${oneOf(allowed.map(quoted))}.`,
  );

export const repeatedSection = (span: Span, header: string, first: Span): InputError =>
  at(
    span,
    `${quoted(header)} was already given on line ${locate(first).line}, and a spec has only one.`,
  );

export const conflictingSections = (span: Span, header: string, other: string): InputError =>
  at(span, `a behaviour cannot have both ${quoted(other)} and ${quoted(header)}.`);

export const missingSection = (span: Span, kind: string, header: string): InputError =>
  at(span, `this ${kind} has no ${quoted(header)} section.`);

export const emptySection = (span: Span, header: string): InputError =>
  at(span, `${quoted(header)} needs something after it or on an indented line below it.`);

export const extraLine = (span: Span, header: string): InputError =>
  at(span, `${quoted(header)} takes no further line. ${CONTINUATION_ADVICE}`);

export const danglingMinus = (span: Span): InputError =>
  at(
    span,
    `each line is an item of its own, so this \`-\` would not subtract from the line above. ${CONTINUATION_ADVICE}`,
  );

export const ignoredByKlab = (span: Span, what: string): InputError =>
  at(span, `klab ignores ${what}, and so does kact here.`);

// Steps

const STEP_WORDS = [
  'assume',
  'assert',
  'satisfy',
  'if',
  'else',
  'call',
  'try',
  'must',
  'reverts',
  'wait',
  'snapshot',
  'restore',
  'forget',
];

export function unknownStep(span: Span): InputError {
  const word = textOf(span);
  const advice =
    didYouMean(word, STEP_WORDS) ||
    ` A step is \`name := ...\` or begins with ${oneOf(STEP_WORDS.map(quoted))}.`;
  return at(span, `${quoted(word)} is not a step.${advice}`);
}

export const repeatedCallOption = (span: Span, option: string): InputError =>
  at(span, `this call already has a ${quoted(option)}.`);

export const resultOfRevert = (span: Span): InputError =>
  at(
    span,
    'a call that reverts has no result to name. To name whether it succeeded, write `ok := try f(...)`.',
  );
