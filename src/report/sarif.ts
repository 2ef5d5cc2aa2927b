// Results as SARIF 2.1.0, for code scanning. Only what is not proved is a finding.
import manifest from '../../package.json' with { type: 'json' };
import type { Location } from '../base/span.ts';
import type { Check } from './checks.ts';
import { portablePath } from './text.ts';
import { plain } from './words.ts';

const RULES = [
  { id: 'refuted', level: 'error', text: 'A replayed counterexample breaks the statement' },
  { id: 'vacuous', level: 'error', text: 'No input meets the conditions of the statement' },
  {
    id: 'bounded',
    level: 'warning',
    text: 'The statement holds only as far as a bound was followed',
  },
  { id: 'unknown', level: 'warning', text: 'The statement was neither proved nor refuted' },
  { id: 'missed', level: 'error', text: 'No spec notices this change to the code' },
  {
    id: 'undecided',
    level: 'warning',
    text: 'It is not known whether a spec notices this change to the code',
  },
];

/** Even in SARIF's plain text, braces mark a placeholder and `[text](target)` a link. */
const message = (text: string): { text: string } => ({
  text: plain(text).replace(/[{}]/g, '$&$&').replaceAll('](', '\\]('),
});

/** The current folder, or the nearest above it that holds every file. */
function sourceRoot(checks: readonly Check[]): string {
  const ways = checks.flatMap(({ places }) =>
    places.map(({ location }) => /^(\.\.\/)*/.exec(portablePath(location.file))![0]),
  );
  return ways.reduce((longest, way) => (way.length > longest.length ? way : longest), '.');
}

function physicalLocation({ file, line, column }: Location, root: string): object {
  const uri = portablePath(file, root).split('/').map(encodeURIComponent).join('/');
  return {
    artifactLocation: { uri, uriBaseId: '%SRCROOT%' },
    region: { startLine: line, startColumn: column },
  };
}

function finding({ name, outcome, details, places }: Check, root: string): object {
  const ruleIndex = RULES.findIndex(({ id }) => id === outcome);
  return {
    ruleId: outcome,
    ruleIndex,
    level: RULES[ruleIndex].level,
    message: message(`${name} is ${outcome}\n${details}`),
    locations: [
      {
        physicalLocation:
          places.length > 0 ? physicalLocation(places[0].location, root) : undefined,
        logicalLocations: [{ fullyQualifiedName: plain(name) }],
      },
    ],
    relatedLocations: places.slice(1).map(({ label, location }, id) => ({
      id,
      physicalLocation: physicalLocation(location, root),
      message: message(label),
    })),
    partialFingerprints: { 'name/v1': plain(name) },
  };
}

export function sarifJson(checks: readonly Check[]): string {
  const rules = RULES.map(({ id, level, text }) => ({
    id,
    shortDescription: { text },
    defaultConfiguration: { level },
  }));
  const root = sourceRoot(checks);
  const run = {
    tool: { driver: { name: 'kact', version: manifest.version, rules } },
    columnKind: 'utf16CodeUnits',
    results: checks.filter(({ tone }) => tone !== 'good').map((check) => finding(check, root)),
  };
  return `${JSON.stringify({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] }, undefined, 2)}\n`;
}
