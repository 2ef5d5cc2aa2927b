// Results as a terminal shows them.
import { styleText } from 'node:util';
import type { Counterexample, OpenGoal, Result, Verdict } from '../prove/index.ts';
import { describeLocation } from '../source/input-error.ts';
import type { Location } from '../source/span.ts';

const COLOURS = { proved: 'green', passed: 'green', refuted: 'red', vacuous: 'red', bounded: 'yellow', unknown: 'yellow' } as const;
const MAX_SHOWN_CONDITIONS = 12;

/** Control characters in a user's text would be commands to the terminal. */
export const plain = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);

const row = (label: string, text: string | undefined): string[] => (text === undefined ? [] : [`    ${label.padEnd(9)} ${text}`]);
const rows = (label: string, texts: readonly string[]): string[] => texts.flatMap((text, i) => row(i === 0 ? label : '', text));
const place = (label: string, location: Location | undefined): string[] => row(label, location && `${describeLocation(location)}: ${location.lineText.trim()}`);

function counterexampleLines({ state, calls, callees, failure }: Counterexample): string[] {
  return [
    ...row('fails', failure?.statement),
    ...place('spec', failure?.location),
    ...rows('given', state.map(({ name, value }) => `${name} = ${value}`)),
    ...calls.flatMap(({ call, sender, value, outcome }) => sender === '' ? row('then', call) : rows('call', [call, `from ${sender}${value === '0' ? '' : ` with ${value} wei`}${outcome ? `: ${outcome}` : ''}`])),
    ...rows('callee', callees),
    ...row('expected', failure?.expected),
    ...row('actual', failure?.actual),
    ...place('code', failure?.source),
  ];
}

function goalLines({ reason, location, source, goal, given = [] }: OpenGoal): string[] {
  const shown = given.length > MAX_SHOWN_CONDITIONS ? [`(${given.length - MAX_SHOWN_CONDITIONS} more)`, ...given.slice(-MAX_SHOWN_CONDITIONS)] : given;
  return [...row('reason', reason), ...place('spec', location), ...place('code', source), ...row('goal', goal), ...rows('given', shown)];
}

export function resultText(result: Result): string {
  const { name, verdict, time, reason, open = [], counterexample, step, trustedLemmas, trustedSummaries = [] } = result;
  const details = [
    ...(counterexample ? counterexampleLines(counterexample) : []),
    ...(open.length > 0 ? goalLines(open[0]) : row('reason', reason)),
    ...(step ? counterexampleLines(step) : []),
    ...row('trusts', [...trustedLemmas, ...trustedSummaries].join(', ') || undefined),
  ];
  return [`${styleText(COLOURS[verdict], verdict.padEnd(8))} ${plain(name)} ${styleText('dim', result.cached ? 'cached' : `${time.toFixed(2)} s`)}`, ...details.map(plain)].join('\n');
}

export function summaryText(results: readonly Result[], seconds: number): string {
  const counts = (Object.keys(COLOURS) as Verdict[]).map((verdict) => [verdict, results.filter((result) => result.verdict === verdict).length] as const);
  const proved = results.filter(({ verdict }) => verdict === 'proved');
  const environments = new Set(proved.flatMap(({ environment }) => environment?.map(({ name, value }) => `${name} = ${value}`).join(', ') ?? []));
  const assumptions = [...new Set(proved.flatMap((result) => result.assumptions)), ...[...environments].map((values) => `Tests start with ${values}.`)];
  return [
    '',
    ...(assumptions.length > 0 ? ['The proofs assume:', ...assumptions.map((assumption) => `  - ${plain(assumption)}`), ''] : []),
    `${counts.filter(([, count]) => count > 0).map(([verdict, count]) => `${count} ${verdict}`).join(', ') || 'no results'} in ${seconds.toFixed(2)} s`,
  ].join('\n');
}

export function exitStatus(results: readonly Result[]): number {
  const has = (...verdicts: Verdict[]): boolean => results.some(({ verdict }) => verdicts.includes(verdict));
  return has('refuted', 'vacuous') ? 1 : has('bounded', 'unknown') ? 3 : 0;
}
