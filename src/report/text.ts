// Results as a terminal shows them.
import { host } from '#host';
import { describeLocation } from '../base/input-error.ts';
import type { Result } from '../base/result.ts';
import { buildLines } from './builds.ts';
import { adviceFor, assumptionsOf, countsOf, detailsOf, mostUrgent, toneOf } from './details.ts';
import { lemmaLines } from './lemmas.ts';
import { plain } from './words.ts';

const { relative, sep } = host.paths;

export const COLOURS = { good: 'green', bad: 'red', open: 'yellow' } as const;

/** A file that is passed around says nothing of where the project lies. */
export const portablePath = (path: string, root = '.'): string =>
  relative(root, path).replaceAll(sep, '/');

export function detailsText(result: Result, indent = ''): string {
  return detailsOf(result)
    .map(({ label, text, location }) =>
      plain(
        `${indent}${label.padEnd(9)} ${location ? `${describeLocation(location)}: ` : ''}${text}`,
      ),
    )
    .join('\n');
}

export function resultText(result: Result): string {
  const { name, verdict, time, cached } = result;
  const details = detailsText(result, '    ');
  const heading = [
    host.styled(COLOURS[toneOf(verdict)], verdict.padEnd(8)),
    plain(result.package === undefined ? name : `${result.package}: ${name}`),
    host.styled('dim', cached ? 'cached' : `${time.toFixed(2)} s`),
  ].join(' ');
  return details ? `${heading}\n${details}` : heading;
}

/** A word that a shell reads as it is written. */
const quoted = (word: string): string =>
  /^\w[\w./@-]*$|^\.{0,2}\/[\w./@-]*$/.test(word)
    ? word
    : `'${word.replaceAll("'", String.raw`'\''`)}'`;

function nextStep(results: readonly Result[], path: string | undefined): string[] {
  const urgent = mostUrgent(results);
  if (!urgent) return [];
  const { name, verdict, kind, paths, open = [] } = urgent;
  const target = path === undefined || path === '.' ? '' : ` ${quoted(path)}`;
  const hasSteps = path !== undefined && kind !== 'lemma' && paths + open.length > 0;
  const commands = [
    `  Step through it with: kact debug ${quoted(name)}${target}`,
    `  Or in a browser with: kact report${target}${kind === 'test' ? ' --tests' : ''}`,
  ];
  return [
    `${host.styled('bold', 'Next:')} ${plain(name)} is ${verdict}. ${adviceFor(urgent)}`,
    ...(hasSteps ? commands.map(plain) : []),
    '',
  ];
}

/** `path` is where `kact debug` finds these results, if it can. */
export function summaryText(results: readonly Result[], seconds: number, path?: string): string {
  const assumptions = [
    ...new Set(results.filter(({ verdict }) => verdict === 'proved').flatMap(assumptionsOf)),
  ];
  const builds = buildLines(results);
  return [
    '',
    ...nextStep(results, path),
    ...lemmaLines(results).map(plain),
    ...(builds.length > 0 ? [...builds.map(plain), ''] : []),
    ...(assumptions.length > 0
      ? ['The proofs assume:', ...assumptions.map((assumption) => `  - ${plain(assumption)}`), '']
      : []),
    `${
      countsOf(results)
        .map(([verdict, count]) => `${count} ${verdict}`)
        .join(', ') || 'no results'
    } in ${seconds.toFixed(2)} s`,
  ].join('\n');
}

export function exitStatus(results: readonly Result[]): number {
  const tones = results.map(({ verdict, isBoundAsked }) =>
    isBoundAsked ? 'good' : toneOf(verdict),
  );
  return tones.includes('bad') ? 1 : tones.includes('open') ? 3 : 0;
}
