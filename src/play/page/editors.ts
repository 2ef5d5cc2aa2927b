import type { Texts } from '../../learn/markup.ts';
import { fill, h } from '../../report/page/dom.ts';
import { Editor, type EditorOptions } from './editor.ts';

/** A project's files in two panes with tabs: the contracts in one, the specs and lemmas in the other. */
export class Editors {
  readonly element = h('div', { class: 'editors' });
  private readonly byFile = new Map<string, Editor>();
  /** The most recently shown comes last. */
  private recent: string[] = [];

  constructor(
    files: Texts,
    private readonly optionsFor: (file: string) => EditorOptions,
    private readonly onRemove?: (file: string) => void,
  ) {
    for (const [file, text] of Object.entries(files))
      this.byFile.set(file, new Editor(file, text, optionsFor(file)));
    this.recent = Object.keys(files);
    this.draw();
  }

  get all(): Editor[] {
    return [...this.byFile.values()];
  }

  get files(): Texts {
    return Object.fromEntries(this.all.map(({ file, text }) => [file, text]));
  }

  /** Brings a file to the front, and makes it if there is none of that name. */
  show(file: string): Editor {
    if (!this.byFile.has(file)) this.byFile.set(file, new Editor(file, '', this.optionsFor(file)));
    this.recent = [...this.recent.filter((other) => other !== file), file];
    this.draw();
    return this.byFile.get(file)!;
  }

  remove(file: string): void {
    this.byFile.get(file)?.view.destroy();
    this.byFile.delete(file);
    this.recent = this.recent.filter((other) => other !== file);
    this.draw();
  }

  private pane(name: string, holds: (file: string) => boolean): HTMLElement | undefined {
    const front = this.recent.findLast(holds);
    if (front === undefined) return undefined;
    const { onRemove } = this;
    const tabs = [...this.byFile.keys()]
      .filter(holds)
      .map((file) =>
        h(
          'button',
          { 'aria-pressed': String(file === front), click: () => this.show(file).view.focus() },
          file,
        ),
      );
    const { isReadOnly } = this.optionsFor(front);
    return h(
      'section',
      { class: `pane ${name} ${isReadOnly ? 'given' : ''}`, 'aria-label': name },
      h(
        'div',
        { class: 'tabs' },
        tabs,
        isReadOnly && h('small', {}, 'given'),
        onRemove &&
          h(
            'button',
            { class: 'aside', 'aria-label': `delete ${front}`, click: () => onRemove(front) },
            'Delete',
          ),
      ),
      this.byFile.get(front)!.view.dom,
    );
  }

  private draw(): void {
    const isContract = (file: string): boolean => file.endsWith('.sol');
    fill(
      this.element,
      this.pane('contracts', isContract),
      this.pane('specs', (file) => !isContract(file)),
    );
  }
}
