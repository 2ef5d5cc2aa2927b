import type { Counterexample, OpenGoal } from '../../base/result.ts';
import type { Assumption } from '../evm/index.ts';
import type { TermTree } from './tree.ts';

/**
 * What one exploration of a claim has come to. Only the explorer writes it. A loop cut short, say,
 * is one of the `bounds`.
 */
export interface Findings {
  readonly tree: TermTree;
  readonly counterexample?: Counterexample;
  /** Obligations that were not shown, and paths that could not be followed. */
  readonly open: readonly OpenGoal[];
  /** Loops that were stopped. */
  readonly bounds: readonly OpenGoal[];
  /**
   * Whether some run reaches the claim's witness: none does, one has been found, or that is not
   * known.
   */
  readonly witness: 'none' | 'found' | 'unknown';
  readonly paths: number;
  /** Whether a shortcut was taken. */
  readonly hasShortcuts: boolean;
  readonly hasInferredLoops: boolean;
  readonly hasStoppedLoop: boolean;
  readonly hasMerged: boolean;
  readonly hasHiddenProducts: boolean;
  readonly hasHiddenDraws: boolean;
  /** Whether it has gone on without a side goal that it only tried briefly. */
  readonly hasHurriedSideGoal: boolean;
  /** The proved claims that stood in for code. */
  readonly applied: readonly string[];
  readonly metUnknownCode: boolean;
  readonly assumptions: readonly Assumption[];
  /**
   * Whether runs were left out for the sake of a search, so that finding nothing proves nothing.
   */
  readonly isNarrowed: boolean;
}

/**
 * Whether it has forgotten something of the real runs, so that a goal may be open that a closer
 * look would close.
 */
export const isAbstracted = ({
  applied,
  hasHiddenProducts,
  hasHiddenDraws,
  hasHurriedSideGoal,
}: Findings): boolean =>
  applied.length > 0 || hasHiddenProducts || hasHiddenDraws || hasHurriedSideGoal;

/** As the exploration holds them. */
export type GrowingFindings = { -readonly [Key in keyof Findings]: Findings[Key] };

/** Ends an exploration that has found what it was to find, or has given up. */
export class Finished extends Error {}
