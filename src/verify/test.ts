// From a test's claims to its verdict.
import { staticWords, tupleType } from '../contract/abi-encoding.ts';
import {
  budgeted,
  type Claim,
  conjunction,
  isProved,
  type Outcome,
  type ProofSettings,
} from '../kernel/proof/index.ts';
import { replay } from '../kernel/proof/replay.ts';
import { sharedByProofs } from '../kernel/term/index.ts';
import { concreteSetUp } from '../lower/test/concrete-set-up.ts';
import { CostliestRuns } from '../lower/test/costliest-runs.ts';
import { fixedValues } from '../lower/test/environment.ts';
import { Suite } from '../lower/test/suite.ts';
import {
  type TestVariant,
  type Prepared,
  setUpClaim,
  type Start,
  testClaim,
} from '../lower/test/test-claim.ts';
import { type Offer, prove, pursue, type Trial } from '../search/index.ts';
import type { TestGoal } from '../spec/test.ts';

function prepare(suite: Suite, settings: ProofSettings): Prepared | undefined {
  const starts: Start[] = [];
  // It is shared, so it belongs to no one test's trace.
  const outcome = prove(setUpClaim(suite, starts), { ...settings, observer: undefined });
  return isProved(outcome) ? { starts, outcome, concreteEnd: concreteSetUp(suite) } : undefined;
}

const preparations = new WeakMap<Suite, () => Prepared | undefined>();

function makesUpCalldata({ contract }: Suite): boolean {
  return [...contract.sources.values()].some(({ file }) => file.text.includes('.createCalldata('));
}

/** The outcome once the costliest runs have been made with real gas. */
function withinGas(
  outcome: Outcome,
  costliestRuns: CostliestRuns,
  claim: Claim,
  settings: ProofSettings,
): Outcome {
  const failing = outcome.verdict === 'refuted' ? undefined : costliestRuns.firstToFail();
  if (!failing) return outcome;
  const counterexample =
    failing.model && replay(claim, failing.model, [], { observer: settings.observer });
  if (counterexample)
    return { ...outcome, verdict: 'refuted', counterexample, reason: undefined, open: undefined };
  const reason =
    'it passes if gas suffices, but its costliest run could not be shown to fit the gas limit';
  return isProved(outcome) ? { ...outcome, verdict: 'unknown', reason } : outcome;
}

export function proveTest(test: TestGoal, suite: Suite, given: ProofSettings): Outcome {
  const settings = budgeted(given);
  if (!preparations.has(suite))
    preparations.set(
      suite,
      sharedByProofs(() => prepare(suite, budgeted(settings, 1 / 2))),
    );
  const prepared = preparations.get(suite)!();
  const variant =
    (manner?: TestVariant): Offer =>
    (own) => {
      const costliestRuns = new CostliestRuns();
      let lacks: Trial['lacks'];
      const onFailureByGas = (): void => void (lacks = 'gas');
      const claim = testClaim(test, suite, prepared, costliestRuns, { ...manner, onFailureByGas });
      const outcome = withinGas(prove(claim, own), costliestRuns, claim, settings);
      return { outcome, lacks };
    };
  const mayBeDynamic =
    staticWords(tupleType(test.variables)) === undefined || makesUpCalldata(suite);
  // Where runs that revert are left out, the claim is for any gas.
  const mayCountGas = test.failsOnRevert && !suite.settings.isolatesCalls;
  const { outcome } = pursue(
    {
      'as stated': variant(),
      'gas counted': mayCountGas ? variant({ countsGas: true }) : undefined,
      'short arguments': mayBeDynamic ? variant({ boundsLengths: true }) : undefined,
    },
    settings,
  );
  const environment = fixedValues(suite.settings, suite.address);
  return { ...outcome, ...conjunction([outcome], prepared && [prepared.outcome]), environment };
}
