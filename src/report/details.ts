// What every format says of results. The report's page runs this too.
import type { Counterexample, OpenGoal, Result, ShownCall, Verdict } from '../base/result.ts';
import type { Location } from '../base/span.ts';
import { campaignLines } from './campaign.ts';
import { comparisonLines } from './comparison.ts';

const VERDICTS: readonly Verdict[] = [
  'proved',
  'passed',
  'refuted',
  'vacuous',
  'bounded',
  'unknown',
];
const MAX_SHOWN_CONDITIONS = 12;
const SLOW_SECONDS = 10;

/** What a lemma's counterexample calls the two values. */
const SIDES: Readonly<Record<string, string | undefined>> = { expected: 'right', actual: 'left' };

export type Tone = 'good' | 'bad' | 'open';

export function toneOf(verdict: Verdict): Tone {
  return verdict === 'proved' || verdict === 'passed'
    ? 'good'
    : verdict === 'refuted' || verdict === 'vacuous'
      ? 'bad'
      : 'open';
}

export interface Detail {
  /** Empty where it goes on from the one before. */
  readonly label: string;
  readonly text: string;
  /** Set where the text is a line of a file. */
  readonly location?: Location;
}

const row = (label: string, text: string | undefined): Detail[] =>
  text === undefined ? [] : [{ label, text }];
const rows = (label: string, texts: readonly string[]): Detail[] =>
  texts.flatMap((text, i) => row(i === 0 ? label : '', text));
const place = (label: string, location: Location | undefined): Detail[] =>
  location ? [{ label, text: location.lineText.trim(), location }] : [];

const places = (label: string, locations: readonly Location[] = []): Detail[] =>
  locations.flatMap((location, i) => place(i === 0 ? label : '', location));

function callDetails({ call, sender, value, gas, depth, warm = [], outcome }: ShownCall): Detail[] {
  if (sender === '') return row('then', call);
  const circumstances = [
    `from ${sender}`,
    value !== '0' && ` with ${value} wei`,
    gas && `, given ${gas} gas`,
    depth && `, at call depth ${depth}`,
    outcome && `: ${outcome}`,
  ];
  return [...rows('call', [call, circumstances.filter(Boolean).join('')]), ...rows('warm', warm)];
}

function counterexampleDetails({ state, calls, callees, failure }: Counterexample): Detail[] {
  return [
    ...row('fails', failure?.statement),
    ...place('spec', failure?.location),
    ...rows(
      'given',
      state.map(({ name, value }) => `${name} = ${value}`),
    ),
    ...calls.flatMap(callDetails),
    ...rows('callee', callees),
    ...row('expected', failure?.expected),
    ...row('actual', failure?.actual),
    ...place('code', failure?.source),
    ...places('called at', failure?.callers),
    ...places('fed by', failure?.origins),
  ];
}

function goalDetails({ reason, location, source, goal, given = [], lemma }: OpenGoal): Detail[] {
  const shown =
    given.length > MAX_SHOWN_CONDITIONS
      ? [`(${given.length - MAX_SHOWN_CONDITIONS} more)`, ...given.slice(-MAX_SHOWN_CONDITIONS)]
      : given;
  return [
    ...row('reason', reason),
    ...place('spec', location),
    ...place('code', source),
    ...row('goal', goal),
    ...rows('given', shown),
    ...rows('lemma', lemma?.split('\n') ?? []),
  ];
}

/** The parts that are not proved or that took long, if that says more than the result itself. */
function partLines({ parts = [] }: Result): string[] {
  const notable = parts.filter(({ verdict, time }) => verdict !== 'proved' || time >= SLOW_SECONDS);
  const proved = parts.filter(({ verdict }) => verdict === 'proved');
  if (notable.length === 0) return [];
  return [
    `${proved.length} of ${parts.length} proved`,
    ...notable.map(
      ({ name, verdict, time }) => `${verdict.padEnd(8)} ${name} ${time.toFixed(2)} s`,
    ),
  ];
}

