// The functions of an equivalence, each proved or refuted by itself.
import type { ComparedFunction } from '../base/result.ts';
import {
  budgeted,
  type Claim,
  ClaimProof,
  isProved,
  type Outcome,
  UNEXPLORED,
} from '../kernel/proof/index.ts';
import { SharedProducts } from '../lower/equivalence/arithmetic.ts';
import { equivalenceClaim, gasClaim, type Means } from '../lower/equivalence/claim.ts';
import type { Entry, LinkedEquivalence } from '../lower/equivalence/linked.ts';
import { Rounds } from '../lower/equivalence/rounds.ts';
import {
  counterexampleTo,
  type Offers,
  PLAIN_CALLEES,
  prove,
  pursue,
  seekWitness,
} from '../search/index.ts';

type Budgeted = ReturnType<typeof budgeted>;

/** The work that the search for one call to measure gets. */
const GAS_SECONDS = 1;
const FIRST_TRY_SECONDS = 4;

function proveFromMatch(equivalence: LinkedEquivalence, entry: Entry, settings: Budgeted): Outcome {
  const [rounds, products] = [new Rounds(), new SharedProducts()];
  const claimWith = (means: Means): Claim => equivalenceClaim(equivalence, entry, means);
  const offers: Offers = {
    'products shared'(own) {
      const outcome = prove(claimWith({ rounds, products }), own);
      if (outcome.verdict !== 'unknown') return { outcome };
      if (own.budget.isSpent) return {};
      return products.isUsed ? { lacks: 'precision' } : { outcome };
    },
    'plain callees'(own) {
      const counterexample = counterexampleTo(claimWith({ isSample: true }), own, [PLAIN_CALLEES]);
      return counterexample
        ? { outcome: { verdict: 'refuted', counterexample, ...UNEXPLORED } }
        : {};
    },
    'as stated': (own) => ({ outcome: prove(claimWith({ rounds }), own) }),
    'loops unmatched': (own, soFar) =>
      rounds.hasMatched ? { outcome: prove(claimWith({}), own) } : soFar,
    'sampled calldata'(own, soFar) {
      const outcome = prove(claimWith({ isSample: true, skipsFailedCallers: true }), own);
      return outcome.counterexample ? { outcome } : soFar;
    },
  };
  return pursue(offers, settings).outcome;
}

/**
 * States that match may differ where a variable has no partner. An upgrade finds the very same
 * storage, so only a difference that starts from there counts.
 */
function proveEntry(equivalence: LinkedEquivalence, entry: Entry, settings: Budgeted): Outcome {
  const outcome = proveFromMatch(equivalence, entry, settings);
  if (!outcome.counterexample || !equivalence.isUpgrade) return outcome;
  const inPlace = proveFromMatch({ ...equivalence, sharesStorage: true }, entry, settings);
  if (!isProved(inPlace)) return inPlace;
  const reason =
    'they agree right after the upgrade, but a variable without a partner may part them later; relate it under `where`';
  return { verdict: 'unknown', reason, ...UNEXPLORED };
}

function gasOf(
  equivalence: LinkedEquivalence,
  entry: Entry,
  settings: Budgeted,
): ComparedFunction['gas'] {
  let gas: ComparedFunction['gas'];
  const claim = gasClaim(equivalence, entry, (measured) => void (gas = measured));
  const own = { ...settings, budget: settings.budget.atMost(GAS_SECONDS) };
  seekWitness(new ClaimProof(claim, own), own);
  return gas;
}

/** What was found of one function. */
interface Finding extends Pick<ComparedFunction, 'name' | 'gas' | 'isOnlyRevertData'> {
  readonly outcome: Outcome;
}

/** Another error message is the commonest difference, and must not hide a graver one. */
function gravest(
  found: Outcome,
  equivalence: LinkedEquivalence,
  entry: Entry,
  settings: Budgeted,
): Finding {
  const budget = settings.budget.atMost(FIRST_TRY_SECONDS);
  const rest = proveEntry({ ...equivalence, ignoresRevertData: true }, entry, {
    ...settings,
    budget,
  });
  return {
    name: entry.name,
    outcome: rest.counterexample ? rest : found,
    isOnlyRevertData: isProved(rest) || undefined,
  };
}

/** A hard function must not keep the differences in the others from being found, so it waits for them. */
export function compareAll(equivalence: LinkedEquivalence, settings: Budgeted): Finding[] {
  const { entries } = equivalence;
  const compare = (entry: Entry, own: Budgeted): Finding => {
    const outcome = proveEntry(equivalence, entry, own);
    if (outcome.counterexample) return gravest(outcome, equivalence, entry, settings);
    const gas = isProved(outcome) ? gasOf(equivalence, entry, settings) : undefined;
    return { name: entry.name, outcome, gas };
  };
  if (entries.length === 1) return [compare(entries[0], settings)];
  const hard: number[] = [];
  const findings = entries.map((entry, i) => {
    const budget = settings.budget.atMost(FIRST_TRY_SECONDS);
    const finding = compare(entry, { ...settings, budget });
    const { verdict, open } = finding.outcome;
    if (verdict === 'unknown' && open && budget.spent > FIRST_TRY_SECONDS / 2) hard.push(i);
    return finding;
  });
  for (const [turn, i] of hard.entries())
    findings[i] = compare(entries[i], budgeted(settings, 1 / (hard.length - turn)));
  return findings;
}

/** As far as the first function that is not proved, and without gas. */
export function compareWhileAlike(equivalence: LinkedEquivalence, settings: Budgeted): Finding[] {
  const findings: Finding[] = [];
  for (const entry of equivalence.entries) {
    const outcome = proveEntry(equivalence, entry, settings);
    findings.push({ name: entry.name, outcome });
    if (!isProved(outcome)) break;
  }
  return findings;
}
