// What the terminal debugger draws, as lines of text.
import { host } from '#host';
import type { Style } from '../base/host.ts';
import { withShortNumbers } from '../base/numerals.ts';
import { isFailing } from '../base/proof-tree.ts';
import { COMMANDS, keyName } from './commands.ts';
import type { Proof, ReportedFile } from './data.ts';
import { detailsOf, toneOf } from './details.ts';
import { type PanelRow, STATE_PANELS, type StepView } from './step-view.ts';
import { COLOURS } from './text.ts';
import type { Walk } from './walk.ts';
import { plain } from './words.ts';

interface Line {
  readonly text: string;
  readonly style?: Style | readonly Style[];
}

interface Panel {
  readonly title: string;
  readonly length: number;
  lineAt(index: number): Line;
  /** The line to keep in view. */
  readonly focus?: number;
}

export interface Size {
  readonly columns: number;
  readonly rows: number;
}

export const PANELS = [
  'source',
  'spec',
  'tree',
  'step',
  'storage',
  'stack',
  'conditions',
  'memory',
  'verdict',
] as const;
export type PanelName = (typeof PANELS)[number] | 'help';

const OWN_KEYS = [
  ['1 to 9', 'a panel on the whole screen; ↑ ↓ scroll it, Esc leaves it'],
  ['q', 'quit'],
];
const HINT = '←→ line  o/O opcode  r/R rule  ↑↓ tree  x other case  1-9 zoom  ? keys  q quit';

const listed = (title: string, lines: readonly Line[], focus?: number): Panel => ({
  title,
  length: lines.length,
  lineAt: (index) => lines[index],
  focus,
});

function filePanel(title: string, place: { file: ReportedFile; line: number } | undefined): Panel {
  if (!place) return listed(title, []);
  const lines = place.file.text.split(/\r\n|\r|\n/).map((text, i): Line => {
    const isCurrent = i + 1 === place.line;
    return {
      text: `${isCurrent ? '>' : ' '}${String(i + 1).padStart(4)} ${text}`,
      style: isCurrent ? ['bold', 'cyan'] : undefined,
    };
  });
  return listed(`${title} ${place.file.path}:${place.line}`, lines, place.line - 1);
}

function entriesPanel(title: string, entries: readonly PanelRow[], joint: string): Panel {
  const lines = entries.map(({ label, value, aside, isNew }): Line => ({
    text: `${isNew ? '*' : ' '}${label && label + joint}${value}${aside ? `  (${aside})` : ''}`,
    style: isNew ? 'yellow' : undefined,
  }));
  return listed(
    title,
    lines,
    Math.max(
      0,
      entries.findIndex(({ isNew }) => isNew),
    ),
  );
}

function treePanel({ tree, rows, row: focus, folded }: Walk): Panel {
  const lineAt = (index: number): Line => {
    const { node, lane, branchesOff } = rows[index];
    const lanes = branchesOff ? `${'│ '.repeat(lane - 1)}├─` : '│ '.repeat(lane);
    const ending = tree.endingOf(node);
    const text = `${index === focus ? '>' : ' '}${lanes}${folded.has(node) ? '+' : '●'} ${tree.labelOf(node)}${ending && `  → ${ending}`}`;
    return {
      text,
      style:
        index === focus ? ['bold', 'cyan'] : isFailing(tree.nodes[node].ending) ? 'red' : undefined,
    };
  };
  return {
    title: `Paths (${tree.paths}${tree.graph.isCut ? ', not all steps kept' : ''})`,
    length: rows.length,
    lineAt,
    focus,
  };
}

function panelOf(name: PanelName, proof: Proof, view: StepView): Panel {
  const { walk } = proof;
  const pairs = (rows: readonly (readonly string[])[], width: number): Line[] =>
    rows.map(([label, text]) => ({ text: ` ${label.padEnd(width)} ${text}` }));
  switch (name) {
    case 'source':
      return filePanel(
        'Source',
        walk.source && {
          file: proof.fileAt(walk.source.excerpt.file),
          line: walk.source.excerpt.line,
        },
      );
    case 'spec':
      return filePanel('Spec', proof.specLine(view.spec));
    case 'tree':
      return treePanel(walk);
    case 'step': {
      const style = view.tone === 'plain' ? 'bold' : (['bold', COLOURS[view.tone]] as const);
      const details = [
        ...view.details,
        ['gas used', view.gas],
        ['in', view.frames.join(' > ')],
      ].filter(([, text]) => text);
      return listed('Step', [
        { text: ` ${view.kind}: ${view.title}`, style },
        ...pairs(details, 8),
      ]);
    }
    case 'verdict':
      return listed(
        'Verdict',
        pairs(
          detailsOf(proof.reported.result).map(({ label, text }) => [
            label,
            withShortNumbers(text),
          ]),
          8,
        ),
      );
    case 'help':
      return listed(
        'Keys',
        pairs(
          [...COMMANDS.map(({ keys, does }) => [keys.map(keyName).join(' '), does]), ...OWN_KEYS],
          9,
        ),
      );
    default:
      return entriesPanel(STATE_PANELS[name], view[name], name === 'storage' ? ' = ' : ': ');
  }
}

const oneLine = (text: string): string =>
  plain(text).replaceAll('\t', '    ').replaceAll('\n', ' ');

