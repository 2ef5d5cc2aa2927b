// Results as SARIF 2.1.0, for code scanning. Only what is not proved is a finding.
import manifest from '../../package.json' with { type: 'json' };
import type { Result } from '../prove/result.ts';
import type { Location } from '../source/span.ts';
import { detailsOf, plain, toneOf } from './details.ts';
import { detailsText, portablePath } from './text.ts';

const RULES = [
  { id: 'refuted', level: 'error', text: 'A replayed counterexample breaks the statement' },
  { id: 'vacuous', level: 'error', text: 'No input meets the conditions of the statement' },
  { id: 'bounded', level: 'warning', text: 'The statement holds only as far as a bound was followed' },
  { id: 'unknown', level: 'warning', text: 'The statement was neither proved nor refuted' },
];

/** Even in SARIF's plain text, braces mark a placeholder and `[text](target)` a link. */
const message = (text: string): { text: string } => ({ text: plain(text).replace(/[{}]/g, '$&$&').replaceAll('](', '\\](') });

function physicalLocation({ file, line, column }: Location): object {
  const uri = portablePath(file).split('/').map(encodeURIComponent).join('/');
  return { artifactLocation: { uri, uriBaseId: '%SRCROOT%' }, region: { startLine: line, startColumn: column } };
}

function finding(result: Result): object {
  const { name, verdict, kind, location } = result;
  const ruleIndex = RULES.findIndex(({ id }) => id === verdict);
  const details = detailsOf(result);
  const places = ['code', 'spec'].flatMap((label) => details.find((detail) => detail.label === label) ?? []);
  const [main, ...related] = [...places, { label: kind, location }].flatMap((place) => (place.location ? [{ label: place.label, at: physicalLocation(place.location) }] : []));
  return {
    ruleId: verdict,
    ruleIndex,
    level: RULES[ruleIndex].level,
    message: message(`${name} is ${verdict}\n${detailsText(result)}`),
    locations: [{ physicalLocation: main?.at, logicalLocations: [{ fullyQualifiedName: plain(name) }] }],
    relatedLocations: related.map(({ label, at }, id) => ({ id, physicalLocation: at, message: message(label) })),
    partialFingerprints: { 'name/v1': plain(name) },
  };
}

export function sarifJson(results: readonly Result[]): string {
  const rules = RULES.map(({ id, level, text }) => ({ id, shortDescription: { text }, defaultConfiguration: { level } }));
  const run = {
    tool: { driver: { name: 'kact', version: manifest.version, rules } },
    columnKind: 'utf16CodeUnits',
    results: results.filter(({ verdict }) => toneOf(verdict) !== 'good').map(finding),
  };
  return `${JSON.stringify({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] }, undefined, 2)}\n`;
}
