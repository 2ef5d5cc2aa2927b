import { withShortNumbers } from '../../base/numerals.ts';
import type { Result } from '../../base/result.ts';
import { buildTextsOf } from '../builds.ts';
import type { RuleUse } from '../data.ts';
import { adviceFor, assumptionsOf, detailsOf } from '../details.ts';
import { badge, type Child, h, panel } from './dom.ts';

const MAX_MISSES = 8;

function partsTable({ parts = [] }: Result): Child {
  const rows = parts.map(({ name, verdict, reason }) =>
    h(
      'tr',
      {},
      h('td', {}, badge(verdict)),
      h('td', {}, name, reason && h('small', {}, ` ${reason}`)),
    ),
  );
  return rows.length > 0 && h('table', { class: 'parts' }, rows);
}

/** `linkTo` gives the address of a line, on a page that has one. */
export function verdictPanel(
  result: Result,
  linkTo?: (file: string, line: number) => string,
  { fired, missed }: RuleUse = { fired: [], missed: [] },
): HTMLElement {
  const list = (label: string, texts: readonly string[] = []): Child =>
    texts.map((text, i) => [h('dt', {}, i === 0 ? label : ''), h('dd', { class: 'prose' }, text)]);
  const advice = adviceFor(result);
  const unusable = (result.unusableLemmas ?? []).map(({ name, reason }) => `${name} is ${reason}`);
  return panel(
    'verdict',
    result.counterexample ? 'Counterexample' : 'Verdict',
    h(
      'div',
      { tabindex: 0 },
      h(
        'dl',
        { class: 'details' },
        detailsOf({ ...result, parts: [] }).map(({ label, text, location }) => [
          h('dt', {}, label),
          h(
            'dd',
            {},
            location ? text : withShortNumbers(text),
            location &&
              h(
                'small',
                {},
                ' ',
                h(
                  'a',
                  { href: linkTo?.(location.file, location.line) },
                  `${location.file}:${location.line}`,
                ),
              ),
          ),
        ]),
        list('next', advice ? [advice] : []),
        list('fired', fired.length > 0 ? [fired.join(', ')] : []),
        list('nearly', missed.slice(0, MAX_MISSES)),
        list('unusable', unusable),
      ),
      partsTable(result),
      h(
        'dl',
        { class: 'details' },
        list('if', result.conditions),
        list('applies', result.applied),
        list('assumes', assumptionsOf(result)),
        list('build', buildTextsOf(result)),
        list('claims', result.claims),
      ),
    ),
  );
}
