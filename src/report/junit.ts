// Results as JUnit XML, with a suite for each contract.
import type { Check } from './checks.ts';
import { type Tone } from './details.ts';
import { portablePath } from './text.ts';
import { plain } from './words.ts';

const escaped = (text: string, special = /[&<>]/g): string =>
  plain(text).replace(special, (character) => `&#${character.charCodeAt(0)};`);

function element(
  name: string,
  attributes: Record<string, string | number | undefined>,
  content: string | readonly string[] = [],
): string {
  const listed = Object.entries(attributes)
    .map(([key, value]) =>
      value === undefined ? '' : ` ${key}="${escaped(String(value), /[&<>"\n\t]/g)}"`,
    )
    .join('');
  if (typeof content === 'string') return `<${name}${listed}>${escaped(content)}</${name}>`;
  return content.length === 0
    ? `<${name}${listed}/>`
    : [`<${name}${listed}>`, ...content, `</${name}>`].join('\n');
}

/** What is undecided is an error and not a skip, since CI would count a skip as a pass. */
function testCase({ suite, name, outcome, tone, cause, details, time, places }: Check): string {
  const location = places.at(-1)?.location;
  const content =
    tone === 'good'
      ? details
        ? [element('system-out', {}, details)]
        : []
      : [element(tone === 'bad' ? 'failure' : 'error', { type: outcome, message: cause }, details)];
  return element(
    'testcase',
    {
      classname: suite,
      name,
      time,
      file: location && portablePath(location.file),
      line: location?.line,
    },
    content,
  );
}

function totals(checks: readonly Check[]): Record<string, string | number> {
  const count = (wanted: Tone): number => checks.filter(({ tone }) => tone === wanted).length;
  return {
    tests: checks.length,
    failures: count('bad'),
    errors: count('open'),
    time: checks.reduce((sum, { time }) => sum + time, 0).toFixed(3),
  };
}

export function junitXml(checks: readonly Check[]): string {
  const suites = [...new Set(checks.map(({ suite }) => suite))].map((name) => {
    const members = checks.filter(({ suite }) => suite === name);
    return element('testsuite', { name, ...totals(members) }, members.map(testCase));
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', { name: 'kact', ...totals(checks) }, suites)}\n`;
}
