import type { Result } from '../../base/result.ts';
import { withShortAddresses } from '../../base/trace.ts';
import { buildTextsOf } from '../builds.ts';
import { adviceFor, assumptionsOf, detailsOf } from '../details.ts';
import { type Child, h, panel } from './dom.ts';

export function verdictPanel(result: Result): HTMLElement {
  const list = (label: string, texts: readonly string[] = []): Child =>
    texts.map((text, i) => [h('dt', {}, i === 0 ? label : ''), h('dd', { class: 'prose' }, text)]);
  const advice = adviceFor(result);
  return panel(
    'verdict',
    result.counterexample ? 'Counterexample' : 'Verdict',
    h(
      'div',
      { tabindex: 0 },
      h(
        'dl',
        { class: 'details' },
        detailsOf(result).map(({ label, text, location }) => [
          h('dt', {}, label),
          h(
            'dd',
            {},
            withShortAddresses(text),
            location && h('small', {}, ` ${location.file}:${location.line}`),
          ),
        ]),
        list('next', advice ? [advice] : []),
        list('applies', result.applied),
        list('assumes', assumptionsOf(result)),
        list('build', buildTextsOf(result)),
        list('claims', result.claims),
      ),
    ),
  );
}
