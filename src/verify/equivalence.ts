// From the claims of an equivalence, one for each function, to its verdict.
import type { ComparedFunction, Comparison } from '../base/result.ts';
import { spelled } from '../base/span.ts';
import { identityOf } from '../contract/build-identity.ts';
import {
  budgeted,
  ClaimProof,
  conjunction,
  isProved,
  type Outcome,
  type ProofSettings,
  reported,
  UNEXPLORED,
} from '../kernel/proof/index.ts';
import { SharedProducts } from '../lower/equivalence/arithmetic.ts';
import {
  conditionsClaim,
  equivalenceClaim,
  gasClaim,
  upgradeClaim,
} from '../lower/equivalence/claim.ts';
import { type Entry, type LinkedEquivalence, SPACES } from '../lower/equivalence/linked.ts';
import { matchLayouts } from '../lower/equivalence/pairing.ts';
import { Rounds } from '../lower/equivalence/rounds.ts';
import { oddParts } from '../lower/equivalence/shapes.ts';
import { assumptionsOf } from '../lower/protocol/conditions.ts';
import { closureOf } from '../lower/protocol/plan.ts';
import {
  counterexampleTo,
  type Offer,
  PLAIN_CALLEES,
  prove,
  pursue,
  seekWitness,
} from '../search/index.ts';
import { partsIn } from '../spec/expression.ts';

type Budgeted = ReturnType<typeof budgeted>;

/** The work that the search for one call to measure gets. */
const GAS_SECONDS = 1;
const FIRST_TRY_SECONDS = 4;

