import { InputError } from '../../../base/input-error.ts';
import { textOf, type Span } from '../../../base/span.ts';
import { didYouMean } from '../../../base/suggest.ts';

export function notASentence(span: Span, keywords: readonly string[]): InputError {
  const advice =
    didYouMean(textOf(span), keywords) ||
    ' A lemma is written `rule [label]: left => right requires condition`.';
  return new InputError(
    `expected \`rule\`, \`claim\` or \`syntax\`, but found \`${textOf(span)}\`.${advice}`,
    span,
  );
}

export const unsupportedSentence = (span: Span): InputError =>
  new InputError(
    `kact reads rules, claims and syntax declarations, but not K's \`${textOf(span)}\`.`,
    span,
  );

export const unopenedModule = (span: Span): InputError =>
  new InputError('this `endmodule` has no `module` before it.', span);

export const unclosedModule = (span: Span): InputError =>
  new InputError('this module is never closed with `endmodule`.', span);