function fitted({ text, style }: Line, width: number): string {
  const whole = oneLine(text);
  const cut = whole.length > width ? `${whole.slice(0, width - 1)}…` : whole.padEnd(width);
  // Given a list of styles, Node 20 colours even a pipe and overlooks NO_COLOR.
  return [style ?? []].flat().reduce((styled, one) => host.styled(one, styled), cut);
}

function heading(name: PanelName, title: string, width: number): string {
  return fitted(
    {
      text: `─${name === 'help' ? '' : ` ${PANELS.indexOf(name) + 1}`} ${title} `.padEnd(
        width,
        '─',
      ),
      style: 'dim',
    },
    width,
  );
}

/** A panel in a box, which shows the part around its focus. */
function boxed(name: PanelName, panel: Panel, width: number, height: number): string[] {
  const room = height - 1;
  const first = Math.max(0, Math.min((panel.focus ?? 0) - (room >> 1), panel.length - room));
  const lines = Array.from({ length: room }, (_, i) =>
    fitted(first + i < panel.length ? panel.lineAt(first + i) : { text: '' }, width),
  );
  return [heading(name, panel.title, width), ...lines];
}

/** A panel's whole text, with long lines broken, and the line of it that has the focus. */
function wrapped(panel: Panel, width: number): { lines: Line[]; focus: number } {
  const parts = Array.from({ length: panel.length }, (_, i) => {
    const { text, style } = panel.lineAt(i);
    return (oneLine(text).match(new RegExp(`[^]{1,${width}}`, 'g')) ?? ['']).map((part) => ({
      text: part,
      style,
    }));
  });
  return { lines: parts.flat(), focus: parts.slice(0, panel.focus ?? 0).flat().length };
}

export class Screen {
  /** The panel that fills the screen, and how far it is scrolled from its focus. */
  zoom?: { readonly name: PanelName; offset: number };

  constructor(readonly proof: Proof) {}

  private header(width: number): string {
    const { proof } = this;
    const {
      walk: { position, steps },
      reported: {
        result: { name, verdict },
      },
      index,
      graphs,
    } = proof;
    const graph = `${proof.titleOf(index)}${graphs.length > 1 ? ` (${index + 1}/${graphs.length})` : ''}`;
    return fitted(
      {
        text: `${verdict} ${name} · step ${position + 1}/${steps.length} · ${graph}`,
        style: ['bold', COLOURS[toneOf(verdict)]],
      },
      width,
    );
  }

  draw({ columns, rows }: Size): string[] {
    const { proof, zoom } = this;
    const { view } = proof;
    const height = Math.max(rows - 2, 1);
    const column = (
      width: number,
      room: number,
      shares: Partial<Record<PanelName, number>>,
    ): string[] => {
      let left = Object.values(shares).reduce((a, b) => a + b);
      return (Object.entries(shares) as [PanelName, number][]).flatMap(([name, share]) => {
        const own = Math.round((room * share) / left);
        [room, left] = [room - own, left - share];
        return own > 0 ? boxed(name, panelOf(name, proof, view), width, own) : [];
      });
    };
    let body: string[];
    if (zoom) {
      const panel = panelOf(zoom.name, proof, view);
      const { lines, focus } =
        zoom.name === 'tree' ? { lines: undefined, focus: 0 } : wrapped(panel, columns);
      const middle = (height - 1) >> 1;
      const within = (line: number): number =>
        Math.max(middle, Math.min(line, (lines?.length ?? 0) - (height - 1) + middle));
      zoom.offset = within(within(focus) + zoom.offset) - within(focus);
      body = boxed(
        zoom.name,
        lines ? listed(panel.title, lines, within(focus) + zoom.offset) : panel,
        columns,
        height,
      );
    } else {
      const [stepRows, leftWidth] = [Math.min(5, height), Math.floor(columns * 0.55)];
      const isReplay = proof.walk.tree.graph.kind === 'replay';
      const left = column(
        leftWidth,
        height - stepRows,
        isReplay ? { source: 4, spec: 2, verdict: 4 } : { source: 4, spec: 2, tree: 4 },
      );
      const state = isReplay
        ? { storage: 3, stack: 4, memory: 3 }
        : { storage: 3, stack: 4, conditions: 3, memory: 2 };
      const right = column(Math.max(1, columns - leftWidth - 1), height - stepRows, state);
      body = [
        ...column(columns, stepRows, { step: 1 }),
        ...left.map((line, i) => `${line} ${right[i]}`),
      ];
    }
    return [this.header(columns), ...body, fitted({ text: HINT, style: 'inverse' }, columns)].slice(
      0,
      rows,
    );
  }

  /** The tree and the current step in full, for a file or a pipe. */
  print(): string {
    const { view } = this.proof;
    return (['tree', 'step', 'source', 'storage', 'stack', 'conditions', 'memory'] as const)
      .flatMap((name) => {
        const panel = panelOf(name, this.proof, view);
        const indices =
          name === 'source'
            ? panel.focus === undefined
              ? []
              : [panel.focus]
            : Array.from({ length: panel.length }, (_, i) => i);
        return indices.length > 0
          ? ['', panel.title, ...indices.map((i) => panel.lineAt(i).text)]
          : [];
      })
      .map(oneLine)
      .join('\n');
  }
}
