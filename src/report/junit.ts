// Results as JUnit XML, with a suite for each contract.
import type { Result } from '../prove/result.ts';
import { assumptionsOf, causeOf, plain, toneOf } from './details.ts';
import { detailsText, portablePath } from './text.ts';

const escaped = (text: string, special = /[&<>]/g): string => plain(text).replace(special, (character) => `&#${character.charCodeAt(0)};`);

function element(name: string, attributes: Record<string, string | number | undefined>, content: string | readonly string[] = []): string {
  const listed = Object.entries(attributes).map(([key, value]) => (value === undefined ? '' : ` ${key}="${escaped(String(value), /[&<>"\n\t]/g)}"`)).join('');
  if (typeof content === 'string') return `<${name}${listed}>${escaped(content)}</${name}>`;
  return content.length === 0 ? `<${name}${listed}/>` : [`<${name}${listed}>`, ...content, `</${name}>`].join('\n');
}

const suiteOf = ({ name, kind }: Result): string => (kind === 'lemma' ? 'lemmas' : name.split('.')[0]);

/** What is undecided is an error and not a skip, since CI would count a skip as a pass. */
function testCase(result: Result): string {
  const { name, verdict, time, location } = result;
  const tone = toneOf(verdict);
  const notes = [detailsText(result), ...assumptionsOf(result).map((assumption) => `assumes: ${assumption}`)].filter(Boolean).join('\n');
  const content = tone === 'good'
    ? (notes ? [element('system-out', {}, notes)] : [])
    : [element(tone === 'bad' ? 'failure' : 'error', { type: verdict, message: causeOf(result) }, detailsText(result))];
  return element('testcase', { classname: suiteOf(result), name, time, file: location && portablePath(location.file), line: location?.line }, content);
}

function totals(results: readonly Result[]): Record<string, string | number> {
  const count = (tone: string): number => results.filter(({ verdict }) => toneOf(verdict) === tone).length;
  return { tests: results.length, failures: count('bad'), errors: count('open'), time: results.reduce((sum, { time }) => sum + time, 0).toFixed(3) };
}

export function junitXml(results: readonly Result[]): string {
  const suites = [...new Set(results.map(suiteOf))].map((name) => {
    const members = results.filter((result) => suiteOf(result) === name);
    return element('testsuite', { name, ...totals(members) }, members.map(testCase));
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', { name: 'kact', ...totals(results) }, suites)}\n`;
}
