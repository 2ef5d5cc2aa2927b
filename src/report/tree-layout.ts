// A proof's tree, ready to be read: its steps by number, and its nodes laid out in rows.
import { withShortNumbers } from '../base/numerals.ts';
import { isFailing, isShown, type PathEnd } from '../base/proof-tree.ts';
import {
  type Column,
  COLUMNS,
  type Graph,
  type List,
  pathsIn,
  type Site,
  type TraceEvent,
  type TraceNode,
} from '../base/trace.ts';

/**
 * The tree is drawn as code with early returns reads: at each split the larger case goes on in the
 * same lane and the smaller is set in by one. So even thousands of splits in a row need few lanes.
 */
export interface Row {
  readonly node: number;
  readonly lane: number;
  /** Set where the row leaves the lane to its left. */
  readonly branchesOff: boolean;
}

interface ShownNode extends Omit<TraceNode, 'length' | 'steps'> {
  /** Their numbers. */
  readonly steps: readonly number[];
}

/** The nodes without the splits that only turn malformed calldata away. No spec speaks of those. */
function shownNodes({ nodes, requirements }: Graph): ShownNode[] {
  const unchecked = new Set(requirements.filter((one) => !isShown(one)).map(({ node }) => node));
  const shown: ShownNode[] = [];
  /** Where each node has gone. */
  const positions: number[] = [];
  let count = 0;
  for (const [index, node] of nodes.entries()) {
    const steps = Array.from({ length: node.length }, () => count++);
    const parents = node.parents.map((parent) => positions[parent]);
    // A hard goal waits for the end, and a counterexample elsewhere may come first.
    const isUnchecked = unchecked.has(index) && GOOD_ENDS.includes(node.ending);
    const own = { ...node, parents, steps, ...(isUnchecked && UNCHECKED) };
    if (!nodes[node.parents[0]]?.checksEncoding) positions[index] = shown.push(own) - 1;
    else if (node.ending !== 'impossible') {
      const check = shown[parents[0]];
      const { ending, note, outcome } = isFailing(check.ending) ? check : own;
      positions[index] = parents[0];
      shown[parents[0]] = {
        ...check,
        ending,
        note,
        outcome,
        steps: [...check.steps, ...steps.slice(1)],
      };
    }
  }
  return shown;
}

const GOOD_ENDS: readonly PathEnd[] = ['succeeds', 'reverts', 'closed', 'covered'];
const UNCHECKED = { ending: 'unexplored', note: 'a goal was left unchecked' } as const;

export class TreeLayout {
  readonly nodes: readonly ShownNode[];
  /** The nodes that a path can go on to, the main one last. */
  readonly next: number[][];
  /** As drawn: a merged path hangs from the split that its parts came from. */
  readonly above: number[] = [];
  readonly below: number[][];
  readonly paths: number;
  private readonly columns: Record<Column, Int32Array>;

  constructor(readonly graph: Graph) {
    const nodes = (this.nodes = shownNodes(graph));
    const summed = (differences: readonly number[], sum = 0): Int32Array =>
      Int32Array.from(differences, (difference) => (sum += difference));
    this.columns = Object.fromEntries(
      COLUMNS.map((name) => [name, summed(graph.steps[name])]),
    ) as Record<Column, Int32Array>;
    [this.next, this.below] = [nodes.map(() => []), nodes.map(() => [])];
    nodes.forEach(({ parents }, node) => {
      this.above.push(
        parents.length === 0 ? -1 : parents.reduce((a, b) => this.sharedAncestor(a, b)),
      );
      this.below[this.above[node]]?.push(node);
      for (const parent of parents) this.next[parent].push(node);
    });
    const weights: number[] = nodes.map(({ ending }) =>
      ending === 'reverts' || ending === 'impossible' || ending === 'unexplored' ? 1 : 1.5,
    );
    for (let node = nodes.length - 1; node > 0; node--) weights[this.above[node]] += weights[node];
    const mainLast = (a: number, b: number): number =>
      Math.min(nodes[a].parents.length, 2) - Math.min(nodes[b].parents.length, 2) ||
      weights[a] - weights[b];
    for (const children of [...this.next, ...this.below]) children.sort(mainLast);
    this.paths = pathsIn(graph);
  }

  private sharedAncestor(a: number, b: number): number {
    while (a !== b) [a, b] = a > b ? [this.above[a], b] : [a, this.above[b]];
    return a;
  }

  rows(folded: ReadonlySet<number> = new Set()): Row[] {
    const rows: Row[] = [];
    const waiting: Row[] = [{ node: 0, lane: 0, branchesOff: false }];
    for (let row = waiting.pop(); row; row = waiting.pop()) {
      const { node, lane } = row;
      rows.push(row);
      if (!folded.has(node))
        waiting.push(
          ...this.below[node].toReversed().map((child, i) => ({
            node: child,
            lane: i === 0 ? lane : lane + 1,
            branchesOff: i > 0,
          })),
        );
    }
    return rows;
  }

  at(column: Column, step: number): number {
    return this.columns[column][step];
  }

  eventAt(step: number): TraceEvent {
    return this.graph.events[this.at('event', step)];
  }

  siteAt(step: number): Site {
    return this.graph.sites[this.at('site', step)];
  }

  text(index = 0): string {
    return withShortNumbers(this.graph.texts[index]);
  }

  /** The list's texts, in groups of a size. */
  groups(list: List, size: number): string[][] {
    const { heads, tails } = this.graph;
    const groups: string[][] = [];
    for (let cell = list, i = 0; cell !== 0; cell = tails[cell], i++)
      (groups[Math.floor(i / size)] ??= []).push(this.text(heads[cell]));
    return groups;
  }

  /** Whether the step is a goal that was not shown. */
  isOpenGoal(step: number): boolean {
    const event = this.eventAt(step);
    return event.kind === 'goal' && !isShown(this.graph.requirements[event.requirement]);
  }

  labelOf(node: number): string {
    const { label, condition = label, round, parents } = this.nodes[node];
    if (parents.length > 1) return `${parents.length} paths go on as one`;
    if (condition === undefined) return 'start';
    return `${this.text(condition)}${round > 1 ? `  (round ${round})` : ''}`;
  }

  /** How the node's path ends, if it does there. */
  endingOf(node: number): string {
    const { ending, note, outcome } = this.nodes[node];
    if (isFailing(ending))
      return `${ending === 'refuted' ? 'fails' : ending}: ${withShortNumbers(note ?? '')}`;
    return note ?? ENDINGS[ending] ?? this.text(outcome);
  }
}

const ENDINGS: Partial<Record<PathEnd, string>> = {
  split: '',
  closed: 'closed',
  impossible: 'no input comes here',
  merged: 'merges below',
  unexplored: 'not explored',
};
