// The only file that makes a theorem, and the only one that says `proved`.
import {
  type Counterexample,
  type Details,
  listed,
  type Result,
  type Verdict,
} from '../../base/result.ts';
import { type Assumption, distinctAssumptions } from '../evm/index.ts';
import type { Rule } from '../logic/rewrite/index.ts';
import type { Answer, Budget, Effort } from '../logic/smt/index.ts';
import { type Bool, conjuncts } from '../term/index.ts';
import type { Claim } from './claim.ts';
import { explore } from './explore.ts';
import type { Findings } from './findings.ts';
import { assuming, Knowledge, satisfy } from './knowledge.ts';
import { type RecordedCounterexample, RECORDING } from './recording.ts';
import { logicOf, type ProofSettings } from './settings.ts';
import type { Tactics } from './stage-rules.ts';
import { bySubstitution } from './substitution.ts';
import { isClosed, type TermTree } from './tree.ts';

const KERNEL = Symbol('kernel');

type Grounds = Pick<Details, 'restsOn' | 'lemmas' | 'trustedLemmas'>;

const groundsOf = (parts: readonly Partial<Grounds>[]): Grounds => ({
  restsOn: distinctAssumptions(parts.flatMap(({ restsOn = [] }) => restsOn)),
  lemmas: listed(parts.flatMap(({ lemmas = [] }) => lemmas)),
  trustedLemmas: listed(parts.flatMap(({ trustedLemmas = [] }) => trustedLemmas)),
});

const namesOf = (used: ReadonlySet<Rule>): Partial<Grounds> => ({
  lemmas: [...used].map(({ name }) => name),
  trustedLemmas: [...used].filter(({ lemma }) => lemma?.isTrusted).map(({ name }) => name),
});

/**
 * The evidence that something has been proved, with all that the proof rests on. It comes from a
 * `ClaimProof` that has closed every path of a claim, from a formula with no solution, or from
 * other theorems. An invariant's theorem, say, is the conjunction of one for the constructor, one
 * for each function, and those of the invariants that it uses.
 */
export class Theorem {
  readonly #grounds: Grounds;

  constructor(key: typeof KERNEL, parts: readonly Partial<Grounds>[]) {
    if (key !== KERNEL) throw new Error('only the kernel makes a theorem');
    this.#grounds = groundsOf(parts);
  }

  get grounds(): Grounds {
    return this.#grounds;
  }

  static isOne(value: unknown): value is Theorem {
    return typeof value === 'object' && value !== null && #grounds in value;
  }
}

/**
 * What an attempt comes to. Its verdict cannot be the word `proved`: a theorem stands in that
 * place.
 */
export interface Outcome extends Details {
  readonly verdict: Theorem | Exclude<Verdict, 'proved'>;
  /** For each of its claims, the tree of the exploration that the verdict was read from. */
  readonly trees?: readonly TermTree[];
}

/** The trees of its claims, and then those of the replays that it shows. */
export function treesOf({ trees = [], step, counterexample }: Outcome): TermTree[] {
  const shown: (RecordedCounterexample | undefined)[] = [step, counterexample];
  return [...trees, ...shown.flatMap((run) => run?.[RECORDING]?.tree ?? [])];
}

export const isProved = ({ verdict }: Pick<Outcome, 'verdict'>): boolean => Theorem.isOne(verdict);

/**
 * The outcome as plain data. It lists all that its theorem rests on, whatever has been done to it
 * on the way.
 */
export function reported({
  verdict,
  trees: _trees,
  ...details
}: Outcome): Details & { readonly verdict: Verdict } {
  if (!Theorem.isOne(verdict)) return { verdict, ...details };
  const { restsOn, lemmas } = verdict.grounds;
  const unlisted = restsOn.filter(({ statement }) =>
    details.restsOn.every((other) => other.statement !== statement),
  );
  return {
    verdict: 'proved',
    ...details,
    restsOn: [...details.restsOn, ...unlisted],
    lemmas: listed([...details.lemmas, ...lemmas]),
  };
}

/**
 * The way back, for a result that another process or an earlier run has reported. Only the runner
 * of tasks may use it.
 */
export function recalled({ verdict, ...details }: Result): Outcome {
  return { verdict: verdict === 'proved' ? new Theorem(KERNEL, [details]) : verdict, ...details };
}

export function allOf(theorems: readonly Theorem[], stated: readonly Assumption[] = []): Theorem {
  const areTheorems = theorems.length > 0 && theorems.every((theorem) => Theorem.isOne(theorem));
  if (!areTheorems) throw new Error('a conjunction needs a theorem for each part');
  return new Theorem(KERNEL, [...theorems.map(({ grounds }) => grounds), { restsOn: stated }]);
}

/**
 * The parts together, given the premises and what is stated. It has the verdict of the first that
 * is not proved, if any.
 */
export function conjunction(
  parts: readonly Outcome[],
  premises: readonly Outcome[] = [],
  stated: readonly Assumption[] = [],
): Outcome {
  const outcomes = [...parts, ...premises];
  const verdicts = outcomes.map(({ verdict }) => verdict);
  return {
    verdict:
      verdicts.find((verdict) => !Theorem.isOne(verdict)) ?? allOf(verdicts as Theorem[], stated),
    ...groundsOf([...outcomes, { restsOn: stated }]),
    paths: parts.reduce((count, { paths }) => count + paths, 0),
    trees: parts.flatMap(({ trees = [] }) => trees),
  };
}

