// How a proof's tree grows, and when it is closed.
import {
  type Goal,
  isFailing,
  isShown,
  type PathEnd,
  type ProofNode,
  type ProofTree,
  type Requirement,
} from '../../base/proof-tree.ts';
import type { Span } from '../../base/span.ts';
import type { Machine } from '../evm/index.ts';
import type { Rule } from '../logic/rewrite/index.ts';
import type { Bool, Term } from '../term/index.ts';
import type { Claim, ClaimPath, Obligation } from './claim.ts';

export type TermTree = ProofTree<Bool, Span>;

type Writable<T> = { -readonly [Key in keyof T]: T[Key] };
type GrowingNode = Writable<ProofNode<Bool>>;
export type PendingGoal = Writable<Goal<Bool>>;

/**
 * Keeps what is too much for every tree: each step of the machine and each rewrite. It may look at
 * the path and the machine, but must change neither.
 */
export interface Watcher {
  rewrote(node: number, rule: Rule, before: Term, after: Term): void;
  /** A rule has matched, but this part of its condition could not be shown. */
  missed(rule: Rule, subject: Term, condition: Bool): void;
  /** The machine is about to take steps in this node. */
  resumed(node: number, machine: Machine): void;
  stepped(node: number, rule: string, machine: Machine): void;
  /** The tree has a new node. For a merge, the machine and the path are the merged ones. */
  opened(node: number, machine?: Machine): void;
  /** The tree has a new requirement. */
  required(index: number): void;
}

/** Gives a watcher for a tree that has only its root. `names` fills as the tree grows. */
export type ProofObserver = (
  tree: TermTree,
  claim: Claim,
  path: ClaimPath,
  names?: ReadonlyMap<Term, string>,
) => Watcher | undefined;

const NO_SHORTCUTS: readonly string[] = [];

const newNode = (parents: readonly number[], condition?: Bool, round = 1): GrowingNode => ({
  parents,
  condition,
  round,
  steps: 0,
  shortcuts: NO_SHORTCUTS,
  ending: 'unexplored',
});

/**
 * Writes a tree. Each node starts `unexplored` and each goal unshown, so work that is dropped, for
 * whatever reason, leaves a tree that is not closed.
 */
export class TreeBuilder {
  readonly tree: TermTree;
  watcher: Watcher | undefined;
  /** The node that is being worked on. */
  current = 0;
  private readonly nodes = [newNode([])];
  private readonly requirements: Requirement<Bool, Span>[] = [];

  constructor(kind: TermTree['kind'], { title = '' }: Claim) {
    this.tree = { kind, title, nodes: this.nodes, requirements: this.requirements };
  }

  private add(node: GrowingNode, parentsEnd: PathEnd, machine?: Machine): number {
    for (const parent of node.parents) this.end(parentsEnd, undefined, parent);
    const index = this.nodes.push(node) - 1;
    this.watcher?.opened(index, machine);
    return index;
  }

  /** Goes on in the first case, and gives the node of the other. */
  split(taken: Bool, other: Bool, round: number): number {
    const parents = [this.current];
    this.current = this.add(newNode(parents, taken, round), 'split');
    return this.add(newNode(parents, other, round), 'split');
  }

  merge(parents: readonly number[], machine: Machine): number {
    return this.add(newNode(parents), 'merged', machine);
  }

  continue(): void {
    this.current = this.add(newNode([this.current]), 'continued');
  }

  /** Puts the steps that the machine has counted down to the current node. */
  takeSteps(machine: Machine): void {
    this.nodes[this.current].steps += machine.steps;
    machine.steps = 0;
  }

  noteShortcut(name: string): void {
    const node = this.nodes[this.current];
    if (!node.shortcuts.includes(name)) node.shortcuts = [...node.shortcuts, name];
  }

  require({ statement, span, holds }: Obligation, goals: readonly Goal<Bool>[]): void {
    this.requirements.push({ node: this.current, statement, place: span, holds, goals });
    this.watcher?.required(this.requirements.length - 1);
  }

  /** Only a failure replaces an ending, so nothing that comes later can hide one. */
  end(ending: PathEnd, note?: string, index = this.current): void {
    const node = this.nodes[index];
    if (node.ending !== 'unexplored' && !isFailing(ending)) return;
    node.ending = ending;
    if (note !== undefined) node.note = note;
  }
}

/** How many nodes follow each ending that may stand in a proof. */
const SUCCESSORS: Partial<Record<PathEnd, number>> = {
  split: 2,
  merged: 1,
  succeeds: 0,
  reverts: 0,
  closed: 0,
  covered: 0,
  impossible: 0,
};

/** Whether every path was followed to a good end, and every goal on the way was shown. */
export function isClosed({ kind, nodes, requirements }: ProofTree<unknown, unknown>): boolean {
  const successors = nodes.map(() => 0);
  for (const { parents } of nodes) for (const parent of parents) successors[parent]++;
  return (
    kind === 'proof' &&
    nodes.every(({ ending }, node) => SUCCESSORS[ending] === successors[node]) &&
    requirements.every(isShown)
  );
}
