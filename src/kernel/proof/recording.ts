// What a replay did, for writing its counterexample as a test.
import type { Counterexample } from '../../base/result.ts';
import type { ConcretePath, Machine } from '../evm/index.ts';
import type { RunSoFar, TraceStep } from './claim.ts';
import type { TermTree } from './tree.ts';

/** A symbol as its key keeps a recording out of JSON and of messages to other processes. */
export const RECORDING = Symbol('recording');

export interface RecordedStage {
  readonly start: Machine;
  readonly end: Machine;
  /** Its first instruction. */
  readonly code: TraceStep | undefined;
  /** Whether some message of it did not succeed. */
  readonly hasFailures: boolean;
  /** How many readings came before its end. The rest are those of the claim. */
  readonly readingsBefore: number;
}

export interface Recording extends RunSoFar {
  readonly tree: TermTree;
  readonly path: ConcretePath;
  readonly stages: readonly RecordedStage[];
}

export interface RecordedCounterexample extends Counterexample {
  readonly [RECORDING]?: Recording;
}
