// The first page, and a file's coverage.
import type { Result } from '../../base/result.ts';
import type { Report, ReportedFile } from '../data.ts';
import { adviceFor, assumptionsOf, causeOf, mostUrgent, toneOf, trustedBy } from '../details.ts';
import { lemmaUseOf } from '../lemmas.ts';
import { plural } from '../words.ts';
import { fileLink, resultLink } from './address.ts';
import { CodeView } from './code.ts';
import { badge, type Child, fill, h } from './dom.ts';

const MAX_LINKS = 8;
const REACH = { good: 'run by a proof', open: 'run only by what is not proved', bad: 'never run' };
type Reach = keyof typeof REACH;

const linkTo = ({ results }: Report, index: number): HTMLElement =>
  h('a', { href: resultLink(results[index].result.name) }, results[index].result.name);

function links(report: Report, indices: readonly number[]): Child {
  const more = indices.length - MAX_LINKS;
  return [
    indices.slice(0, MAX_LINKS).map((index, i) => [i > 0 && ', ', linkTo(report, index)]),
    more > 0 && ` and ${more} more`,
  ];
}

function reachOf({ results }: Report, indices: readonly number[]): Reach {
  return indices.some((index) => results[index].result.verdict === 'proved')
    ? 'good'
    : indices.length > 0
      ? 'open'
      : 'bad';
}

/** Each thing that some result lists, with the results that do. */
function listing(
  report: Report,
  heading: string,
  none: string,
  listedBy: (result: Result) => readonly string[],
): Child {
  const users = new Map<string, number[]>();
  for (const [index, { result }] of report.results.entries()) {
    for (const item of listedBy(result)) {
      if (!users.has(item)) users.set(item, []);
      users.get(item)!.push(index);
    }
  }
  const whose = (indices: readonly number[]): Child =>
    indices.length === report.results.length && indices.length > 1
      ? 'every result'
      : links(report, indices);
  const items = [...users].map(([item, indices]) =>
    h('li', {}, item, h('small', {}, whose(indices))),
  );
  return [
    h('h2', {}, heading),
    items.length > 0 ? h('ul', {}, items) : h('p', { class: 'empty' }, none),
  ];
}

function coverageRow(report: Report, file: ReportedFile): Child {
  const reaches = Object.values(file.lines).map((indices) => reachOf(report, indices));
  const count = (reach: string): number => reaches.filter((own) => own === reach).length;
  const bar = Object.entries(REACH).map(([reach, title]) => {
    const part = h('span', { class: reach, title: `${plural(count(reach), 'line')} ${title}` });
    part.style.flexGrow = String(count(reach));
    return part;
  });
  return (
    reaches.length > 0 &&
    h(
      'tr',
      {},
      h('td', {}, h('a', { href: fileLink(file.path) }, file.path)),
      h('td', {}, h('div', { class: 'bar' }, bar)),
      h('td', { class: 'number' }, `${count('good')} of ${plural(reaches.length, 'line')}`),
    )
  );
}

/** Where to start, and all that keeps the verdicts from saying that everything holds. */
function banner(report: Report): HTMLElement {
  const results = report.results.map(({ result }) => result);
  const urgent = mostUrgent(results);
  const narrowed = results.filter(({ conditions }) => conditions).length;
  const caveats = [
    ...report.leftOut,
    ...(narrowed > 0 ? [`The if lines of ${plural(narrowed, 'behaviour')} are assumed.`] : []),
    ...(lemmaUseOf(results)?.unusable ?? []).map(
      ({ name, reason }) => `The lemma ${name} was not used: it is ${reason}.`,
    ),
  ];
  const isEmpty = results.length === 0;
  const calm = isEmpty
    ? 'Nothing was checked.'
    : 'All that was checked holds, under the assumptions below.';
  return h(
    'p',
    { class: `lead ${urgent ? toneOf(urgent.verdict) : isEmpty ? 'open' : 'good'}` },
    urgent
      ? [
          'Start with ',
          linkTo(report, results.indexOf(urgent)),
          `, which is ${urgent.verdict}. ${adviceFor(urgent)}`,
        ]
      : calm,
    caveats.map((caveat) => h('small', {}, caveat)),
  );
}

export function overview(report: Report): HTMLElement {
  const results = report.results.map(({ result }) => result);
  const failuresFirst = [...results.keys()].sort(
    (a, b) =>
      Number(toneOf(results[a].verdict) === 'good') - Number(toneOf(results[b].verdict) === 'good'),
  );
  return h(
    'div',
    { class: 'sheet' },
    banner(report),
    h('h2', {}, 'Verdicts'),
    h(
      'table',
      {},
      failuresFirst.map((index) => {
        const { verdict, time } = results[index];
        const { paths } = report.results[index];
        return h(
          'tr',
          { 'data-result': index },
          h('td', {}, badge(verdict)),
          h('td', {}, linkTo(report, index), h('small', {}, causeOf(results[index]))),
          h('td', { class: 'number' }, plural(paths, 'path')),
          h('td', { class: 'number' }, `${time.toFixed(2)} s`),
        );
      }),
    ),
    listing(report, 'Assumed by if lines', 'None.', ({ conditions = [] }) => conditions),
    listing(report, 'Assumptions', 'None.', assumptionsOf),
    listing(
      report,
      'Trusted without proof',
      'No result rests on a trusted lemma or summary.',
      trustedBy,
    ),
    h('h2', {}, 'Coverage'),
    h('p', { class: 'empty' }, 'The lines of Solidity that a path of some proved result runs.'),
    h(
      'table',
      { class: 'coverage' },
      report.files.map((file) => coverageRow(report, file)),
    ),
    report.gaps.map((gap) => h('pre', {}, gap)),
  );
}

export function coverage(report: Report, file: ReportedFile): HTMLElement {
  const code = new CodeView();
  const runners = h(
    'p',
    { class: 'runners', 'aria-live': 'polite' },
    'Pick a line to see which results run it.',
  );
  code.open(file);
  for (const [line, indices] of Object.entries(file.lines)) {
    const row = code.rows.at(Number(line) - 1);
    const reach = reachOf(report, indices);
    Object.assign(row ?? {}, { className: `line ${reach}`, tabIndex: 0, title: REACH[reach] });
    row?.addEventListener('focus', () =>
      fill(runners, `Line ${line}: `, indices.length > 0 ? links(report, indices) : REACH.bad),
    );
  }
  return h(
    'div',
    { class: 'file' },
    h(
      'header',
      {},
      h('h1', {}, file.path),
      Object.entries(REACH).map(([reach, text]) => h('span', { class: `badge ${reach}` }, text)),
    ),
    code.element,
    runners,
  );
}
