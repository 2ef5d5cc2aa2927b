// The form in which a term is rewritten, or made into a lemma.
import { type Child, h } from '../../report/page/dom.ts';
import type { ProverRequests, Rewriting } from '../protocol.ts';

export type BenchInput = Omit<Rewriting, 'files'> & { readonly right: string };

export function lemmaBench(actions: {
  rewrite(input: BenchInput): void;
  addLemma(input: BenchInput): void;
}): HTMLElement {
  const field = (placeholder: string): HTMLInputElement =>
    h('input', { placeholder, spellcheck: 'false', autocapitalize: 'off' });
  const [term, assumption, right] = ['chop(a + b) < a', 'a >= 0 and b >= 0', 'the right side'].map(
    field,
  );
  term.required = right.required = true;
  const submit = (act: (input: BenchInput) => void) => (event: SubmitEvent) => {
    event.preventDefault();
    if (term.reportValidity())
      act({
        term: term.value.trim(),
        assumption: assumption.value.trim(),
        right: right.value.trim(),
      });
  };
  return h(
    'details',
    { class: 'bench' },
    h('summary', {}, 'Lemma bench'),
    h(
      'form',
      { submit: submit((input) => actions.rewrite(input)) },
      h('label', {}, 'Term', term),
      h('label', {}, 'Assuming', assumption),
      h('button', {}, 'Rewrite'),
    ),
    h(
      'form',
      { submit: submit((input) => actions.addLemma(input)) },
      h('label', {}, 'It equals', right),
      h('button', {}, 'Add as a lemma'),
    ),
  );
}

export function rewritingView(
  term: string,
  { steps, notes }: Awaited<ReturnType<ProverRequests['rewrite']>>,
): Child {
  const items = steps.map(({ rule, before, after }) =>
    h('li', {}, h('b', {}, rule), ' ', h('del', {}, before), ' => ', h('ins', {}, after)),
  );
  return [
    h('pre', {}, term),
    h('ol', { class: 'rewrites' }, items),
    h('pre', {}, notes.join('\n')),
  ];
}
