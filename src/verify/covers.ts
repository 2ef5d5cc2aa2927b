// The verdict on a `cover`, which claims that some run gets somewhere.
import { locate, spelled } from '../base/span.ts';
import { type Claim, ClaimProof, type Outcome, type ProofSettings } from '../kernel/proof/index.ts';
import type { Setting } from '../lower/protocol/state.ts';
import { prove, seekWitness } from '../search/index.ts';
import { type Statement, statementsIn } from '../spec/protocol.ts';

/** An outcome for each `cover`: proved by a replayed run, and refuted if there provably is none. */
export function proveCovers<S extends Setting>(
  statements: readonly Statement[],
  claimOf: (setting: S) => Claim,
  setting: S,
  settings: ProofSettings,
): Outcome[] {
  return statementsIn(statements)
    .filter((step) => step.kind === 'cover')
    .map((covers) => {
      const reason = `no run meets \`${spelled(covers.condition)}\``;
      const claim = { ...claimOf({ ...setting, covers }), vacuity: reason };
      const proof = new ClaimProof(claim, settings);
      seekWitness(proof, settings);
      const outcome = proof.fromWitness() ?? prove(claim, settings);
      const open = [{ reason, location: locate(covers.span) }];
      if (outcome.verdict === 'vacuous') return { ...outcome, verdict: 'refuted', open };
      // The runs beyond a bound may meet it, so nothing has been shown of those within.
      return outcome.verdict === 'bounded'
        ? { ...outcome, verdict: 'unknown', reason: `${reason}, but ${outcome.reason}` }
        : outcome;
    });
}
