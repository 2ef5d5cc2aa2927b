// One file in CodeMirror, with the language server's help and the verdicts at their lines.
import {
  autocompletion,
  type CompletionContext,
  type CompletionResult,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { indentUnit } from '@codemirror/language';
import { lintGutter, lintKeymap, setDiagnostics } from '@codemirror/lint';
import { EditorState, type Extension, StateEffect, StateField } from '@codemirror/state';
import {
  Decoration,
  type DecorationSet,
  EditorView,
  hoverTooltip,
  keymap,
  lineNumbers,
  type Tooltip,
  WidgetType,
} from '@codemirror/view';
import type { Token } from 'marked';
import type { Verdict } from '../../base/result.ts';
import { BLANK } from '../../learn/markup.ts';
import { colouredParts } from '../../report/page/code.ts';
import { badge, h } from '../../report/page/dom.ts';
import type { Remark, ShownResult, Spot } from '../protocol.ts';
import { rendered } from './markdown.ts';
import type { Prover } from './workers.ts';

class VerdictWidget extends WidgetType {
  constructor(
    private readonly verdict: Verdict,
    private readonly text: string,
  ) {
    super();
  }

  toDOM(): HTMLElement {
    return badge(this.verdict, this.text);
  }
}

const setVerdicts = StateEffect.define<DecorationSet>();
const verdicts = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (shown, { effects, docChanged }) =>
    effects.find((effect) => effect.is(setVerdicts))?.value ??
    (docChanged ? Decoration.none : shown),
  provide: (field) => EditorView.decorations.from(field),
});

const colours = EditorView.decorations.compute(['doc'], ({ doc }) => {
  const text = doc.toString();
  const blanks = [...text.matchAll(new RegExp(BLANK, 'g'))].map(({ index }) => ({
    start: index,
    end: index + BLANK.length,
    kind: 'blank',
  }));
  const marks = [...colouredParts(text), ...blanks].map(({ start, end, kind }) =>
    Decoration.mark({ class: kind }).range(start, end),
  );
  return Decoration.set(marks, true);
});

const explanation = (tokens: readonly Token[]): HTMLElement =>
  h('div', { class: 'explanation' }, rendered(tokens));

function languageHelp(file: string, analyser: Prover): Extension {
  const spot = ({ doc }: EditorState, offset: number): Spot => ({
    file,
    text: doc.toString(),
    offset,
  });
  async function hover({ state }: EditorView, offset: number): Promise<Tooltip | null> {
    const found = await analyser.ask('hover', spot(state, offset));
    return found
      ? { pos: found.from, end: found.to, create: () => ({ dom: explanation(found.tokens) }) }
      : null;
  }
  async function complete(context: CompletionContext): Promise<CompletionResult | null> {
    if (!context.explicit && !context.matchBefore(/[A-Za-z#]\w*|\./)) return null;
    const found = await analyser.ask('complete', spot(context.state, context.pos));
    if (!found) return null;
    const options = found.options.map(({ label, tokens }) => ({
      label,
      info: () => (tokens.length > 0 ? explanation(tokens) : null),
    }));
    return { ...found, options };
  }
  // Enter starts a new line unless a suggestion has been chosen with the arrows.
  return [
    hoverTooltip(hover),
    autocompletion({ override: [complete], icons: false, selectOnOpen: false }),
  ];
}

export interface EditorOptions {
  readonly isReadOnly: boolean;
  readonly analyser: Prover;
  readonly onChange: () => void;
}

export class Editor {
  readonly view: EditorView;

  constructor(
    readonly file: string,
    text: string,
    { isReadOnly, analyser, onChange }: EditorOptions,
  ) {
    this.view = new EditorView({
      doc: text,
      extensions: [
        lineNumbers(),
        lintGutter(),
        history(),
        indentUnit.of('    '),
        // Ctrl-Enter is the page's.
        keymap.of([
          ...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'),
          ...historyKeymap,
          ...lintKeymap,
          indentWithTab,
        ]),
        colours,
        verdicts,
        file.endsWith('.sol') ? [] : languageHelp(file, analyser),
        EditorState.readOnly.of(isReadOnly),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ 'aria-label': file }),
        EditorView.updateListener.of(({ docChanged }) => docChanged && onChange()),
      ],
    });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** It can be undone. */
  append(text: string): void {
    const { length } = this.view.state.doc;
    const gap = length === 0 ? '' : this.text.endsWith('\n') ? '\n' : '\n\n';
    this.view.dispatch({
      changes: { from: length, insert: gap + text },
      selection: { anchor: length + gap.length },
      scrollIntoView: true,
    });
  }

  /** Both must be about the text as it is now. Those of other files are passed over. */
  annotate(remarks: readonly Remark[], results: readonly ShownResult[]): void {
    const own = [...remarks, ...results.flatMap(({ remark }) => remark ?? [])].filter(
      ({ file }) => file === this.file,
    );
    const widgets = results.flatMap(({ result, label }) =>
      label?.file === this.file
        ? Decoration.widget({
            widget: new VerdictWidget(result.verdict, label.text),
            side: 1,
          }).range(label.at)
        : [],
    );
    this.view.dispatch(setDiagnostics(this.view.state, own), {
      effects: setVerdicts.of(Decoration.set(widgets, true)),
    });
  }

  /** Typing then replaces the first blank, if there is one. */
  selectBlank(): void {
    const anchor = this.text.indexOf(BLANK);
    if (anchor >= 0)
      this.view.dispatch({
        selection: { anchor, head: anchor + BLANK.length },
        scrollIntoView: true,
      });
    this.view.focus();
    this.view.dom.scrollIntoView({ block: 'nearest' });
  }

  goTo(line: number): void {
    const { doc } = this.view.state;
    const { from, to } = doc.line(Math.min(line, doc.lines));
    this.view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    this.view.focus();
  }
}
