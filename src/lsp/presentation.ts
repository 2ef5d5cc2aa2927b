// Names, faults and verdicts in the protocol's terms.
import {
  type CompletionItem,
  CompletionItemKind,
  type Diagnostic,
  type DiagnosticRelatedInformation,
  DiagnosticSeverity,
  type InlayHint,
  type Location,
  MarkupKind,
  type MarkupContent,
} from 'vscode-languageserver';
import type { Result } from '../base/result.ts';
import type { Location as SourceLine } from '../base/span.ts';
import { adviceFor, assumptionsOf, toneOf, trustedBy } from '../report/details.ts';
import { detailsText } from '../report/text.ts';
import { plain } from '../report/words.ts';
import type { Cursor } from './cursor.ts';
import type { Fault, Name, NameKind, Place } from './model.ts';
import { placeOf, restOfLine } from './places.ts';

const ITEM_KINDS: Record<NameKind, CompletionItemKind> = {
  contract: CompletionItemKind.Class,
  state: CompletionItemKind.Field,
  member: CompletionItemKind.Property,
  function: CompletionItemKind.Method,
  event: CompletionItemKind.Event,
  error: CompletionItemKind.Event,
  spec: CompletionItemKind.Reference,
  lemma: CompletionItemKind.Reference,
  definition: CompletionItemKind.Function,
  local: CompletionItemKind.Variable,
  'built-in': CompletionItemKind.Constant,
  keyword: CompletionItemKind.Keyword,
};

const SEVERITIES = {
  good: DiagnosticSeverity.Hint,
  bad: DiagnosticSeverity.Error,
  open: DiagnosticSeverity.Warning,
};

/** The fence is longer than any that the text has, so users' text stays text. */
function fenced(text: string, language: string): string {
  const fence = '`'.repeat(
    Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1,
  );
  return `${fence}${language}\n${plain(text)}\n${fence}`;
}

const LANGUAGES: Partial<Record<NameKind, string>> = {
  spec: 'act',
  local: 'act',
  lemma: 'k',
  definition: 'k',
};

function verdictText(result: Result): string {
  const assumed =
    result.verdict === 'proved'
      ? assumptionsOf(result).map((assumption) => `assumes   ${assumption}`)
      : [];
  return [
    `${result.name} is ${result.verdict}.`,
    detailsText(result),
    ...assumed,
    adviceFor(result),
  ]
    .filter(Boolean)
    .join('\n');
}

export function description({ kind, code, about }: Name, result?: Result): MarkupContent {
  // Only the glossary, which has no code, is written in Markdown.
  const prose = code === undefined ? about : about?.replace(/[\\`*_<>[\]!&]/g, '\\$&');
  const parts = [
    code && fenced(code, LANGUAGES[kind] ?? 'solidity'),
    prose,
    result && fenced(verdictText(result), 'text'),
  ];
  return { kind: MarkupKind.Markdown, value: parts.filter(Boolean).join('\n\n') };
}

/**
 * After `interface` a function comes with its parameters, and each overload is an item of its own.
 */
export function completions({ word, choices }: Cursor): CompletionItem[] {
  const {
    file: { text },
    start,
    end,
  } = word;
  const { range } = placeOf(word);
  const withSignatures =
    /\binterface[ \t]+$/.test(text.slice(Math.max(0, start - 40), start)) && text[end] !== '(';
  const items = new Map<string, CompletionItem>();
  for (const choice of choices) {
    const label = withSignatures && choice.kind === 'function' ? choice.code! : choice.name;
    const documentation = description(choice);
    const sortText = String(items.size).padStart(5, '0');
    if (!items.has(label))
      items.set(label, {
        label,
        kind: ITEM_KINDS[choice.kind],
        documentation,
        sortText,
        textEdit: { range, newText: label },
      });
  }
  return [...items.values()];
}

export function faultDiagnostic({ message, place, isWarning }: Fault): Diagnostic {
  return {
    range: place.range,
    message: plain(message),
    source: 'kact',
    severity: isWarning ? DiagnosticSeverity.Warning : DiagnosticSeverity.Error,
  };
}

/** It stands on the line of the spec that fails, and leads to the code. */
export function verdictDiagnostic(
  result: Result,
  locationOf: (place: Place) => Location,
): Diagnostic {
  const { verdict, name, location, counterexample, open } = result;
  const culprit = counterexample?.failure ?? open?.at(0);
  const { callers = [], origins = [] } = counterexample?.failure ?? {};
  const links = (message: string, lines: readonly SourceLine[]): DiagnosticRelatedInformation[] =>
    lines.map((line) => ({ location: locationOf(restOfLine(line)), message }));
  const isGood = toneOf(verdict) === 'good';
  return {
    range: restOfLine(culprit?.location?.file === location!.file ? culprit.location : location!)
      .range,
    severity: SEVERITIES[toneOf(verdict)],
    source: 'kact',
    code: verdict,
    message: isGood
      ? verdictLabel(result)
      : plain(`${name} is ${verdict}: ${detailsText(result).replace(/^\w+ +/, '')}`),
    relatedInformation: culprit?.source && [
      ...links('in the code', [culprit.source]),
      ...links('called here', callers),
      ...links('fed by this', origins),
    ],
  };
}

const verdictLabel = (result: Result): string =>
  plain(
    result.verdict +
      (trustedBy(result).length > 0 ? `, trusting ${trustedBy(result).join(', ')}` : ''),
  );

export function verdictHint(
  location: NonNullable<Result['location']>,
  result: Result | undefined,
): InlayHint {
  const position = restOfLine(location).range.end;
  return result
    ? {
        position,
        paddingLeft: true,
        label: verdictLabel(result),
        tooltip: plain(verdictText(result)),
      }
    : { position, paddingLeft: true, label: 'proving' };
}
