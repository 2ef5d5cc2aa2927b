import type { Machine } from '../evm/index.ts';
import type { Effort } from '../logic/smt/index.ts';
import type { Bool, Model } from '../term/index.ts';
import { aside } from './aside.ts';
import type { Scarcity } from './claim.ts';
import type { Conjecturer } from './loop-conjectures.ts';
import type { Knowledge } from './knowledge.ts';
import type { Join } from './merge.ts';
import type { Ration } from './replay.ts';
import type { PathState, Visits } from './symbolic-path.ts';

/** A path that has come back to a place where it has split before. */
export interface Round {
  readonly site: string;
  readonly machine: Machine;
  readonly earlier: Visits;
  /** The simplified condition, and what is known if the path stays in the loop. */
  readonly condition: Bool;
  readonly staying: Knowledge;
}

/**
 * The choices that an exploration leaves to the search. Every answer is safe. Too little effort
 * follows a path that is impossible, a loop stopped too soon makes the verdict `bounded`, a join
 * that no path reaches merges nothing, a conjecture has to be proved, and a model or a ration counts only once it has been
 * replayed.
 */
export interface Heuristics extends Conjecturer {
  /**
   * How hard to look for a reason why a condition is impossible: a case of a split, or else a wrap.
   */
  effortOn(
    condition: Bool,
    isSplit: boolean,
    machine: Machine | undefined,
    state: PathState,
  ): Effort;
  noteAnswer(condition: Bool, isImpossible: boolean): void;
  /** A run has failed without splitting again after this place. */
  noteFailure(site: string): void;
  stopsLoop(round: Round): boolean;
  /** Where to merge the cases of a split. The models take one case each. */
  joinAfter(
    site: string,
    machine: Machine,
    models: readonly (Model | undefined)[],
  ): Join | undefined;
  /** Asked each time that a goal has been left open. */
  givesUp(): boolean;
  /** Asked before each path. */
  isOverBudget(): boolean;
  readonly shrink: (model: Model, conditions: readonly Bool[]) => Model;
  /** For a machine that is about to take its first step on constants. */
  readonly rationsFor: (start: Machine, scarcity: Scarcity) => Iterable<Ration>;
}

/** The same answers, none of which can close a path. */
export function untrusted(heuristics: Heuristics): Heuristics {
  const methods = Object.entries(heuristics) as [string, (...args: unknown[]) => unknown][];
  const guarded = methods.map(([name, ask]) => [
    name,
    (...args: unknown[]) => aside('the search lost its way', () => ask(...args)),
  ]);
  return Object.fromEntries(guarded) as Heuristics;
}
