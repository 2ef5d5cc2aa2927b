// What a file for CI lists: results, and for `kact mutate` the mutants.
import type { MutantReport, Result, Verdict } from '../base/result.ts';
import type { Location } from '../base/span.ts';
import { buildTextsOf } from './builds.ts';
import { assumptionsOf, causeOf, detailsOf, type Tone, toneOf } from './details.ts';
import { detailsText, portablePath } from './text.ts';

export interface Check {
  readonly suite: string;
  readonly name: string;
  readonly outcome: Verdict | MutantReport['fate'];
  readonly tone: Tone;
  /** In one line, and in full. */
  readonly cause: string;
  readonly details: string;
  readonly time: number;
  /** The most telling first, and last where the check itself is written. */
  readonly places: readonly { readonly label: string; readonly location: Location }[];
}

export function resultCheck(result: Result): Check {
  const { name, kind, verdict, time, location } = result;
  const tone = toneOf(verdict);
  const details = detailsOf(result);
  const places = [
    ...['code', 'spec'].flatMap((label) => details.find((detail) => detail.label === label) ?? []),
    { label: kind, location },
  ];
  return {
    suite: [result.package ?? [], kind === 'lemma' ? 'lemmas' : name.split('.')[0]]
      .flat()
      .join('/'),
    name,
    outcome: verdict,
    tone,
    time,
    cause: causeOf(result),
    details: [
      detailsText(result),
      ...buildTextsOf(result).map((text) => `build     ${text}`),
      ...(tone === 'good' ? assumptionsOf(result) : []).map(
        (assumption) => `assumes   ${assumption}`,
      ),
    ]
      .filter(Boolean)
      .join('\n'),
    places: places.flatMap((place) =>
      place.location ? [{ label: place.label, location: place.location }] : [],
    ),
  };
}

export function mutantCheck({
  fate,
  location,
  original,
  replacement,
  spec,
  reason,
}: MutantReport): Check {
  const change = `${original} => ${replacement}`.replace(/\s+/g, ' ');
  const cause =
    fate === 'missed'
      ? 'every spec still holds with this change'
      : [spec, reason].filter(Boolean).join(': ');
  return {
    suite: 'mutants',
    name: `${portablePath(location.file)}:${location.line}:${location.column} ${change}`,
    outcome: fate,
    tone: fate === 'missed' ? 'bad' : fate === 'undecided' ? 'open' : 'good',
    cause,
    details: cause,
    time: 0,
    places: [{ label: 'code', location }],
  };
}
