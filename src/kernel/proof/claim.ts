// The one kind of thing that the prover proves. It knows nothing of Act or Solidity.
import type { Counterexample, Explanation, OpenGoal } from '../../base/result.ts';
import type { Span } from '../../base/span.ts';
import {
  Bytes,
  type Code,
  type Extension,
  type Machine,
  type Path,
  type SideGoal,
  type Store,
  type World,
} from '../evm/index.ts';
import type { Bool, Int, Node, SameSort, Term } from '../term/index.ts';

/** A call or a creation in a replay. */
export interface TracedMessage {
  /** The first four bytes of a call's data. */
  readonly selector?: bigint;
  /** The message whose code has sent it. */
  readonly sender?: TracedMessage;
}

/** One rule applied in a replay. */
export interface TraceStep {
  readonly rule: string;
  readonly message: TracedMessage;
  readonly code: Code;
  readonly pc: number;
  /** The two top items of the stack before the step. */
  readonly operands: readonly bigint[];
  /** Of the stack before the step. */
  readonly height: number;
}

/** What a replay has done up to now. */
export interface RunSoFar {
  readonly trace: readonly TraceStep[];
  /** By the code and by the claim, each after so many steps. */
  readonly readings: readonly {
    readonly store: Store;
    readonly key: bigint;
    readonly steps: number;
  }[];
}

export type Narration = (story: Counterexample, soFar: RunSoFar) => void;

/** Something that must hold where it is required. */
export interface Obligation {
  readonly holds: Bool;
  /** What is required, in the user's words. */
  readonly statement: string;
  readonly span?: Span;
  /** What it means if it has a model and yet no real run breaks the claim. */
  readonly whenFalse?: string;
  /** Values to show in that case, which may be constants and so be gone from `holds`. */
  readonly values?: () => ReadonlyMap<string, Int>;
  /** Set where failing means that the spec has no meaning, rather than that it is false. */
  readonly isDefinedness?: boolean;
  /** Called in a replay that broke it, where every term has a value. */
  readonly explain?: (run: RunSoFar) => Explanation;
}

/** A path as a claim sees it. */
export interface ClaimPath extends Path {
  /** In a replay `simplify` gives constants. */
  readonly isReplay: boolean;
  /** Set for a replay that is only to reach the witness, and whose story nobody reads. */
  readonly seeksWitness?: boolean;
  /** The conditions on which the path has split so far, each as it holds here. */
  readonly cases: readonly Bool[];
  /** Proves the obligation, or records why not. Afterwards it is assumed. */
  require(obligation: Obligation): void;
  /** Whether the side goal is proved. If so, the result rests on all that it does. */
  shows(goal: SideGoal): boolean;
  /** Marks a place that a replayed run must reach, or else the claim is vacuous. */
  witness(): void;
  /** Gives up this path, which makes the verdict `bounded` at best. A replay goes on. */
  stopAtBound(reason: string, origin?: Pick<OpenGoal, 'isAsked'>): void;
  /** Gives a node a name for the goals that are shown. */
  name(term: Term, name: string): void;
  /** Values for unknowns, from which the search for a model starts. They are not assumed. */
  prefer?(values: readonly (readonly [Node, bigint])[]): void;
  /** Adds to the story of a counterexample, now or once it has failed. Only a replay calls `tell`. */
  narrate(tell: Narration, when?: 'last'): void;
}

/** What the caller of the outermost message may give too little of. */
export interface Scarcity {
  readonly gas: boolean;
  readonly depth: boolean;
}

/** What a claim tells those who reason about its loops. Each machine is at the head of one. */
export interface LoopSetting {
  /** When the claim would be broken if the loop ran for ever. */
  readonly mustEnd: (machine: Machine) => Bool;
  /** Conditions and numbers that the claim depends on, in the same order for every machine. */
  readonly observe?: (machine: Machine) => readonly Term[];
  readonly forgetGhosts?: (world: World, label: string) => World;
  /** Set where the claim has its own way with sums and quantifiers. */
  readonly logic?: LoopLogic;
}

export interface LoopLogic {
  /** An equal term, in the form that the claim's paths hold. */
  settled<T extends Term>(term: T, path: Path): SameSort<T>;
  /** Whether a settled goal can be shown with little effort. */
  follows(goal: Bool, path: Path): boolean;
  require(obligation: Obligation, path: ClaimPath): void;
}

/** Runs a machine to its outcome, on all paths. */
export interface Stage {
  readonly machine: Machine;
  /**
   * Rules that stand in for running code, such as loop invariants; the last is tried first. A
   * replay does without them.
   */
  readonly shortcuts?: Extension | readonly Extension[];
  /** Set where an invariant may be inferred for a loop that no shortcut speaks of. */
  readonly loops?: LoopSetting;
  /**
   * Proved claims as rules, each named after its claim. They only save work: a proof that fails
   * with them is tried without.
   */
  readonly claims?: Extension;
  /**
   * Rules that watch for a message or an instruction. They come before all others, so that no
   * shortcut hides one from them.
   */
  readonly checks?: Extension;
  readonly after: (end: Machine, path: ClaimPath) => Stage | undefined;
  /**
   * Set where the claim does not assume ample gas and depth. Its `after` takes the runs that
   * succeed although an inner message has starved. Those that fail for want of gas say nothing
   * about the code, and are left out.
   */
  readonly starved?: Scarcity & Pick<Stage, 'after'>;
}

/**
 * `A => B requires P ensures Q`, as a script: `start` assumes P and gives A, and the stage's
 * `after` requires Q of B or gives another stage. Both may split the path, and are then run again
 * from their beginning for the other case, so they must change nothing but the path, not even a
 * memo that an earlier stage made. The same script, run on a model's values, is the replay of a
 * counterexample. For a transfer, `start` assumes that the sender has the amount and gives a
 * machine about to make the call, and `after` requires the new balances of each run that succeeds.
 */
export interface Claim {
  start(path: ClaimPath): Stage | undefined;
  /** Tells it from the other claims behind one result. */
  readonly title?: string;
  /**
   * Why the claim is vacuous if no run reaches a witness. A part of a larger claim, which needs no
   * witness, has none.
   */
  readonly vacuity?: string;
  /**
   * The same script with only states and calls that can be written down, for when no path of the
   * proof gives a witness.
   */
  readonly forWitness?: () => Claim;
  /**
   * Set where a run that reverts is mostly left out, so that it is cheaper to follow one than to
   * ask whether there is any.
   */
  readonly dropsReverts?: boolean;
  /** Set where it seldom matters what a product is, as when two runs compute the same ones. */
  readonly hidesProducts?: boolean;
  /** The user's name for a node that `ClaimPath.name` did not name. */
  readonly nameOf?: (node: Node, print: (term: Term) => string) => string | undefined;
  /** Calldata as a call of a function, if its selector is known. */
  readonly callText?: (data: Bytes, path: Path) => string | undefined;
  readonly sourceAt?: (code: Code, pc: number) => Span | undefined;
}
