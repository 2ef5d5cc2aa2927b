// What a replay did, for writing its counterexample as a test.
import type { Counterexample } from '../../base/result.ts';
import type { Code, ConcretePath, Machine, Store } from '../evm/index.ts';

/** A symbol as its key keeps a recording out of JSON and of messages to other processes. */
export const RECORDING = Symbol('recording');

/** One rule applied in a replay. */
export interface TraceStep {
  readonly rule: string;
  readonly code: Code;
  readonly pc: number;
  /** The two top items of the stack before the step. */
  readonly operands: readonly bigint[];
}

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

export interface Recording {
  readonly path: ConcretePath;
  readonly stages: readonly RecordedStage[];
  readonly trace: readonly TraceStep[];
  readonly readings: readonly { readonly store: Store; readonly key: bigint }[];
}

export interface RecordedCounterexample extends Counterexample {
  readonly [RECORDING]?: Recording;
}
