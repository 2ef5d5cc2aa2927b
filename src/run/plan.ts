// A job and its plan are plain data: the process that runs a command never loads the prover or the
// project.
import type { Observations } from '../base/disk.ts';
import type { FuzzOptions } from '../base/fuzz-options.ts';
import type { PlainError } from '../base/processes.ts';
import type { Heading } from './attempt.ts';

export const JOB_KINDS = [
  'specs',
  'gas',
  'drafts',
  'fuzz',
  'lemmas',
  'tests',
  'specs or tests',
  'lemmas and specs',
  'comparison',
  'mutant',
] as const;
export type JobKind = (typeof JOB_KINDS)[number];

export interface JobOptions extends FuzzOptions {
  /** Globs that pick by name. */
  readonly only?: readonly string[];
  /** The environment variables whose values tests may read. */
  readonly env?: readonly string[];
  /** Refuse to download a compiler. */
  readonly offline?: boolean;
  /** False reads and writes no cache but the compiler's. */
  readonly cache?: boolean;
  /** How far a loop is followed if nothing limits it. */
  readonly loopBound?: number;
  /** Ends each proof after this many seconds of work. */
  readonly workLimit?: number;
  /** Adds a result of kind `coverage` for each contract with behaviours. */
  readonly coverage?: boolean;
  /** False checks specs in today's Act by themselves. */
  readonly code?: boolean;
  /** Gives each counterexample a `foundryTest`. */
  readonly exports?: boolean;
  /** False looks for no `mend` for a refuted behaviour. */
  readonly mends?: boolean;
  /** More compilations are to come, so the compiler stays loaded. */
  readonly keepsCompiler?: boolean;
  /** For a comparison: its two contracts, as `kact equiv` takes them. */
  readonly compared?: readonly [string, string];
  /** For a comparison: the second takes over the first's storage as it lies. */
  readonly upgrade?: boolean;
  /** Text that stands in for files on disk, by absolute path. */
  readonly overlay?: ReadonlyMap<string, string>;
}

export interface Job {
  readonly kind: JobKind;
  /** Absolute. */
  readonly path: string;
  readonly options: JobOptions;
}

/** Lines of a file that may move as a whole. The name stays when they do. */
export interface Anchor {
  readonly name: string;
  readonly file: string;
  readonly firstLine: number;
  readonly lastLine: number;
}

export interface PlannedResult extends Heading {
  /** An index into the plan's `groups`. */
  readonly needs?: number;
  /** Absent where the result must not be kept. */
  readonly fingerprint?: string;
  /** Set where its spec is bad input. */
  readonly fault?: PlainError;
}

/**
 * The results that a job has, and which need which, without the means to prove them. A behaviour
 * that names `add` under `calls` is an entry whose group of needs holds the entry of `add`. A
 * prover makes the plan once; with it, cached results are found without loading the project.
 */
export interface Plan {
  /** First those that were asked for. */
  readonly entries: readonly PlannedResult[];
  readonly asked: number;
  /** Lists of indices into `entries`. Many entries may need the same list. */
  readonly groups: readonly (readonly number[])[];
  readonly anchors: readonly Anchor[];
  readonly notices: readonly string[];
  /** For a job with an overlay: a digest of the bytecode. */
  readonly code?: string;
}

/** A job with all that was read for it, from which any process builds the same tasks. */
export interface Snapshot {
  readonly id: string;
  readonly job: Job;
  readonly observations: Observations;
  /** How many compilers may run at once. */
  readonly jobs?: number;
  /** Set if other machines are to work from it. */
  readonly isForQueue?: boolean;
  /** Set on another machine, whose own disk has no say. */
  readonly isSealed?: boolean;
  /** The fingerprints of tasks that an earlier load has checked. */
  readonly checked?: ReadonlySet<string | undefined>;
}
