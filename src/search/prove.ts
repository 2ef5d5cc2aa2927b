// The explorations of one claim, for a proof, a witness or a counterexample.
import { TABLES } from '../../rewrite-rules/evm/index.ts';
import { type Budget, z3 } from '../kernel/logic/smt/index.ts';
import {
  budgetOf,
  type Claim,
  type Counterexample,
  DEFAULT_LOOP_BOUND,
  type Outcome,
  ClaimProof,
  type ProofSettings,
} from '../kernel/proof/index.ts';
import { CALLING_BACK, particularCallees, PLAIN_CALLEES } from './callees.ts';
import { type Offer, type Trial, pursue } from './strategies.ts';
import { type Choices, tacticsFor } from './tactics.ts';

/** By how much the bound on loops is raised, in turn, before it stands. */
const DEEPENINGS = [8, 64];

/**
 * Looks for a real run that reaches the claim's witness, with real code in the place of unknown
 * callees.
 */
export function seekWitness(proof: ClaimProof, settings: ProofSettings): void {
  const budget = budgetOf(settings);
  for (const narrowing of [PLAIN_CALLEES, particularCallees]) {
    const tactics = tacticsFor({
      loopBound: settings.loopBound,
      usesShortcuts: false,
      seeksWitness: true,
      narrowing,
    });
    const { witness, counterexample, metUnknownCode } = proof.explore(tactics, budget);
    if (witness === 'found' || counterexample || !metUnknownCode) return;
  }
}

/**
 * A replayed run that breaks a claim made for refuting, with the first kind of unknown code that
 * gives one.
 */
export function counterexampleTo(
  claim: Claim,
  settings: ProofSettings,
  callees = [PLAIN_CALLEES, CALLING_BACK],
): Counterexample | undefined {
  // Only the replay is ever shown.
  const observer: ProofSettings['observer'] = (tree, ...rest) =>
    tree.kind === 'replay' ? settings.observer?.(tree, ...rest) : undefined;
  const [proof, budget] = [new ClaimProof(claim, { ...settings, observer }), budgetOf(settings)];
  for (const narrowing of callees) {
    const findings = proof.explore(
      tacticsFor({ loopBound: settings.loopBound, usesShortcuts: true, narrowing }),
      budget,
    );
    if (findings.counterexample || !findings.metUnknownCode) return findings.counterexample;
  }
  return undefined;
}

/** One exploration with every shortcut, for a claim that is not worth a second. */
export function proveAtOnce(claim: Claim, settings: ProofSettings): Outcome {
  const proof = new ClaimProof(claim, settings);
  const budget = budgetOf(settings);
  const tactics = tacticsFor({
    inferenceBudget: budget,
    usesShortcuts: true,
    merges: true,
    hidesProducts: claim.dropsReverts,
  });
  return proof.outcomeOf(proof.explore(tactics, budget));
}

/** A caller that has its own search for what unknown code may do sets `searchesCallees`. */
export function prove(
  claim: Claim,
  settings: ProofSettings = { tables: TABLES },
  { searchesCallees = false } = {},
): Outcome {
  z3.forget();
  const proof = new ClaimProof(claim, settings);
  const concluded = (findings: Trial['findings']): Trial => ({
    findings,
    outcome: proof.outcomeOf(findings!),
  });
  const explored = (choices: Choices, budget: Budget): Trial =>
    concluded(proof.explore(tacticsFor({ loopBound: settings.loopBound, ...choices }), budget));
  const nothingForgotten: Offer = ({ budget }) =>
    explored({ usesShortcuts: true, merges: true, inferenceBudget: budget.share(1 / 2) }, budget);
  // The compiler's checks on products fail once they are hidden, so that pays only where reverts do
  // not count.
  const abstracting = {
    usesShortcuts: true,
    merges: true,
    appliesClaims: true,
    hurriesSideGoals: true,
    hidesDraws: true,
    hidesProducts: claim.hidesProducts ?? claim.dropsReverts,
  };
  return pursue(
    {
      'every shortcut'({ budget }) {
        const half = budget.share(1 / 2);
        return explored({ ...abstracting, abstractionBudget: half, inferenceBudget: half }, budget);
      },
      'nothing forgotten': nothingForgotten,
      'loops unrolled': ({ budget }) => explored({ usesShortcuts: true, merges: true }, budget),
      'no merging': ({ budget }) => explored({ usesShortcuts: true }, budget),
      'no shortcuts': ({ budget }) => explored({ usesShortcuts: false, merges: true }, budget),
      'more rounds'({ budget, loopBound = DEFAULT_LOOP_BOUND }, soFar) {
        let trial = soFar;
        for (const factor of DEEPENINGS) {
          if (trial.outcome!.verdict !== 'bounded' || !trial.findings!.hasStoppedLoop) break;
          trial = explored(
            { usesShortcuts: true, merges: true, loopBound: factor * loopBound },
            budget,
          );
        }
        return trial;
      },
      ...(!searchesCallees && {
        'particular callees'({ budget }, soFar) {
          explored({ usesShortcuts: false, narrowing: particularCallees }, budget);
          return concluded(soFar.findings);
        },
      }),
      ...(claim.vacuity !== undefined && {
        witness(own, soFar) {
          seekWitness(proof, own);
          return concluded(soFar.findings);
        },
        vacuity: nothingForgotten,
      }),
    },
    settings,
  ).outcome;
}
