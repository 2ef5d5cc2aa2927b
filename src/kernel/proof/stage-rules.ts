import { listed } from '../../base/result.ts';
import type { Extension } from '../evm/index.ts';
import type { Claim, Stage } from './claim.ts';
import type { Findings, GrowingFindings } from './findings.ts';
import type { Heuristics } from './heuristics.ts';
import { hidingProducts } from './hidden-products.ts';
import { conjecturedLoops } from './loop-conjectures.ts';
import { tracked } from './shortcut.ts';
import { starving } from './starvation.ts';
import type { SymbolicPath } from './symbolic-path.ts';
import type { TreeBuilder } from './tree.ts';

/**
 * How to explore a claim. Whatever the search puts here, an exploration that closes every path has
 * covered every run, or says that it has not.
 */
export interface Tactics {
  readonly usesShortcuts: boolean;
  /** Whether proved claims stand in for code. */
  readonly appliesClaims?: boolean;
  readonly infersLoops?: boolean;
  readonly hidesProducts?: boolean;
  /** Whether a merged value that hashes alone determine may be any value in its range. */
  readonly hidesDraws?: boolean;
  /** Whether a fact that needs a side goal is done without, unless that is soon proved. */
  readonly hurriesSideGoals?: boolean;
  /**
   * Rules that leave out some of what can happen. An exploration with them can refute but not
   * prove.
   */
  readonly narrowing?: Extension;
  /** Set where the goals have been shown before, and the exploration ends at its first witness. */
  readonly seeksWitness?: boolean;
  /** Called at each start and restart, with findings that fill as the exploration goes. */
  readonly heuristicsFor: (claim: Claim, findings: Findings) => Heuristics;
}

/**
 * The rules that an exploration adds to a stage's own: those of the stage's shortcuts that the
 * tactics allow. Each notes its use in the tree and in the findings.
 */
export class StageRules {
  private hiding: Extension | undefined;

  constructor(
    private readonly tactics: Tactics,
    private readonly owner: {
      readonly findings: GrowingFindings;
      readonly builder: TreeBuilder;
      readonly heuristics: Heuristics;
      readonly path: SymbolicPath;
    },
  ) {}

  of({ shortcuts = [], claims, checks, loops, starved, machine }: Stage): Extension[] {
    const { usesShortcuts, appliesClaims, infersLoops, hidesProducts, narrowing, seeksWitness } =
      this.tactics;
    const { findings, builder, heuristics, path } = this.owner;
    if (hidesProducts)
      this.hiding ??= hidingProducts(machine.semantics, () => (findings.hasHiddenProducts = true));
    const noteShortcut = (name: string): void => {
      builder.noteShortcut(name);
      findings.hasShortcuts = true;
    };
    const noteApplied = (name: string): void => {
      builder.noteShortcut(name);
      findings.applied = listed([...findings.applied, name]);
    };
    const noteInferred = (name: string): void => {
      builder.noteShortcut(name);
      findings.hasInferredLoops = true;
    };
    return [
      ...(this.hiding ? [this.hiding] : []),
      ...(narrowing ? [narrowing] : []),
      ...(loops && infersLoops
        ? [tracked(conjecturedLoops(loops, heuristics, path), noteInferred)]
        : []),
      ...(usesShortcuts ? [shortcuts].flat().map((rules) => tracked(rules, noteShortcut)) : []),
      ...(claims && appliesClaims ? [tracked(claims, noteApplied)] : []),
      ...(starved && !seeksWitness
        ? [starving(starved, machine.semantics, claims !== undefined)]
        : []),
      ...(checks ? [checks] : []),
    ];
  }
}