export const trustedBy = ({ trustedLemmas, trustedSummaries = [] }: Result): string[] => [
  ...trustedLemmas,
  ...trustedSummaries,
];

export function detailsOf(result: Result): Detail[] {
  const { kind, reason, open = [], counterexample, step } = result;
  return [
    ...(counterexample
      ? counterexampleDetails(counterexample).map((detail) =>
          kind === 'lemma' ? { ...detail, label: SIDES[detail.label] ?? detail.label } : detail,
        )
      : []),
    ...(open.length > 0 ? goalDetails(open[0]) : row('reason', reason)),
    ...(step ? counterexampleDetails(step) : []),
    ...rows('mend', result.mend?.split('\n') ?? []),
    ...rows('parts', partLines(result)),
    ...rows('found', result.support?.split('\n') ?? []),
    ...(result.comparison
      ? comparisonLines(result.comparison).flatMap((line) => row(...line))
      : []),
    ...rows('tested', campaignLines(result)),
    ...row('uses', result.lemmas.join(', ') || undefined),
    ...row('trusts', trustedBy(result).join(', ') || undefined),
  ];
}

/** Why it is not proved, in one line. */
export const causeOf = ({ counterexample, reason }: Result): string =>
  reason ?? (counterexample?.failure ? `fails: ${counterexample.failure.statement}` : '');

export function assumptionsOf({ assumptions, environment }: Result): string[] {
  return [
    ...assumptions,
    ...(environment
      ? [
          `Tests start with ${environment.map(({ name, value }) => `${name} = ${value}`).join(', ')}.`,
        ]
      : []),
  ];
}

export function countsOf(results: readonly Result[]): (readonly [Verdict, number])[] {
  return VERDICTS.map(
    (verdict) => [verdict, results.filter((result) => result.verdict === verdict).length] as const,
  ).filter(([, count]) => count > 0);
}

/** The result to look at first: a counterexample says more than anything else. */
export function mostUrgent(results: readonly Result[]): Result | undefined {
  return ['refuted', 'vacuous', 'unknown', 'bounded']
    .flatMap(
      (verdict) =>
        results.find((result) => result.verdict === verdict && !result.isBoundAsked) ?? [],
    )
    .at(0);
}

export function adviceFor({
  verdict,
  kind,
  reason = '',
  step,
  campaign,
  mend,
  open = [],
  claims,
}: Result): string | undefined {
  const wrong =
    kind === 'lemma'
      ? 'the lemma'
      : `the code or the ${kind === 'test' || campaign ? 'test' : 'spec'}`;
  if (verdict === 'refuted' && reason.includes('no run meets'))
    return `It asks for a run that there is not, so mend ${wrong}.`;
  if (verdict === 'refuted' && kind === 'equivalence')
    return 'Each difference was replayed on both.';
  if (mend) return 'If the code is right, add the lines under `mend`: with them it is proved.';
  if (verdict === 'refuted') return `Its counterexample was replayed, so mend ${wrong}.`;
  if (verdict === 'vacuous') return 'Its conditions leave nothing to prove, so loosen them.';
  if (verdict === 'bounded')
    return reason.includes('loop')
      ? 'Give the loop an invariant or a limit, or raise --loop-bound.'
      : 'Limit the length in its conditions.';
  if (verdict !== 'unknown') return undefined;
  // A test that was fuzzed for want of a proof has the advice of a proof.
  if (campaign && claims.length === 0)
    return reason.includes('time limit')
      ? 'Raise --timeout, or lower --runs.'
      : 'Its reason says what was left untested.';
  if (step)
    return 'If the state under `given` cannot arise, list an invariant that rules it out under `using`. If it can, a longer --timeout may find the calls.';
  const [goal] = open;
  if (goal?.lemma) return 'State the open goal as a lemma, or add the condition that it lacks.';
  return goal?.advice ?? 'Its reason says what stopped the proof.';
}
