// From what is found of each function of an equivalence to its verdict.
import type { ComparedFunction, Comparison } from '../base/result.ts';
import { spelled } from '../base/span.ts';
import { identityOf } from '../contract/build-identity.ts';
import type { StorageField } from '../contract/contract.ts';
import { hasUnknownSize } from '../contract/vyper-layout.ts';
import {
  budgeted,
  conjunction,
  isProved,
  type Outcome,
  type ProofSettings,
  reported,
  UNEXPLORED,
} from '../kernel/proof/index.ts';
import { conditionsClaim, steadinessClaim, upgradeClaim } from '../lower/equivalence/claim.ts';
import { type LinkedEquivalence, SPACES } from '../lower/equivalence/linked.ts';
import { matchLayouts } from '../lower/equivalence/pairing.ts';
import { oddParts } from '../lower/equivalence/shapes.ts';
import { assumptionsOf } from '../lower/protocol/conditions.ts';
import { closureOf } from '../lower/protocol/plan.ts';
import { prove } from '../search/index.ts';
import { partsIn } from '../spec/expression.ts';
import { compareAll, compareWhileAlike } from './compared-functions.ts';

const unknownSince = (reason: string): Outcome => ({ verdict: 'unknown', reason, ...UNEXPLORED });

/** A constructor assumes no line. */
const needsSteadiness = ({ relations, entries }: LinkedEquivalence): boolean =>
  relations.length > 0 && entries.some(({ name }) => name !== 'constructor');

/** The parts of paired variables that have no counterpart. */
const oddPartsOf = (equivalence: LinkedEquivalence): { name: string; isInBoth: boolean }[] =>
  SPACES.flatMap((space) => matchLayouts(equivalence, space).pairs).flatMap((pair) =>
    oddParts([pair[0].type, pair[1].type]).map(({ way, side }) => ({
      name: `${equivalence.names[side ?? 0]}.${pair[side ?? 0].name}${way}`,
      isInBoth: side === undefined,
    })),
  );

/** A variable of Vyper's that has to be told from its neighbours, and whose type is not known. */
const unsizedVariableOf = (equivalence: LinkedEquivalence): StorageField | undefined =>
  SPACES.flatMap((space) =>
    matchLayouts(equivalence, space).loose.flatMap((fields, side) =>
      equivalence.contracts[side].vyperVersion ? fields : [],
    ),
  ).find(({ type }) => hasUnknownSize(type));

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
  if (unproved) return unknownSince(`${unproved[0]}, which it uses, is not proved`);
  const unlike = oddPartsOf(equivalence).find(({ isInBoth }) => isInBoth);
  if (unlike)
    return unknownSince(
      `\`${unlike.name}\` has another shape in the other contract; relate their parts under \`where\``,
    );
  const unsized = unsizedVariableOf(equivalence);
  if (unsized)
    return unknownSince(
      `kact cannot tell which slots \`${unsized.name}\` takes, so both must have it in the same place`,
    );
  const settings = budgeted(outer);
  const groundwork = [conditionsClaim, ...(equivalence.isUpgrade ? [upgradeClaim] : [])].map(
    (claim) => prove(claim(equivalence), settings),
  );
  const flaw = groundwork.find((outcome) => !isProved(outcome));
  if (flaw) return flaw;
  const steadiness = needsSteadiness(equivalence)
    ? [prove(steadinessClaim(equivalence), settings)]
    : [];
  if (!steadiness.every(isProved))
    return unknownSince(
      'could not show that the lines under `where` stay true between calls, as time passes and balances or other accounts change',
    );
  const findings = (verdictOnly ? compareWhileAlike : compareAll)(equivalence, settings);
  const outcomes = findings.map(({ outcome }) => outcome);
  const functions = findings.map(({ name, outcome, ...more }): ComparedFunction => {
    const { verdict, reason, counterexample } = reported(outcome);
    return { name, verdict, reason, counterexample, ...more };
  });
  const stated = equivalence.settings.flatMap(({ plan }) => closureOf(plan).flatMap(assumptionsOf));
  const whole = {
    ...conjunction(outcomes, [...groundwork, ...steadiness, ...invariants.values()], stated),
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
