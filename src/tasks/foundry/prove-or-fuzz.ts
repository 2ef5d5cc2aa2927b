// A test that cannot be proved is still run on random arguments, as forge would run it.
import { Budget } from '../../kernel/logic/budget.ts';
import { DEFAULT_TIMEOUT, type Outcome, type ProofSettings } from '../../kernel/proof/index.ts';
import type { Test } from '../../lang/foundry/discovery.ts';
import { translateTest } from '../../lang/foundry/translate.ts';
import type { Suite } from '../../lower/test/suite.ts';
import { fuzz } from '../../tools/fuzz/campaign.ts';
import { fuzzSettings, type Profile } from '../../tools/fuzz/settings.ts';
import { proveTest } from '../../verify/test.ts';

/** Of the time limit. The proof gets the rest. */
const SHARE_FOR_FUZZING = 0.15;

export function proveOrFuzz(
  test: Test,
  suite: Suite,
  profile: Profile,
  settings: ProofSettings,
): Outcome {
  const goal = translateTest(test, suite.form);
  if (!suite.settings.followsForge) return proveTest(goal, suite, settings);
  const { timeout = DEFAULT_TIMEOUT } = settings;
  const whole = Budget.of(timeout);
  const proof = proveTest(goal, suite, { ...settings, timeout: (1 - SHARE_FOR_FUZZING) * timeout });
  if (proof.verdict !== 'unknown' && proof.verdict !== 'bounded') return proof;

  // A proof may overrun its share, and the pool stops a task that overruns the whole.
  const seconds = Math.min(SHARE_FOR_FUZZING * timeout, whole.millisecondsToDeadline / 1000);
  // The solver has had its turn, and a fixed seed lets the result be cached.
  const how = { ...fuzzSettings(test, profile, { solver: false }), doubtsCaughtRefusals: true };
  const [{ verdict, counterexample, campaign }] = fuzz([test], suite, how, how.seed ?? 0n, seconds);
  if (verdict === 'refuted')
    return { ...proof, verdict, counterexample, campaign, reason: undefined, open: undefined };
  const isTested = campaign !== undefined && campaign.runs > 0;
  return isTested ? { ...proof, campaign } : proof;
}
