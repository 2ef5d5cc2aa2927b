// The answers to the questions that an exploration leaves open.
import type { Budget } from '../kernel/logic/smt/index.ts';
import { shrink } from '../kernel/logic/smt/shrink.ts';
import {
  type Claim,
  DEFAULT_LOOP_BOUND,
  type Findings,
  type Heuristics,
  isAbstracted,
  Restart,
} from '../kernel/proof/index.ts';
import type { Tactics } from '../kernel/proof/stage-rules.ts';
import { earlyJoin } from './early-joins.ts';
import { effortWithoutReverts } from './effort.ts';
import { JoinFinder } from './joins.ts';
import { shouldStop } from './loops/bounds.ts';
import { LongLoops } from './loops/long-loops.ts';
import { rationsFor } from './rations.ts';

/**
 * After this many goals left open the verdict is settled, and a counterexample has become unlikely.
 */
const MAX_OPEN = 6;
const MAX_WITNESS_ROUNDS = 24;
/**
 * Where products are hidden the branches are those of arithmetic, whose merged terms cost more than
 * this many paths.
 */
const FEW_PATHS = 500;

export interface Choices extends Omit<Tactics, 'heuristicsFor' | 'infersLoops'> {
  /** The rounds that a loop gets if nothing limits it. */
  readonly loopBound?: number;
  /** Whether paths may be merged where they meet again. */
  readonly merges?: boolean;
  /**
   * An exploration that has applied a claim, hidden a product or hurried a side goal gives up after
   * this, or at the first goal left open.
   */
  readonly abstractionBudget?: Budget;
  /** The same for one that infers invariants for loops. Without it they are unrolled. */
  readonly inferenceBudget?: Budget;
}

export function tacticsFor({
  loopBound = DEFAULT_LOOP_BOUND,
  merges,
  abstractionBudget,
  inferenceBudget,
  ...tactics
}: Choices): Tactics {
  let mergesEagerly = false;
  const longLoops = new LongLoops();
  const heuristicsFor = (claim: Claim, findings: Findings): Heuristics => {
    /** Places where one case of a split fails without splitting again. */
    const guards = new Set<string>();
    const earlyJoins = new Map<string, ReturnType<typeof earlyJoin>>();
    const joins = new JoinFinder(mergesEagerly);
    return {
      ...(claim.dropsReverts
        ? effortWithoutReverts(findings, guards)
        : { effortOn: () => 'quick', noteAnswer() {} }),
      noteFailure: (site) => void guards.add(site),
      stopsLoop(round) {
        longLoops.noteRound(round, claim.dropsReverts === true);
        const isGuard = guards.has(round.site);
        const isTooLongForWitness =
          tactics.seeksWitness === true && round.earlier.count >= MAX_WITNESS_ROUNDS && !isGuard;
        return isTooLongForWitness || shouldStop(round, loopBound, isGuard);
      },
      conjecture: (loop, entry, setting) => longLoops.conjecture(loop, entry, setting),
      joinAfter(site, machine, models) {
        if (!earlyJoins.has(site) && merges && !findings.hasHiddenProducts)
          earlyJoins.set(site, earlyJoin(machine, models));
        const early = earlyJoins.get(site);
        if (early) return { ...early, message: machine.frame!.message };
        const isWorthMerging =
          merges &&
          !guards.has(site) &&
          (!findings.hasHiddenProducts || findings.paths > FEW_PATHS);
        const join = isWorthMerging ? joins.joinAfter(site, machine, models) : undefined;
        if (!join || mergesEagerly) return join;
        // The branches that came first have not been merged, and would go on multiplying the rest.
        mergesEagerly = true;
        throw new Restart();
      },
      givesUp: () =>
        findings.open.length >= MAX_OPEN || isAbstracted(findings) || findings.hasInferredLoops,
      isOverBudget: () =>
        (isAbstracted(findings) && abstractionBudget?.isSpent === true) ||
        (findings.hasInferredLoops && inferenceBudget!.isSpent),
      shrink,
      rationsFor,
    };
  };
  return { ...tactics, infersLoops: inferenceBudget !== undefined, heuristicsFor };
}