export type FormulaAnswer =
  | Exclude<Answer, { kind: 'unsat' }>
  | { readonly kind: 'unsat'; readonly theorem: Theorem };

/** Whether the conditions can all hold, with a theorem if they cannot. */
export function checkFormula(
  conditions: readonly Bool[],
  effort: Effort,
  settings: ProofSettings,
): FormulaAnswer {
  const used = new Set<Rule>();
  const answer = satisfy(conditions, effort, logicOf(settings, used));
  return answer.kind === 'unsat'
    ? { kind: 'unsat', theorem: new Theorem(KERNEL, [namesOf(used)]) }
    : answer;
}

/**
 * A theorem if the goal holds by its normal form, once the equations among the hypotheses are put
 * in.
 */
export function checkIdentity(
  given: readonly Bool[],
  hypotheses: readonly Bool[],
  goal: Bool,
  { tables, budget }: ProofSettings,
): Theorem | undefined {
  const knowledge = assuming(Knowledge.empty(logicOf({ tables, budget })), given);
  const simplify = (term: Bool): Bool => knowledge!.simplifier.simplify(term);
  const holds =
    !knowledge ||
    simplify(bySubstitution(simplify(goal), hypotheses.map(simplify).flatMap(conjuncts))) === true;
  return holds ? new Theorem(KERNEL, []) : undefined;
}

type Obstacle = Pick<Outcome, 'verdict' | 'reason' | 'open' | 'counterexample'>;

const NARROWED: Obstacle = { verdict: 'unknown', reason: 'only some of its runs were searched' };

/** Why their tree is not closed. */
function gapIn({ open, bounds, isNarrowed }: Findings): Obstacle {
  if (open.length > 0) return { verdict: 'unknown', reason: open[0].reason, open };
  if (bounds.length > 0) return { verdict: 'bounded', reason: bounds[0].reason, open: bounds };
  if (isNarrowed) return NARROWED;
  const reason = 'a path was not followed to its end';
  return { verdict: 'unknown', reason, open: [{ reason }] };
}

/**
 * The explorations of one claim. The search says how to explore it, as often as it likes, and which
 * findings to conclude from. They give a theorem if their tree is closed, no run was left
 * out, no exploration has refuted the claim, and one has replayed a run that meets its conditions.
 */
export class ClaimProof {
  /** Whether the tree of each exploration was closed when the explorer left it. */
  readonly #isClosed = new WeakMap<Findings, boolean>();
  readonly #used = new Set<Rule>();
  #counterexample: Counterexample | undefined;
  #hasWitness = false;

  constructor(
    private readonly claim: Claim,
    private readonly settings: ProofSettings,
  ) {}

  explore(tactics: Tactics, budget: Budget): Findings {
    const { claim, settings } = this;
    // A search for a witness is no part of the proof, so it is not observed, and the lemmas that it
    // uses are not listed.
    const findings = tactics.seeksWitness
      ? explore(claim.forWitness?.() ?? claim, {
          ...tactics,
          logic: logicOf({ ...settings, budget }),
        })
      : explore(claim, {
          ...tactics,
          logic: logicOf({ ...settings, budget }, this.#used),
          observer: settings.observer,
        });
    this.#isClosed.set(findings, isClosed(findings.tree));
    this.#counterexample ??= findings.counterexample;
    this.#hasWitness ||= findings.witness === 'found';
    return findings;
  }

  outcomeOf(findings: Findings): Outcome {
    if (!this.#isClosed.has(findings)) throw new Error('these findings are not of this claim');
    const { assumptions, applied, paths, tree } = findings;
    const grounds = groundsOf([{ restsOn: assumptions }, namesOf(this.#used)]);
    const verdict = this.#obstacleIn(findings) ?? { verdict: new Theorem(KERNEL, [grounds]) };
    return { ...verdict, ...grounds, ...(applied.length > 0 && { applied }), paths, trees: [tree] };
  }

  /**
   * The claim from parts that cover it. They need no witness of their own, so this gives nothing
   * until the whole has one.
   */
  fromParts(parts: readonly Outcome[]): Outcome | undefined {
    return this.#hasWitness && !this.#counterexample ? conjunction(parts) : undefined;
  }

  /** That some run meets the claim's conditions, once one has been replayed. */
  fromWitness(): Outcome | undefined {
    return this.#hasWitness
      ? { verdict: new Theorem(KERNEL, []), ...groundsOf([]), paths: 1 }
      : undefined;
  }

  #obstacleIn(findings: Findings): Obstacle | undefined {
    const { witness, isNarrowed } = findings;
    const { vacuity } = this.claim;
    if (this.#counterexample) return { verdict: 'refuted', counterexample: this.#counterexample };
    if (!this.#isClosed.get(findings)) return gapIn(findings);
    if (isNarrowed) return NARROWED;
    if (vacuity === undefined) return undefined;
    if (witness === 'none') return { verdict: 'vacuous', reason: vacuity };
    if (this.#hasWitness) return undefined;
    return {
      verdict: 'unknown',
      reason: 'nothing breaks it, but no real run was found that meets its conditions',
    };
  }
}