function proveEntry(
  equivalence: LinkedEquivalence,
  entry: Entry,
  settings: ProofSettings,
): Outcome {
  const [rounds, products] = [new Rounds(), new SharedProducts()];
  const shared: Offer = (own) => {
    const outcome = prove(equivalenceClaim(equivalence, entry, { rounds, products }), own);
    if (outcome.verdict !== 'unknown') return { outcome };
    if (own.budget.isSpent) return {};
    return products.isUsed ? { lacks: 'precision' } : { outcome };
  };
  const exact: Offer = (own) => ({
    outcome: prove(equivalenceClaim(equivalence, entry, { rounds }), own),
  });
  const unrolled: Offer = (own, soFar) =>
    rounds.hasMatched ? { outcome: prove(equivalenceClaim(equivalence, entry, {}), own) } : soFar;
  const sampled: Offer = (own, soFar) => {
    const outcome = prove(
      equivalenceClaim(equivalence, entry, { isSample: true, skipsFailedCallers: true }),
      own,
    );
    return outcome.counterexample ? { outcome } : soFar;
  };
  const plain: Offer = (own) => {
    const counterexample = counterexampleTo(
      equivalenceClaim(equivalence, entry, { isSample: true }),
      own,
      [PLAIN_CALLEES],
    );
    return counterexample ? { outcome: { verdict: 'refuted', counterexample, ...UNEXPLORED } } : {};
  };
  const offers = {
    'products shared': shared,
    'plain callees': plain,
    'as stated': exact,
    'loops unmatched': unrolled,
    'sampled calldata': sampled,
  };
  return pursue(offers, settings).outcome;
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
interface Finding {
  readonly entry: Entry;
  readonly outcome: Outcome;
  readonly gas?: ComparedFunction['gas'];
}

/** A hard function must not keep the differences in the others from being found, so it waits for them. */
function compareAll(equivalence: LinkedEquivalence, settings: Budgeted): Finding[] {
  const { entries } = equivalence;
  const compare = (entry: Entry, own: Budgeted): Finding => {
    const outcome = proveEntry(equivalence, entry, own);
    return {
      entry,
      outcome,
      gas: isProved(outcome) ? gasOf(equivalence, entry, settings) : undefined,
    };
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
function compareWhileAlike(equivalence: LinkedEquivalence, settings: Budgeted): Finding[] {
  const findings: Finding[] = [];
  for (const entry of equivalence.entries) {
    const outcome = proveEntry(equivalence, entry, settings);
    findings.push({ entry, outcome });
    if (!isProved(outcome)) break;
  }
  return findings;
}

/** The parts of paired variables that have no counterpart. */
const oddPartsOf = (equivalence: LinkedEquivalence): { name: string; isInBoth: boolean }[] =>
  SPACES.flatMap((space) => matchLayouts(equivalence, space).pairs).flatMap((pair) =>
    oddParts([pair[0].type, pair[1].type]).map(({ way, side }) => ({
      name: `${equivalence.names[side ?? 0]}.${pair[side ?? 0].name}${way}`,
      isInBoth: side === undefined,
    })),
  );

function matchingOf(equivalence: LinkedEquivalence): Omit<Comparison, 'functions'> {
  const { names, relations, getters, contracts, isUpgrade, settings } = equivalence;
  const related = partsIn(relations).flatMap((part) => (part.kind === 'declared' ? part.path : []));
  const unmatched = SPACES.flatMap((space) =>
    matchLayouts(equivalence, space).unmatched.flatMap((fields, side) =>
      fields
        .filter(({ name }) => !related.includes(name))
        .map(({ name }) => `${names[side]}.${name}`),
    ),
  );
  const hasLayouts = contracts.every(({ storage }) => storage);
  const moved = isUpgrade ? [] : matchLayouts(equivalence, 'storage').moved;
  return {
    contracts: names,
    secondBuild: identityOf(contracts[1], settings[1].context.fork),
    storage: isUpgrade ? 'in place' : hasLayouts ? 'by name' : 'by slot',
    moved: moved.map(([{ name }]) => name),
    relations: [...relations.map(spelled), ...getters.map(({ statement }) => statement)],
    unmatched: [...unmatched, ...oddPartsOf(equivalence).map(({ name }) => name)],
  };
}

/**
 * `invariants` are the outcomes of those that it uses. With `verdictOnly` it measures no gas, and
 * stops at the first function that is not proved.
 */
export function proveEquivalence(
  equivalence: LinkedEquivalence,
  invariants: ReadonlyMap<string, Outcome>,
  outer: ProofSettings,
  verdictOnly = false,
): Outcome {
  const [unproved] = [...invariants].filter(([, outcome]) => !isProved(outcome));
  if (unproved)
    return {
      verdict: 'unknown',
      reason: `${unproved[0]}, which it uses, is not proved`,
      ...UNEXPLORED,
    };
  const unlike = oddPartsOf(equivalence).find(({ isInBoth }) => isInBoth);
  if (unlike)
    return {
      verdict: 'unknown',
      reason: `\`${unlike.name}\` has another shape in the other contract; relate their parts under \`where\``,
      ...UNEXPLORED,
    };
  const settings = budgeted(outer);
  const groundwork = [conditionsClaim, ...(equivalence.isUpgrade ? [upgradeClaim] : [])].map(
    (claim) => prove(claim(equivalence), settings),
  );
  const flaw = groundwork.find((outcome) => !isProved(outcome));
  if (flaw) return flaw;
  const findings = (verdictOnly ? compareWhileAlike : compareAll)(equivalence, settings);
  const outcomes = findings.map(({ outcome }) => outcome);
  const functions = findings.map(({ entry: { name }, outcome, gas }): ComparedFunction => {
    const { verdict, reason, counterexample } = reported(outcome);
    return { name, verdict, reason, counterexample, gas };
  });
  const stated = equivalence.settings.flatMap(({ plan }) => closureOf(plan).flatMap(assumptionsOf));
  const whole = {
    ...conjunction(outcomes, [...groundwork, ...invariants.values()], stated),
    comparison: { ...matchingOf(equivalence), functions },
  };
  const worst =
    outcomes.find(({ counterexample }) => counterexample) ??
    outcomes.find((outcome) => !isProved(outcome));
  if (!worst) return whole;
  const { verdict, counterexample, open } = worst;
  if (counterexample) return { ...whole, verdict, counterexample };
  const reason = `in \`${functions[outcomes.indexOf(worst)].name}\`, ${worst.reason}`;
  return { ...whole, verdict, reason, open: open?.with(0, { ...open[0], reason }) };
}
