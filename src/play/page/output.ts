import { withShortNumbers } from '../../base/numerals.ts';
import type { Result } from '../../base/result.ts';
import type { Location } from '../../base/span.ts';
import { assumptionsOf, detailsOf } from '../../report/details.ts';
import { badge, type Child, fill, h } from '../../report/page/dom.ts';

export interface OutputActions {
  stepThrough(result: Result): void;
  goTo(file: string, line: number): void;
}

/** What the last command has to say. It stays while the user edits, and says when it is out of date. */
export class Output {
  private readonly items = h('div', { 'aria-live': 'polite' });
  private readonly outdated = h(
    'p',
    { class: 'aside', hidden: true },
    'The files have changed since this was found.',
  );
  readonly element = h(
    'div',
    { class: 'output', tabindex: 0, role: 'region', 'aria-label': 'results' },
    this.outdated,
    this.items,
  );

  constructor(private readonly actions: OutputActions) {}

  clear(): void {
    fill(this.items);
    this.outdated.hidden = true;
  }

  outdate(): void {
    this.outdated.hidden = !this.items.hasChildNodes();
  }

  add(...content: Child[]): void {
    this.items.append(h('div', {}, content));
  }

  /** It goes above all else. */
  announce(tone: 'good' | 'bad' | 'open' | 'plain', ...content: Child[]): void {
    this.items.prepend(h('div', { class: `lead ${tone}` }, content));
    this.element.scrollTop = 0;
  }

  private link({ file, line }: Location): HTMLElement {
    const name = file.slice(file.lastIndexOf('/') + 1);
    return h(
      'button',
      { class: 'link', click: () => this.actions.goTo(name, line) },
      `${name}:${line}`,
    );
  }

  addResult(result: Result): void {
    const { verdict, name, kind } = result;
    const assumed = verdict === 'proved' ? assumptionsOf(result) : [];
    this.add(
      h(
        'div',
        { class: 'result' },
        badge(verdict),
        h('b', {}, name),
        kind !== 'lemma' &&
          h('button', { click: () => this.actions.stepThrough(result) }, 'Step through'),
      ),
      h(
        'dl',
        { class: 'details' },
        detailsOf(result).map(({ label, text, location }) => [
          h('dt', {}, label),
          h('dd', {}, location && [this.link(location), ' '], withShortNumbers(text)),
        ]),
        assumed.map((text, i) => [
          h('dt', {}, i === 0 ? 'assumes' : ''),
          h('dd', { class: 'prose aside' }, text),
        ]),
      ),
    );
  }
}
