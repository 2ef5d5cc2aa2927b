// One result's proof: its tree, the controls, and all that the current step shows.
import { commandFor } from '../commands.ts';
import type { Proof } from '../data.ts';
import { toneOf } from '../details.ts';
import { type PanelRow, STATE_PANELS, type StatePanel } from '../step-view.ts';
import type { Unit } from '../walk.ts';
import { plural } from '../words.ts';
import { CodeView } from './code.ts';
import { type Child, fill, h, panel } from './dom.ts';
import { TreeView } from './tree.ts';

const UNITS: readonly (readonly [Unit, back: string, forward: string])[] = [
  ['line', '←', '→'],
  ['opcode', 'O', 'o'],
  ['rule', 'R', 'r'],
];

/** The file's name comes first, since a long path is cut off at its end. */
function placeName(path: string, line: number): string {
  const start = path.lastIndexOf('/') + 1;
  return `${path.slice(start)}:${line}${start > 0 ? ` in ${path.slice(0, start - 1)}` : ''}`;
}

const pathCount = (own: number, all: number): string =>
  own === all ? plural(all, 'path') : `${own} of the ${all} paths`;

function table(entries: readonly PanelRow[]): HTMLElement {
  if (entries.length === 0) return h('p', { class: 'empty' }, 'empty');
  return h(
    'dl',
    { class: 'values' },
    entries.map(({ label, value, aside, isNew }) =>
      h(
        'div',
        { class: isNew && 'new' },
        label && h('dt', {}, label),
        h('dd', {}, value, aside && h('small', {}, aside)),
      ),
    ),
  );
}

