// A recorded graph, ready to be read: its steps by number, and its nodes laid out in rows.
import {
  type Column,
  COLUMNS,
  type Graph,
  type List,
  type Site,
  type TraceEvent,
  withShortAddresses,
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

export class ProofTree {
  /** The first step of each node. */
  readonly firsts: number[] = [];
  /** The nodes that a path can go on to, the main one last. */
  readonly next: number[][];
  /** As drawn: a merged path hangs from the split that its parts came from. */
  readonly above: number[] = [];
  readonly below: number[][];
  readonly paths: number;
  private readonly columns: Record<Column, Int32Array>;

  constructor(readonly graph: Graph) {
    const { nodes, steps } = graph;
    const summed = (differences: readonly number[], sum = 0): Int32Array =>
      Int32Array.from(differences, (difference) => (sum += difference));
    this.columns = Object.fromEntries(COLUMNS.map((name) => [name, summed(steps[name])])) as Record<
      Column,
      Int32Array
    >;
    [this.next, this.below] = [nodes.map(() => []), nodes.map(() => [])];
    nodes.forEach(({ parents }, node) => {
      this.firsts.push(node === 0 ? 0 : this.firsts[node - 1] + nodes[node - 1].length);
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
    this.paths = this.next.filter(({ length }) => length === 0).length;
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
    return withShortAddresses(this.graph.texts[index]);
  }

  /** The list's texts, in groups of a size. */
  groups(list: List, size: number): string[][] {
    const { heads, tails } = this.graph;
    const groups: string[][] = [];
    for (let cell = list, i = 0; cell !== 0; cell = tails[cell], i++)
      (groups[Math.floor(i / size)] ??= []).push(this.text(heads[cell]));
    return groups;
  }

  labelOf(node: number): string {
    const { label, round } = this.graph.nodes[node];
    return `${this.text(label)}${round ? `  (round ${round})` : ''}`;
  }

  /** How the node's path ends, if it does there. */
  endingOf(node: number): string {
    const { ending, note } = this.graph.nodes[node];
    const said = this.text(note);
    if (ending === 'refuted') return `fails: ${said}`;
    if (ending === 'open' || ending === 'bounded') return `${ending}: ${said}`;
    return said || (ending ? ENDINGS[ending] : '');
  }
}

const ENDINGS = {
  succeeds: 'succeeds',
  reverts: 'reverts',
  closed: 'closed',
  impossible: 'no input comes here',
  merged: 'merges below',
  unexplored: 'not explored',
};
