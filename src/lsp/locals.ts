// A spec's own names, found line by line, since the spec that is being typed seldom parses.
import { type Span, textOf } from '../base/span.ts';
import { SYNONYMS } from '../lang/act/parse/sections.ts';
import { GLOSSARY } from './glossary.ts';
import type { Name } from './model.ts';
import { placeOf } from './places.ts';

export interface Line {
  readonly span: Span;
  /** Without its comment. */
  readonly code: string;
  /** The header that it has, or stands under. */
  readonly header: string;
  /** What follows that header on its line. */
  readonly subject: string;
}

const HEADER = new RegExp(
  `^(${[...GLOSSARY.headers.map(({ name }) => name), ...Object.keys(SYNONYMS)].sort((a, b) => b.length - a.length).join('|')})(?![\\w$-])\\s*(.*)`,
);
const NAME = String.raw`[A-Za-z_$][\w$']*`;

/** By header: patterns whose first group lists the names that a line declares. */
const DECLARING: readonly (readonly [headers: RegExp, pattern: RegExp])[] = [
  [/^(interface|assuming)$/, new RegExp(String.raw`[\w\])]\s+(${NAME})\s*(?=[,)])`, 'dg')],
  [/^for all$/, new RegExp(String.raw`(${NAME}(?:\s*,\s*${NAME})*)\s*:(?!=)`, 'dg')],
  [/^(where|steps)$/, new RegExp(String.raw`(${NAME}(?:\s*,\s*${NAME})*)\)?\s*:=`, 'dg')],
  [/storage$/, new RegExp(String.raw`\|->\s*(${NAME})\s*(?==>|$)`, 'dg')],
  [/^balance$/, new RegExp(String.raw`^\s+(${NAME})\s*(?==>|$)`, 'dg')],
  [/./, new RegExp(String.raw`\b(?:forall|exists|sum)\(\s*(${NAME})\s*[:<]`, 'dg')],
  [/storage$|^balance$/, new RegExp(String.raw`=>\s*([A-Z][\w$']*)\s*$`, 'dg')],
];

export const withoutComment = (text: string): string =>
  text.replace(/("(?:[^"\\]|\\.)*")|\/\/.*/g, '$1');

export function linesWithHeaders(spans: readonly Span[]): Line[] {
  let [header, subject] = ['', ''];
  return spans.map((span) => {
    const code = withoutComment(textOf(span));
    const found = HEADER.exec(code);
    if (found)
      [header, subject] = [
        SYNONYMS[found[1] as keyof typeof SYNONYMS] ?? found[1],
        found[2].trim(),
      ];
    return { span, code, header, subject };
  });
}

const isGiven = (name: string): boolean =>
  /^(_|true|false|(max|min)[US]Int\d+)$/.test(name) ||
  (/^[A-Z]/.test(name) && GLOSSARY.environment.some((known) => known.name === name));

/** The first line that declares a name counts, whatever the order of the sections. */
export function localsOf(lines: readonly Line[]): Name[] {
  const locals = new Map<string, Name>();
  for (const [headers, pattern] of DECLARING) {
    for (const { span, code } of lines.filter(({ header }) => headers.test(header))) {
      for (const match of code.matchAll(pattern)) {
        for (const { 0: name, index } of match[1].matchAll(/[\w$']+/g)) {
          const start = span.start + match.indices![1]![0] + index;
          const contract = /^\s*address\s+(\w+)/.exec(
            code.slice(match.index + match[0].length),
          )?.[1];
          const place = placeOf({ ...span, start, end: start + name.length });
          if (!locals.has(name) && !isGiven(name))
            locals.set(name, { name, kind: 'local', code: code.trim(), contract, place });
        }
      }
    }
  }
  return [...locals.values()];
}
