// Where runs that revert are left out, following an impossible path is often cheaper than showing that it is one.
import type { Machine } from '../kernel/evm/index.ts';
import type { Effort } from '../kernel/logic/smt/index.ts';
import { siteOf } from '../kernel/proof/loops.ts';
import type { PathState } from '../kernel/proof/symbolic-path.ts';
import type { Bool } from '../kernel/term/index.ts';
import { isAtGuard } from './guards.ts';

/** A guard may be all that ends a loop, so Z3 is asked once in this many rounds. */
const GUARD_ROUNDS = 16;

export class EffortPolicy {
  /** Whether a condition has been impossible on any path that asked. */
  private readonly record = new Map<Bool, boolean>();

  constructor(
    private readonly findings: { readonly hasHiddenProducts: boolean },
    private readonly guards: Set<string>,
  ) {}

  note(condition: Bool, isImpossible: boolean): void {
    this.record.set(condition, isImpossible || this.record.get(condition) === true);
  }

  /** `branching` is the machine, if the condition is that of its next instruction. */
  effortOn(condition: Bool, branching: Machine | undefined, { visits, knowledge }: PathState): Effort {
    const rounds = (branching && visits.get(siteOf(branching))?.count) ?? 0;
    if (branching && isAtGuard(branching.frame!, branching.semantics)) {
      this.guards.add(siteOf(branching));
      return rounds % GUARD_ROUNDS === GUARD_ROUNDS - 1 ? 'quick' : 'search';
    }
    // Z3 cannot find a real run through hidden products, so a path that has lost its model would ask again at every turn.
    const isLost = this.findings.hasHiddenProducts && !knowledge.model;
    return rounds === 0 && (this.record.get(condition) === false || isLost) ? 'search' : 'quick';
  }
}
