// The proof tree, drawn. Only the rows in view exist, so its size does not matter.
import type { PathEnd } from '../../base/proof-tree.ts';
import type { Row } from '../tree-layout.ts';
import type { Walk } from '../walk.ts';
import { plural } from '../words.ts';
import { fill, h, reveal } from './dom.ts';

const ROW_HEIGHT = 40;
const LANE_WIDTH = 16;
const SPARE_ROWS = 6;
const TONES: Partial<Record<PathEnd, string>> = {
  succeeds: 'good',
  closed: 'good',
  covered: 'good',
  refuted: 'bad',
  open: 'open',
  bounded: 'open',
};

function shape(name: string, attributes: Record<string, string | number>): SVGElement {
  const element = document.createElementNS('http://www.w3.org/2000/svg', name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return element;
}

export class TreeView {
  private readonly canvas = h('div');
  readonly element = h(
    'div',
    {
      class: 'tree',
      role: 'tree',
      tabindex: 0,
      'aria-label': 'proof tree',
      scroll: () => this.draw(),
    },
    this.canvas,
  );
  private walk?: Walk;

  constructor(private readonly onChange: () => void) {
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  show(walk: Walk): void {
    this.walk = walk;
    this.canvas.style.height = `${walk.rows.length * ROW_HEIGHT}px`;
    reveal(this.element, walk.row * ROW_HEIGHT, ROW_HEIGHT);
    this.element.setAttribute('aria-activedescendant', `node-${walk.rows[walk.row].node}`);
    this.draw();
  }

  private draw(): void {
    const {
      walk,
      element: { scrollTop, clientHeight },
    } = this;
    if (!walk) return;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const [route, current] = [new Set(walk.route), walk.rows[walk.row]];
    this.canvas.style.paddingTop = `${first * ROW_HEIGHT}px`;
    fill(
      this.canvas,
      walk.rows
        .slice(first, first + clientHeight / ROW_HEIGHT + 2 * SPARE_ROWS)
        .map((row) => this.row(walk, row, route.has(row.node), row === current)),
    );
  }

  private lines({ tree, folded }: Walk, { node, lane, branchesOff }: Row): SVGElement {
    const { ending, parents } = tree.nodes[node];
    const [x, y] = [(at: number): number => (at + 0.75) * LANE_WIDTH, 13];
    const path = [
      ...Array.from({ length: lane }, (_, at) => `M${x(at)} 0V${ROW_HEIGHT}`),
      branchesOff
        ? `M${x(lane - 1)} 0Q${x(lane - 1)} ${y} ${x(lane)} ${y}`
        : node > 0
          ? `M${x(lane)} 0V${y}`
          : '',
      tree.below[node].length > 0 && !folded.has(node) ? `M${x(lane)} ${y}V${ROW_HEIGHT}` : '',
      ending === 'merged' && lane > 0
        ? `M${x(lane)} ${y}Q${x(lane)} ${ROW_HEIGHT - 8} ${x(lane - 1)} ${ROW_HEIGHT}`
        : '',
    ];
    const picture = shape('svg', {
      width: x(lane) + 10,
      height: ROW_HEIGHT,
      'aria-hidden': 'true',
    });
    picture.append(
      shape('path', { d: path.join('') }),
      shape('circle', { cx: x(lane), cy: y, r: parents.length > 1 ? 6 : 4.5 }),
    );
    return picture;
  }

  private row(walk: Walk, row: Row, isOnRoute: boolean, isCurrent: boolean): HTMLElement {
    const { tree, folded } = walk;
    const { node, lane } = row;
    const { ending, steps } = tree.nodes[node];
    const [label, end] = [tree.labelOf(node), tree.endingOf(node)];
    const hasChildren = tree.below[node].length > 0;
    const acting =
      (act: () => void) =>
      (event: Event): void => {
        event.stopPropagation();
        act();
        this.onChange();
        this.element.focus();
      };
    return h(
      'div',
      {
        id: `node-${node}`,
        role: 'treeitem',
        class: `node ${TONES[ending] ?? ''} ${isOnRoute ? 'on-route' : ''}`,
        title: `${label}\n${end}`,
        'aria-selected': String(isCurrent),
        'aria-level': lane + 1,
        'aria-expanded': hasChildren ? String(!folded.has(node)) : undefined,
        click: acting(() => walk.visit(node)),
      },
      this.lines(walk, row),
      h('div', {}, h('code', {}, label), h('small', {}, end || plural(steps.length, 'step'))),
      hasChildren &&
        h(
          'button',
          { tabindex: -1, 'aria-label': 'fold', click: acting(() => walk.toggleFold(node)) },
          folded.has(node) ? '+' : '−',
        ),
    );
  }
}
