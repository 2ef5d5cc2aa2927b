// A reader's place in a proof: one path through the tree, and a step on it. The page and the
// terminal both move by this.
import { isFailing } from '../base/proof-tree.ts';
import type { Excerpt } from '../base/trace.ts';
import type { Row, TreeLayout } from './tree-layout.ts';

export type Unit = 'line' | 'opcode' | 'rule';

export class Walk {
  /** The path's nodes, from the root to an end. */
  route: number[] = [];
  /** The numbers of its steps. */
  steps: number[] = [];
  /** An index into `steps`. */
  position = 0;
  rows: Row[];
  readonly folded = new Set<number>();
  /** The node of each step. */
  private owners: number[] = [];

  constructor(readonly tree: TreeLayout) {
    this.rows = tree.rows();
    this.select(0);
  }

  get step(): number {
    return this.steps[this.position];
  }

  get node(): number {
    return this.owners[this.position];
  }

  /** The row of the current node, or of the folded one that hides it. */
  get row(): number {
    let shown = this.node;
    for (let node = shown; node >= 0; node = this.tree.above[node])
      if (this.folded.has(node)) shown = node;
    return this.rows.findIndex(({ node }) => node === shown);
  }

  /**
   * Goes to a node's first step. Wherever there is a choice, the path stays on the one that it was
   * on.
   */
  select(node: number): void {
    const { nodes, next } = this.tree;
    const earlier = new Set(this.route);
    const pick = (choices: readonly number[]): number | undefined =>
      choices.find((choice) => earlier.has(choice)) ?? choices.at(-1);
    const route: number[] = [];
    for (let at: number | undefined = node; at !== undefined; at = pick(nodes[at].parents))
      route.push(at);
    route.reverse();
    for (let at = pick(next[node]); at !== undefined; at = pick(next[at])) route.push(at);
    this.route = route;
    this.steps = route.flatMap((at) => nodes[at].steps);
    this.position = this.steps.indexOf(nodes[node].steps[0]);
    this.owners = route.flatMap((at) => nodes[at].steps.map(() => at));
  }

  /** Selects a node, at its fault if it has one. A call of a replay is shown once it has ended. */
  visit(node: number): void {
    this.select(node);
    const { ending, steps } = this.tree.nodes[node];
    if (!isFailing(ending) && this.tree.graph.kind === 'proof') return;
    const goal = steps.findIndex((step) => this.tree.isOpenGoal(step));
    this.position += goal >= 0 ? goal : steps.length - 1;
  }

  goTo(position: number): void {
    this.position = Math.max(0, Math.min(position, this.steps.length - 1));
  }

  /** The statement that an instruction belongs to. */
  private statementAt(position: number): Excerpt | undefined {
    const step = this.steps[position];
    const { source, width } = this.tree.siteAt(step);
    return width || this.tree.eventAt(step).kind !== 'instruction' ? undefined : source;
  }

  /** A step shows the state after it, so stepping by line stops at the last instruction of each. */
  private stopsAt(position: number, unit: Unit): boolean {
    const { kind } = this.tree.eventAt(this.steps[position]);
    if (kind === 'rewrite' || kind === 'message') return unit === 'rule';
    if (kind !== 'instruction' || unit !== 'line') return true;
    const here = this.statementAt(position);
    for (let later = position + 1; here && later < this.steps.length; later++) {
      const there = this.statementAt(later);
      if (there) return there.line !== here.line || there.file !== here.file;
    }
    return here !== undefined;
  }

  move(unit: Unit, direction: 1 | -1): void {
    let position = this.position + direction;
    while (position > 0 && position < this.steps.length - 1 && !this.stopsAt(position, unit))
      position += direction;
    this.goTo(position);
  }

  moveRow(by: number): void {
    this.visit(this.rows[Math.max(0, Math.min(this.row + by, this.rows.length - 1))].node);
  }

  /** Takes the other case of the last split. */
  switchCase(): void {
    const { nodes, next } = this.tree;
    const node = this.route
      .slice(0, this.route.indexOf(this.node) + 1)
      .findLast((at) => nodes[at].parents.length === 1 && next[nodes[at].parents[0]].length > 1);
    if (node !== undefined)
      this.select(next[nodes[node].parents[0]].find((other) => other !== node)!);
  }

  toggleFold(node = this.rows[this.row].node): void {
    if (!this.folded.delete(node) && this.tree.below[node].length > 0) this.folded.add(node);
    this.rows = this.tree.rows(this.folded);
  }

  /** Goes to the next node that is wanted, round and round, and tells whether there is one. */
  find(isWanted: (node: number) => boolean): boolean {
    const order = this.tree.rows().map(({ node }) => node);
    const after = order.indexOf(this.node) + 1;
    const found = [...order.slice(after), ...order.slice(0, after)].find(isWanted);
    if (found === undefined) return false;
    for (let node = this.tree.above[found]; node >= 0; node = this.tree.above[node])
      this.folded.delete(node);
    this.rows = this.tree.rows(this.folded);
    this.visit(found);
    return true;
  }

  nextFailure(): boolean {
    return this.find((node) => isFailing(this.tree.nodes[node].ending));
  }

  /**
   * Opens where it goes wrong: at the given place in the code if the path ran it, or else at the
   * goal. With no fault, it opens at its first statement.
   */
  openFailure(place?: Pick<Excerpt, 'file' | 'line' | 'column'>): void {
    if (!this.find((node) => this.tree.nodes[node].ending === 'refuted') && !this.nextFailure())
      return this.goTo(this.steps.findIndex((_, at) => this.statementAt(at)));
    const position = this.steps.findLastIndex((_, at) => {
      const source = this.statementAt(at);
      return (
        source !== undefined &&
        source.file === place?.file &&
        source.line === place.line &&
        source.column === place.column
      );
    });
    if (position >= 0) this.position = position;
  }

  /** The Solidity to show. Code that the compiler wrote shows the last statement before it. */
  get source(): { readonly excerpt: Excerpt; readonly isExact: boolean } | undefined {
    const own = this.tree.siteAt(this.step);
    let wide = own.source;
    for (
      let at = this.position;
      at >= 0 && !(own.width && this.tree.eventAt(this.step).kind === 'instruction');
      at--
    ) {
      const { source, width } = this.tree.siteAt(this.steps[at]);
      if (source && !width) return { excerpt: source, isExact: source === own.source };
      wide ??= source;
    }
    return wide && { excerpt: wide, isExact: false };
  }
}
