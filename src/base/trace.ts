// A proof's steps as plain data. The report's page reads it too, through proof-tree.ts, walk.ts and
// step-view.ts.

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
  /**
   * Set where the source is a whole function or contract, as it is for dispatching and decoding.
   */
  readonly isWide?: boolean;
}

export interface TraceEvent {
  /**
   * A `message` rule starts or ends a call, or stands in for code. A `rewrite` simplifies a term.
   */
  readonly kind:
    | 'start'
    | 'case'
    | 'merge'
    | 'instruction'
    | 'message'
    | 'rewrite'
    | 'goal'
    | 'end';
  /** The rule's name, the case's condition or the goal's statement. */
  readonly title: Text;
  /** Labels and texts in turn. */
  readonly details?: readonly Text[];
  readonly spec?: Excerpt;
  /** For a goal: how many of its parts were not shown. */
  left?: number;
}

export type PathEnd =
  | 'succeeds'
  | 'reverts'
  | 'closed'
  | 'impossible'
  | 'merged'
  | 'unexplored'
  | 'bounded'
  | 'open'
  | 'refuted';

/** A stretch of a path between two splits. */
export interface TraceNode {
  /** Earlier nodes: none for the root, several where paths were merged. */
  readonly parents: readonly number[];
  readonly label: Text;
  /** How often the path has split at this place, if more than once. */
  readonly round?: number;
  /** How many steps it has; at least one. They follow those of the node before it. */
  readonly length: number;
  readonly ending?: PathEnd;
  readonly note?: Text;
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

/** The proof tree of one claim, or the replay of a counterexample. */
export interface Graph {
  readonly kind: 'proof' | 'replay';
  readonly title: string;
  readonly nodes: readonly TraceNode[];
  /** Each column holds the differences from one step to the next, which compress well. */
  readonly steps: Readonly<Record<Column, readonly number[]>>;
  readonly texts: readonly string[];
  readonly heads: readonly Text[];
  readonly tails: readonly List[];
  /** Site 0 is no instruction. */
  readonly sites: readonly Site[];
  readonly events: readonly TraceEvent[];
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
  /** Why there are no graphs, where there should be. */
  readonly lack?: string;
  readonly files: readonly TracedFile[];
}

/** Counterexamples have small addresses, which read better without their zeros. */
export const withShortAddresses = (text: string): string =>
  text.replace(/\b0x(?=[\da-f]{40}\b)0{8,}(?=[\da-f])/g, '0x');

export const isFailing = (ending: PathEnd | undefined): boolean =>
  ending === 'refuted' || ending === 'open' || ending === 'bounded';
