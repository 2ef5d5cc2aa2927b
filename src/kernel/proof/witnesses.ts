import { Finished, type GrowingFindings } from './findings.ts';
import type { Goals } from './goals.ts';
import type { PathState, SymbolicPath } from './symbolic-path.ts';
import type { TreeBuilder } from './tree.ts';

/**
 * A model that does not replay can cost a long run, and those of the other paths tend to fare
 * alike.
 */
const MAX_WITNESSES_TRIED = 12;
const MAX_MODELS_MISSED = 3;

/** Looks for one real run among the paths that reach a claim's witness, so that it is not vacuous. */
export class Witnesses {
  private readonly hard: { readonly state: PathState; readonly node: number }[] = [];
  private tried = 0;
  private modelsMissed = 0;

  constructor(
    private readonly owner: {
      readonly findings: GrowingFindings;
      readonly builder: TreeBuilder;
      readonly path: SymbolicPath;
      guarded(work: () => void): void;
    },
    private readonly goals: Goals,
    /** Set where the exploration is for nothing else, and ends at the first. */
    private readonly isSought: boolean,
  ) {}

  private get isNeeded(): boolean {
    return this.owner.findings.witness !== 'found' && this.tried < MAX_WITNESSES_TRIED;
  }

  /** A path whose model is hard to find waits, since a later one may have its model at hand. */
  consider(): void {
    if (!this.isNeeded) return;
    const { path, builder } = this.owner;
    const isHard = !this.isSought && path.knowledge.allows(true, 'quick').kind === 'unknown';
    if (isHard) this.hard.push({ state: path.state, node: builder.current });
    else this.tryPath();
  }

  tryHardOnes(): void {
    const { path, builder } = this.owner;
    for (const { state, node } of this.hard) {
      [path.state, builder.current] = [state, node];
      if (this.isNeeded) this.owner.guarded(() => this.tryPath());
    }
  }

  private tryPath(): void {
    const { path, findings } = this.owner;
    const model = path.model();
    findings.witness = 'unknown';
    // A search that has failed to find a model has spent the solver's full effort.
    if (!model) this.modelsMissed++;
    if (this.isSought && this.modelsMissed >= MAX_MODELS_MISSED) throw new Finished();
    if (!model) return;
    this.tried++;
    const isWitness = this.goals.isWitness(model);
    if (!isWitness) return;
    findings.witness = 'found';
    if (this.isSought) throw new Finished();
  }
}
