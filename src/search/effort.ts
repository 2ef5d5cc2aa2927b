// Where runs that revert are left out, following an impossible path is often cheaper than showing
// that it is one.
import type { Findings, Heuristics } from '../kernel/proof/index.ts';
import { siteOf } from '../kernel/proof/loops.ts';
import type { Bool } from '../kernel/term/index.ts';
import { isAtGuard } from './guards.ts';

/** A guard may be all that ends a loop, so Z3 is asked once in this many rounds. */
const GUARD_ROUNDS = 16;

/** `guards` gets the places where one case only reverts. */
export function effortWithoutReverts(
  findings: Findings,
  guards: Set<string>,
): Pick<Heuristics, 'effortOn' | 'noteAnswer'> {
  /** Whether a condition has been impossible on any path that asked. */
  const record = new Map<Bool, boolean>();
  return {
    noteAnswer: (condition, isImpossible) =>
      void record.set(condition, isImpossible || record.get(condition) === true),
    effortOn(condition, isSplit, machine, { visits, knowledge }) {
      if (!machine?.frame) return 'quick';
      const site = isSplit && !machine.task ? siteOf(machine) : undefined;
      const rounds = site === undefined ? 0 : (visits.get(site)?.count ?? 0);
      if (site !== undefined && isAtGuard(machine.frame, machine.semantics)) {
        guards.add(site);
        return rounds % GUARD_ROUNDS === GUARD_ROUNDS - 1 ? 'quick' : 'search';
      }
      // Z3 cannot find a real run through hidden products, so a path that has lost its model would
      // ask again at every turn.
      const isLost = findings.hasHiddenProducts && !knowledge.model;
      return rounds === 0 && (record.get(condition) === false || isLost) ? 'search' : 'quick';
    },
  };
}
