import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import { distinctAssumptions, type Extension } from '../evm/index.ts';
import type { RewriteObserver, Rule, RuleSet } from '../logic/rewrite/index.ts';
import { type Theory, z3 } from '../logic/smt/index.ts';
import { particularCallees, PLAIN_CALLEES } from './callees.ts';
import type { Claim } from './claim.ts';
import { DEFAULT_LOOP_BOUND, DEFAULT_TIMEOUT } from './defaults.ts';
import { explore, type Findings } from './explore.ts';
import type { Logic } from './knowledge.ts';
import type { ProofObserver } from './observer.ts';
import { listed, type Outcome } from './result.ts';

export interface ProofSettings {
  /** Lemmas in front of the built-in rules. */
  readonly rules?: RuleSet;
  readonly theories?: readonly Theory[];
  /** In seconds. */
  readonly timeout?: number;
  readonly loopBound?: number;
  readonly observer?: ProofObserver;
}

export { DEFAULT_LOOP_BOUND, DEFAULT_TIMEOUT };

export function logicOf(
  { rules = builtInRules, theories = [], timeout = DEFAULT_TIMEOUT, observer }: ProofSettings,
  used = new Set<Rule>(),
): Logic {
  const applied: RewriteObserver['applied'] = (rule, before, after) => {
    if (rule.lemma) used.add(rule);
    observer?.applied(rule, before, after);
  };
  return { rewriting: { rules, observer: { applied } }, theories, deadline: performance.now() + 1000 * timeout };
}

/** The only place that says `proved`: every path was closed, none was stopped, and some run meets the conditions. */
function verdictOf(
  { counterexample, open, bounds, witness, isNarrowed }: Findings,
  claim: Claim,
): Pick<Outcome, 'verdict' | 'reason' | 'open' | 'counterexample'> {
  if (counterexample) return { verdict: 'refuted', counterexample };
  if (open.length > 0) return { verdict: 'unknown', reason: open[0].reason, open };
  if (bounds.length > 0) return { verdict: 'bounded', reason: bounds[0].reason, open: bounds };
  if (isNarrowed) return { verdict: 'unknown', reason: 'only some of its runs were searched' };
  if (claim.vacuity === undefined) return { verdict: 'proved' };
  if (witness === 'none') return { verdict: 'vacuous', reason: claim.vacuity };
  if (witness === 'unknown')
    return { verdict: 'unknown', reason: 'nothing breaks it, but no real run was found that meets its conditions' };
  return { verdict: 'proved' };
}

const SHARE_FOR_WITNESS = 1 / 2;

const isSettled = ({ counterexample, open, bounds }: Findings): boolean =>
  counterexample !== undefined || open.length + bounds.length === 0;

/** Looks for a real run that reaches the claim's witness, with real code in the place of unknown callees. */
export function seekWitness(claim: Claim, settings: ProofSettings): Pick<Findings, 'witness' | 'counterexample'> {
  const { loopBound = DEFAULT_LOOP_BOUND } = settings;
  const logic = logicOf({ ...settings, observer: undefined });
  const search = (narrowing: Extension): Findings =>
    explore(claim.forWitness?.() ?? claim, { logic, loopBound, usesShortcuts: false, seeksWitness: true, narrowing });
  const plain = search(PLAIN_CALLEES);
  return plain.witness === 'found' || plain.counterexample || !plain.metUnknownCode ? plain : search(particularCallees);
}

export function prove(claim: Claim, settings: ProofSettings = {}): Outcome {
  z3.forget();
  const used = new Set<Rule>();
  const options = {
    logic: logicOf(settings, used),
    loopBound: settings.loopBound ?? DEFAULT_LOOP_BOUND,
    observer: settings.observer,
  };
  const hasTime = (): boolean => performance.now() < options.logic.deadline;
  const halfTime = (performance.now() + options.logic.deadline) / 2;
  // The compiler's checks on products fail once they are hidden, so that pays only where reverts do not count.
  const hidesProductsUntil = claim.dropsReverts ? halfTime : undefined;
  let findings = explore(claim, {
    ...options,
    usesShortcuts: true,
    merges: true,
    appliesClaimsUntil: halfTime,
    hidesProductsUntil,
  });
  if (!isSettled(findings) && (findings.applied.size > 0 || findings.hasHiddenProducts) && hasTime())
    findings = explore(claim, { ...options, usesShortcuts: true, merges: true });
  if (findings.open.length > 0 && !findings.counterexample && findings.hasMerged && hasTime()) {
    const apart = explore(claim, { ...options, usesShortcuts: true });
    if (isSettled(apart)) findings = apart;
  }
  if (!isSettled(findings) && findings.hasShortcuts && hasTime()) {
    const inlined = explore(claim, { ...options, usesShortcuts: false, merges: true });
    if (isSettled(inlined)) findings = inlined;
  }
  if (findings.open.length > 0 && !findings.counterexample && findings.metUnknownCode && hasTime()) {
    findings.counterexample = explore(claim, { ...options, usesShortcuts: false, narrowing: particularCallees }).counterexample;
  }
  const lacksWitness = (): boolean =>
    claim.vacuity !== undefined && findings.witness === 'unknown' && isSettled(findings) && !findings.counterexample;
  if (lacksWitness() && hasTime()) {
    const timeout = (SHARE_FOR_WITNESS * (options.logic.deadline - performance.now())) / 1000;
    const { witness, counterexample } = seekWitness(claim, { ...settings, timeout });
    Object.assign(findings, { counterexample }, witness === 'found' && { witness });
  }
  // What was forgotten may be all that let a path reach the witness, and then the claim is vacuous.
  if (lacksWitness() && (findings.applied.size > 0 || findings.hasHiddenProducts) && hasTime())
    findings = explore(claim, { ...options, usesShortcuts: true, merges: true });
  const namesOf = (rules: readonly Rule[]): string[] => listed(rules.map(({ name }) => name));
  settings.observer?.concluded(findings);
  return {
    ...verdictOf(findings, claim),
    restsOn: distinctAssumptions(findings.assumptions.values()),
    lemmas: namesOf([...used]),
    trustedLemmas: namesOf([...used].filter(({ lemma }) => lemma?.isTrusted)),
    ...(findings.applied.size > 0 && { applied: [...findings.applied].sort() }),
    paths: findings.paths,
  };
}
