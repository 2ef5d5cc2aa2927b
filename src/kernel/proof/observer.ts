// How a proof tells what it does. With no observer it pays for none of this.
import type { PathEnd } from '../../base/trace.ts';
import type { Machine } from '../evm/index.ts';
import type { RewriteObserver } from '../logic/rewrite/index.ts';
import type { Bool, Term } from '../term/index.ts';
import type { Claim, ClaimPath, Obligation } from './claim.ts';
import type { Findings } from './findings.ts';

/**
 * Each split and each merge gives a path a new list of cases, so that list stands for the stretch
 * up to the next.
 */
export type Trail = ClaimPath['cases'];

/** Follows one exploration or one replay. It may look at the path but must not change it. */
export interface Watcher {
  /** A stage's machine is about to take its first step. */
  start(machine: Machine): void;
  /** Stands in for `run` of src/kernel/evm. */
  run(machine: Machine, maxSteps: number, isOver?: () => boolean): number;
  /** Stands in for `step` of src/kernel/evm. */
  step(machine: Machine): string;
  /** The path splits, for the `round`th time at this place. */
  split(from: Trail, into: readonly Trail[], round: number): void;
  /** The machine and the path are the merged ones. */
  merged(from: readonly Trail[], machine: Machine): void;
  /** An obligation comes to these parts. Gives what to call for each that is shown. */
  required(obligation: Obligation, parts: readonly Bool[]): () => void;
  /** Of the current path, unless a trail is given. */
  end(end: PathEnd, reason?: string, trail?: Trail): void;
}

export interface ProofObserver extends RewriteObserver {
  /** A proof may explore its claim several times, in different ways. `names` fills as it goes. */
  exploring(
    claim: Claim,
    path: ClaimPath,
    findings: Findings,
    names: ReadonlyMap<Term, string>,
  ): Watcher;
  replaying(claim: Claim, path: ClaimPath): Watcher;
  /** These findings count. If the claim is refuted, the last replay gave the counterexample. */
  concluded(findings: Findings, isRefuted: boolean): void;
}