/** Text fields keep all their keys, and whatever scrolls or slides keeps its arrows. */
export function isCommandKey({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  if (!(target instanceof HTMLElement) || metaKey || ctrlKey !== altKey) return false;
  // Panels scroll only up and down, so the arrows that step still do after a click in one.
  const scrolls = target.matches('.code, .state, .verdict *') && !/^Arrow(Left|Right)$/.test(key);
  const keepsArrows = (scrolls || target.matches('input, select')) && key.length > 1;
  return !target.matches('[type=search]') && !keepsArrows;
}

export class Stepper {
  private readonly tree = new TreeView(() => this.act());
  private readonly source = new CodeView();
  private readonly spec = new CodeView();
  private readonly sourceName = h('span', { class: 'aside' });
  private readonly specName = h('span', { class: 'aside' });
  private readonly treeSize = h('span', { class: 'aside' });
  private readonly counter = h('output', { class: 'counter' });
  /** Stands in for the source where the screen is too narrow to show both it and the controls. */
  private readonly line = h('code', { class: 'here' });
  private readonly now = h('div', { class: 'now', 'aria-live': 'polite' });
  private readonly state = h('div');
  private readonly slider: HTMLInputElement = h('input', {
    type: 'range',
    min: 0,
    'aria-label': 'step',
    input: () => this.act(({ walk }) => walk.goTo(this.slider.valueAsNumber)),
  });
  private readonly graphs: HTMLSelectElement = h('select', {
    'aria-label': 'claim',
    change: () => this.act((proof) => (proof.index = this.graphs.selectedIndex)),
  });
  readonly element: HTMLElement;

  constructor(
    private readonly proof: Proof,
    verdict: Child,
    private readonly onMove?: () => void,
  ) {
    fill(
      this.graphs,
      proof.graphs.map((_, i) => h('option', {}, proof.titleOf(i))),
    );
    const move = (unit: Unit, direction: 1 | -1, key: string): HTMLElement => {
      const name = `${direction > 0 ? 'next' : 'previous'} ${unit}`;
      return h(
        'button',
        {
          'aria-label': name,
          title: `${name} (${key})`,
          click: () => this.act(({ walk }) => walk.move(unit, direction)),
        },
        direction > 0 ? '›' : '‹',
      );
    };
    const search = h('input', {
      type: 'search',
      placeholder: 'Find a condition or an ending',
      'aria-label': 'find in the tree',
      keydown: ({ key }: KeyboardEvent) =>
        key === 'Enter' &&
        this.act(({ walk }) => {
          const isWanted = (node: number): boolean =>
            `${walk.tree.labelOf(node)} ${walk.tree.endingOf(node)}`
              .toLowerCase()
              .includes(search.value.toLowerCase());
          search.setAttribute('aria-invalid', String(!walk.find(isWanted)));
        }),
    });
    this.element = h(
      'div',
      { class: 'stepper' },
      h(
        'div',
        { class: 'controls' },
        proof.graphs.length > 1 && this.graphs,
        UNITS.map(([unit, back, forward]) =>
          h('span', { class: 'unit' }, move(unit, -1, back), unit, move(unit, 1, forward)),
        ),
        this.slider,
        this.counter,
        this.line,
      ),
      h(
        'div',
        { class: 'column' },
        verdict,
        panel('paths', ['Paths', this.treeSize], search, this.tree.element),
      ),
      h(
        'div',
        { class: 'column' },
        panel('source', ['Source', this.sourceName], this.source.element),
        panel('spec', ['Spec', this.specName], this.spec.element),
      ),
      h('div', { class: 'column state', tabindex: 0 }, this.now, this.state),
    );
  }

  private act(move?: (proof: Proof) => unknown): void {
    this.proof.act(move);
    this.show();
    this.onMove?.();
  }

  /** Tells whether the key means something here. */
  press(key: string): boolean {
    const command = commandFor(key);
    if (command) this.act(command);
    return command !== undefined;
  }

  show(): void {
    const { proof } = this;
    const { walk, view } = proof;
    const { tree, source, position, steps } = walk;
    this.element.classList.toggle('replay', tree.graph.kind === 'replay');
    this.element.classList.toggle('undecided', toneOf(proof.reported.result.verdict) === 'open');
    this.graphs.selectedIndex = proof.index;
    Object.assign(this.slider, { max: steps.length - 1, value: position });
    fill(this.counter, `step ${position + 1} of ${steps.length}`);
    fill(
      this.treeSize,
      tree.graph.kind === 'replay'
        ? 'one run, on constants'
        : pathCount(tree.paths, proof.reported.paths),
      tree.graph.isCut && '; too many steps to keep them all',
    );
    fill(
      this.now,
      h('h2', {}, h('span', { class: `badge ${view.tone}` }, view.kind), h('code', {}, view.title)),
      h(
        'dl',
        { class: 'details' },
        [...view.details, ['in', view.frames.join(' › ')], ['gas used', view.gas]].map(
          ([label, text]) => text && [h('dt', {}, label), h('dd', {}, text)],
        ),
      ),
    );
    if (JSON.stringify(view).includes('chop('))
      this.now.append(h('small', {}, 'chop(x) is x modulo 2 ^ 256: what a word keeps of it.'));
    const shown = (Object.keys(STATE_PANELS) as StatePanel[]).filter(
      (name) => name !== 'conditions' || tree.graph.kind === 'proof',
    );
    fill(
      this.state,
      shown.map((name) => panel(name, STATE_PANELS[name], table(view[name]))),
    );
    this.tree.show(walk);

    if (source) this.source.open(proof.fileAt(source.excerpt.file));
    this.source.mark(source && (source.isExact ? source.excerpt : { line: source.excerpt.line }));
    fill(
      this.sourceName,
      source
        ? placeName(proof.fileAt(source.excerpt.file).path, source.excerpt.line)
        : 'none for this step',
    );
    fill(this.line, source && this.source.rows.at(source.excerpt.line - 1)?.textContent.trim());
    const spec = proof.specLine(view.spec);
    if (spec) this.spec.open(spec.file);
    this.spec.mark(view.spec ?? spec);
    fill(this.specName, spec && placeName(spec.file.path, spec.line));
  }
}
