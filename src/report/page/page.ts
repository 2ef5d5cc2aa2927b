// The report's page: the list of results, and whatever the address names.
import type { Result } from '../../base/result.ts';
import { COMMANDS, keyName } from '../commands.ts';
import { NO_STEPS, Proof, type Report } from '../data.ts';
import { countsOf, toneOf } from '../details.ts';
import { plural } from '../words.ts';
import { fileLink, readAddress, remember, resultLink } from './address.ts';
import { badge, fill, h, switchTheme } from './dom.ts';
import { coverage, overview } from './overview.ts';
import { isCommandKey, Stepper } from './stepper.ts';
import { verdictPanel } from './verdict.ts';

const report = JSON.parse(document.getElementById('report')!.textContent) as Report;
const results = report.results.map(({ result }) => result);
const main = h('main');
const contractOf = ({ name }: Result): string => name.slice(0, name.indexOf('.') + 1);
const items = results.map((result) => {
  const { name, verdict } = result;
  const sign = h(
    'span',
    { role: 'img', 'aria-label': verdict },
    { good: '✓', bad: '✗', open: '?' }[toneOf(verdict)],
  );
  return h(
    'a',
    { href: resultLink(name), class: toneOf(verdict), title: `${name} is ${verdict}` },
    sign,
    name.slice(contractOf(result).length),
  );
});
const groups = [...new Set(results.map(contractOf))].map(
  (contract) =>
    [
      contract.slice(0, -1),
      [...results.keys()].filter((i) => contractOf(results[i]) === contract),
    ] as const,
);
const listed = groups.flatMap(([, members]) => members);
const home = h('a', { href: '#' }, 'Overview and coverage');
const filter: HTMLInputElement = h('input', {
  type: 'search',
  placeholder: 'Filter  ( / )',
  'aria-label': 'filter the results',
  input: applyFilter,
  keydown: ({ key }: KeyboardEvent) =>
    key === 'Enter' && items.find(({ hidden }) => !hidden)?.click(),
});
let stepper: Stepper | undefined;
/** The result in view, or -1. */
let current = -1;

async function showResult(index: number, address: URLSearchParams): Promise<void> {
  const result = results[index];
  const header = h(
    'header',
    {},
    badge(result.verdict),
    h('h1', {}, result.name),
    h(
      'span',
      { class: 'aside' },
      `${result.kind}, ${plural(report.results[index].paths, 'path')}, ${result.time.toFixed(2)} s`,
    ),
  );
  fill(main, header);
  const proof = await Proof.open(report, report.results[index]);
  if (current !== index) return;
  proof?.goToBookmark((field) => Number(address.get(field) ?? NaN));
  const verdict = verdictPanel(
    result,
    fileLink,
    result.verdict === 'unknown' ? proof?.ruleUse : undefined,
  );
  stepper = proof && new Stepper(proof, verdict, () => remember(proof.bookmark));
  fill(
    main,
    header,
    stepper?.element ?? h('div', { class: 'sheet' }, verdict, h('p', { class: 'empty' }, NO_STEPS)),
  );
  stepper?.show();
}

function applyFilter(): void {
  const wanted = filter.value.toLowerCase();
  results.forEach(({ name, verdict }, i) => {
    items[i].hidden = !`${name} ${verdict}`.toLowerCase().includes(wanted);
    main.querySelector(`[data-result="${i}"]`)?.toggleAttribute('hidden', items[i].hidden === true);
  });
  remember({ filter: filter.value });
}

function changeTheme(): void {
  switchTheme();
  remember({ theme: document.documentElement.dataset.theme });
}

function route(): void {
  const address = readAddress();
  const [name, theme] = [address.get('result'), address.get('theme')];
  const file = report.files.find(({ path }) => path === address.get('file'));
  current = results.findIndex((result) => result.name === name);
  stepper = undefined;
  // A link within the page says nothing of these two, and leaves them as they are.
  filter.value = address.get('filter') ?? filter.value;
  if (theme) document.documentElement.dataset.theme = theme;
  remember({ theme: document.documentElement.dataset.theme });
  filter.blur();
  home.setAttribute('aria-current', String(current < 0));
  items.forEach((item, i) => item.setAttribute('aria-current', String(i === current)));
  if (current >= 0) {
    items[current].scrollIntoView({ block: 'nearest' });
    void showResult(current, address);
  } else if (file) {
    fill(main, coverage(report, file));
    main.querySelectorAll('.line')[Number(address.get('line')) - 1]?.classList.add('current');
    main.querySelector('.current')?.scrollIntoView({ block: 'center' });
  } else {
    const notice =
      name !== null && h('p', { class: 'lead open' }, `This report has no result named ${name}.`);
    fill(main, notice, overview(report));
  }
  applyFilter();
}

/** Goes to the nearest result that the filter shows, round and round. */
function turn(direction: 1 | -1, isWanted: (result: Result) => boolean = () => true): void {
  const from = current >= 0 ? listed.indexOf(current) : direction > 0 ? -1 : 0;
  const order = listed.map((_, i) => listed.at((from + direction * (i + 1)) % listed.length)!);
  items[order.find((i) => !items[i].hidden && isWanted(results[i])) ?? -1]?.click();
}

const PAGE_COMMANDS: readonly { keys: readonly string[]; does: string; run: () => unknown }[] = [
  { keys: [']'], does: 'next result', run: () => turn(1) },
  { keys: ['['], does: 'previous result', run: () => turn(-1) },
  {
    keys: ['n'],
    does: 'next result that is not proved',
    run: () => turn(1, ({ verdict }) => toneOf(verdict) !== 'good'),
  },
  { keys: ['/'], does: 'filter the results', run: () => filter.focus() },
  { keys: ['h'], does: 'overview', run: () => (location.hash = '') },
  { keys: ['t'], does: 'light or dark', run: changeTheme },
  { keys: ['?'], does: 'these keys', run: () => help.showModal() },
];

const help: HTMLDialogElement = h(
  'dialog',
  { 'aria-label': 'keys', click: () => help.close() },
  h(
    'dl',
    { class: 'details' },
    [...COMMANDS, ...PAGE_COMMANDS].map(({ keys, does }) => [
      h(
        'dt',
        {},
        keys.map((key) => h('kbd', {}, keyName(key))),
      ),
      h('dd', { class: 'prose' }, does),
    ]),
  ),
);

function onKey(event: KeyboardEvent): void {
  const { key, target } = event;
  if (help.open) return;
  if (key === 'Escape' && target instanceof HTMLElement) return target.blur();
  if (!isCommandKey(event)) return;
  const run = PAGE_COMMANDS.find(({ keys }) => keys.includes(key))?.run;
  run?.();
  if (run ?? stepper?.press(key)) event.preventDefault();
}

document.title = `${report.title}: kact report`;
document.body.append(
  h(
    'header',
    { class: 'top' },
    h('a', { href: '#' }, h('b', {}, 'kact'), ` ${report.title}`),
    countsOf(results).map(([verdict, count]) => badge(verdict, `${count} ${verdict}`)),
    h('button', { click: () => help.showModal() }, 'Keys'),
    h('button', { click: changeTheme }, 'Theme'),
  ),
  h(
    'nav',
    { 'aria-label': 'results' },
    filter,
    h(
      'div',
      {},
      home,
      groups.map(([contract, members]) =>
        h(
          'section',
          {},
          h('h3', {}, contract),
          members.map((i) => items[i]),
        ),
      ),
    ),
  ),
  main,
  help,
);
addEventListener('hashchange', route);
addEventListener('keydown', onKey);
route();
