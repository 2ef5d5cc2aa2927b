// A proof's tree with its steps, as a report holds it.
import type { ProofNode, ProofTree } from './proof-tree.ts';

/** An index into a graph's `texts`. 0 is the empty text. */
export type Text = number;
/**
 * An index into a graph's cells, which make linked lists. 0 is the empty list. Steps share whatever
 * did not change.
 */
export type List = number;

/** A piece of a file. Lines count from 1. */
export interface Excerpt {
  /** An index into the trace's `files`. */
  readonly file: number;
  readonly start: number;
  readonly end: number;
  readonly line: number;
  readonly column: number;
}

/** An instruction of some code. */
export interface Site {
  readonly pc: number;
  /** With its data: `PUSH1 0x40`. */
  readonly instruction: Text;
  readonly source?: Excerpt;
  /** Set where the source is no statement, as for dispatching and decoding. */
  readonly width?: 'function' | 'contract';
}

/** What a step is. Each node begins with a `node` step, and each path, or call of a replay, closes with an `end`. */
export type TraceEvent =
  | { readonly kind: 'node' | 'end' }
  | { readonly kind: 'goal'; readonly requirement: number }
  | {
      /** A `message` rule starts or ends a call, or stands in for code. */
      readonly kind: 'instruction' | 'message' | 'rewrite';
      /** The rule's name. */
      readonly title: Text;
      readonly details: readonly (readonly [label: Text, text: Text])[];
    };

export interface TraceNode extends ProofNode<Text> {
  /** How many steps were kept; at least one. They follow those of the node before it. */
  readonly length: number;
  /** In a replay, the call that is made, and who makes it. */
  readonly label?: Text;
  readonly sender?: Text;
  /** How the last call on its path ended. */
  readonly outcome?: Text;
  /** Set where its split only turns malformed calldata away. */
  readonly checksEncoding?: boolean;
}

/**
 * What a step did, and the state after it. `stack` and `frames` list texts from the top;
 * `conditions` from the newest; `memory` offset and word in turn, from the newest write; `storage`
 * name, first value and present value in turn. Gas is the sum of a text and a number.
 */
export const COLUMNS = [
  'site',
  'event',
  'stack',
  'memory',
  'storage',
  'frames',
  'conditions',
  'gasTerm',
  'gas',
] as const;
export type Column = (typeof COLUMNS)[number];

/** A rule whose left side matched, with a condition of it that could not be shown. */
export interface NearMiss {
  readonly name: string;
  readonly isLemma: boolean;
  readonly lacks: Text;
}

/** The proof tree of one claim, or the replay of a counterexample. */
export interface Graph extends ProofTree<Text, Excerpt> {
  readonly nodes: readonly TraceNode[];
  /** Each column holds the differences from one step to the next, which compress well. */
  readonly steps: Readonly<Record<Column, readonly number[]>>;
  readonly texts: readonly string[];
  readonly heads: readonly Text[];
  readonly tails: readonly List[];
  /** Site 0 is no instruction. */
  readonly sites: readonly Site[];
  readonly events: readonly TraceEvent[];
  readonly nearMisses: readonly NearMiss[];
  /**
   * Set where there were too many steps to keep, so that later nodes have only their cases and
   * goals.
   */
  readonly isCut: boolean;
}

export interface TracedFile {
  readonly path: string;
  readonly text: string;
  /** The lines that a path of the proof ran. */
  readonly reached: readonly number[];
  /** The lines that have code, for the project's own contracts. */
  readonly runnable: readonly number[];
}

/** All that was recorded for one result. */
export interface Trace {
  /** A list of graphs as gzipped JSON in base64. Absent if no claim was explored. */
  readonly graphs?: string;
  /** Of all its proof trees together. */
  readonly paths: number;
  readonly files: readonly TracedFile[];
}

/** The paths that a reader is shown, which are all but those that turn malformed calldata away. */
export function pathsIn({ nodes }: Graph): number {
  const inner = new Set(nodes.flatMap(({ parents }) => parents));
  const isTurnedAway = ({ ending, parents }: TraceNode): boolean =>
    ending === 'impossible' && nodes[parents[0]]?.checksEncoding === true;
  return nodes.filter((node, i) => !inner.has(i) && !isTurnedAway(node)).length;
}
