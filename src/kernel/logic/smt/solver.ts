import {
  type Bool,
  isBinder,
  isNode,
  isUnknown,
  Model,
  type Node,
  occursIn,
  ownRange,
  subterms,
} from '../../term/index.ts';
import { divisionBounds } from './axioms.ts';
import { overBits } from './bit-sums.ts';
import { isBitwise } from './bit-vectors.ts';
import { searchAtBoundaries } from './boundaries.ts';
import { solveByCases } from './cases.ts';
import { contradictsCrossMultiplied } from './cross-multiplied.ts';
import { COUNTS, solveByEnumeration } from './enumeration.ts';
import { isNonlinear } from './integers.ts';
import { overLimbs } from './limbs.ts';
import { mined } from './mining.ts';
import {
  type Effort,
  isBeyondQuickEffort,
  ownMethods,
  plan,
  type SolverAttempt,
  type Z3Attempt,
} from './plan.ts';
import { type Answer, chosenFor, described, encode, type Problem } from './problem.ts';
import { solveByPieces } from './scans.ts';
import { visibleNodes } from './script.ts';
import { searchFromScattered, searchModel } from './search.ts';
import { slices } from './slice.ts';
import { z3 } from './z3.ts';

/** For a search that comes before any costlier attempt. */
export const SEARCH_MOVES = 24;

/** The attempts on one problem. It remembers enough to skip those that cannot tell anything new. */
class Attempts {
  private readonly tried = new Set<string>();
  /**
   * Parts of the problem that have a solution over the integers, so that no part of them can be
   * refuted.
   */
  private readonly solvable: { conditions: ReadonlySet<Bool>; isBounded: boolean }[] = [];
  open: Answer & { kind: 'unknown' } = { kind: 'unknown', reason: 'Z3 could not decide it' };

  /**
   * Set if the problem is linear, and has a solution in which hashes and functions take values that
   * they really do not.
   */
  isSolvableLinearly = false;

  constructor(private readonly problem: Problem) {}

  /** Notes the attempt as tried, and tells whether it may tell anything new. */
  private admit(how: Z3Attempt, chosen: readonly Bool[]): boolean {
    const key = JSON.stringify([
      { ...how, slice: how.slice === 'latest' },
      chosen.map((condition) => (isNode(condition) ? condition.id : condition)),
    ]);
    const isSolvable =
      !how.asBitVectors &&
      this.solvable.some(
        ({ conditions, isBounded }) =>
          (isBounded || how.unbounded) && chosen.every((condition) => conditions.has(condition)),
      );
    if (isSolvable || this.tried.has(key)) return false;
    this.tried.add(key);
    return true;
  }

  scatter(): Answer | undefined {
    const { conditions, goal, ranges, hint = new Model() } = this.problem;
    const operands = subterms(
      visibleNodes([...conditions, goal]).filter(isNonlinear),
      (node) => node.op !== 'apply' && !isBinder(node),
    );
    const model = searchFromScattered(hint, operands, [...conditions, goal], ranges, SEARCH_MOVES);
    return model && { kind: 'sat', model };
  }

  mine(): Answer | undefined {
    const { conditions, goal, ranges } = this.problem;
    const start = this.open.candidate && mined(this.open.candidate, [...conditions, goal], ranges);
    const model = start && searchModel(start, [...conditions, goal], ranges, SEARCH_MOVES);
    return model && { kind: 'sat', model };
  }

  byPieces(): Answer | undefined {
    const { conditions, goal, ranges } = this.problem;
    return isNode(goal) ? this.answerFrom(solveByPieces(conditions, goal, ranges)) : undefined;
  }

  enumerate(howMany: keyof typeof COUNTS): Answer | undefined {
    const { conditions, goal, ranges, budget } = this.problem;
    if (!isNode(goal)) return undefined;
    return this.answerFrom(
      solveByEnumeration(conditions, goal, ranges, COUNTS[howMany], budget.share(1 / 2)),
    );
  }

  /** From a condition that makes the goal hold, which is `false` if nothing does. */
  private answerFrom(sufficient: Bool | undefined): Answer | undefined {
    const { conditions, goal, ranges, hint = new Model() } = this.problem;
    if (sufficient === undefined) return undefined;
    if (sufficient === false) return { kind: 'unsat' };
    const model = searchModel(hint, [...conditions, goal, sufficient], ranges, SEARCH_MOVES);
    return model && { kind: 'sat', model };
  }

  byDigits(): Answer | undefined {
    const { conditions, goal, ranges, hint = new Model() } = this.problem;
    const lowered = overBits(conditions, goal, ranges) ?? overLimbs(conditions, goal);
    if (!lowered) return undefined;
    const answer = solve(
      {
        ...lowered,
        ranges: ownRange,
        simplify: (axiom) => axiom,
        hint,
        budget: this.problem.budget,
      },
      'quick',
    );
    if (answer.kind !== 'sat') return answer.kind === 'unsat' ? answer : undefined;
    const words = [...lowered.words].filter(([word]) => isUnknown(word));
    const candidate = answer.model.with(words.map(([word, sum]) => [word, answer.model.int(sum)]));
    const model = searchModel(candidate, [...conditions, goal], ranges, SEARCH_MOVES);
    return model && { kind: 'sat', model };
  }

  crossMultiplied(): Answer | undefined {
    const { conditions, goal, ranges, simplify, restate = (same) => same } = this.problem;
    const related = slices.connected(conditions, goal).map(restate);
    return contradictsCrossMultiplied(related, goal, ranges, simplify)
      ? { kind: 'unsat' }
      : undefined;
  }

  atBoundaries(): Answer | undefined {
    const { conditions, goal, ranges, hint = new Model() } = this.problem;
    const model = searchAtBoundaries(hint, conditions, goal, ranges);
    return model && { kind: 'sat', model };
  }

  byCases(): Answer | undefined {
    const { conditions, goal, ranges, hint = new Model() } = this.problem;
    const stated = described([...conditions, goal], this.problem, {});
    const bounds = visibleNodes(stated).flatMap((node) => divisionBounds(node, ranges));
    const answer = solveByCases([...bounds, ...stated], ranges, hint);
    if (answer.kind !== 'sat') return answer.kind === 'unsat' ? { kind: 'unsat' } : undefined;
    const model = searchModel(
      hint.with(answer.choices),
      [...conditions, goal],
      ranges,
      SEARCH_MOVES,
    );
    this.isSolvableLinearly = !model && !visibleNodes(stated).some(isNonlinear);
    return model && { kind: 'sat', model };
  }

  make(attempt: SolverAttempt): Answer | undefined {
    if (attempt === 'scatter') return this.scatter();
    return 'enumerates' in attempt ? this.enumerate(attempt.enumerates) : this.run(attempt);
  }

  private run(how: Z3Attempt): Answer | undefined {
    const { conditions, goal, ranges, hint = new Model(), budget } = this.problem;
    const chosen = chosenFor(this.problem, how);
    if (!this.admit(how, chosen)) return undefined;
    const { nodes, ...encoding } = encode(this.problem, how, chosen);
    const isLinear = !nodes.some(isNonlinear);
    if (how.reach && isLinear) return undefined;
    budget.check();
    const answer = z3.solve({ ...encoding, ...how }, budget.millisecondsToDeadline);
    if (answer.kind === 'unsat') return answer;
    if (answer.kind === 'unknown')
      this.open = {
        ...this.open,
        reason: this.solvable.length > 0 ? this.open.reason : answer.reason,
      };
    if (answer.kind === 'unknown' || how.reach) return undefined;
    const candidate = hint.with(
      encoding.unknowns.map((unknown, i) => [unknown, encoding.decode(answer.values[i], unknown)]),
    );
    const model = searchModel(candidate, [...conditions, goal], ranges, SEARCH_MOVES);
    if (model) return { kind: 'sat', model };
    const isWhole = chosen.length === conditions.length && !how.unbounded && how.slice !== 'latest';
    if (isWhole) this.open = { ...this.open, candidate };
    if (how.asBitVectors || how.slice === 'latest' || (how.opaqueProducts && !isLinear))
      return undefined;
    this.solvable.push({ conditions: new Set(chosen), isBounded: !how.unbounded });
    if (isWhole && !nodes.some(isBitwise)) {
      this.open = { ...this.open, reason: obstacleAmong(nodes) };
    }
    return undefined;
  }
}

/** Why Z3 has a solution that is none: it knows too little of one of the nodes. */
function obstacleAmong(nodes: readonly Node[]): string {
  if (nodes.some(isBinder)) return 'the quantified conditions were not enough to show it';
  const defined = nodes.find(({ symbol }) => symbol.label !== undefined);
  if (defined) return `it needs a fact about \`${defined.symbol.label}\`, which a lemma can state`;
  if (nodes.some(({ op }) => op === 'keccak'))
    return 'it depends on the value of a hash; fix the hashed data, or state a condition on the hash';
  return 'it depends on a power or a built-in function that Z3 sees as arbitrary; fix its arguments, or state a lemma';
}

/** A hash, or a function that is computed and that no definition opens to the solver. */
const isOneWay = ({ op, symbol }: Node): boolean =>
  op === 'keccak' ||
  op === 'keccakOf' ||
  (op === 'apply' && symbol.compute !== undefined && !symbol.definition && !symbol.laws);

/**
 * A path may require a hash to have a value that no search finds. Tells whether the goal has a model
 * once such conditions on hashes that it does not mention are dropped. Only full effort can then
 * tell more.
 */
function holdsButForHashes({ conditions, goal, ranges, hint = new Model() }: Problem): boolean {
  const isBeyondSearch = (condition: Bool): boolean => {
    if (hint.satisfies(condition)) return false;
    const outer = subterms([condition], (node) => !isOneWay(node));
    const hashes = outer.filter(isOneWay);
    return !outer.some(isUnknown) && !hashes.some((hash) => occursIn(hash, goal));
  };
  const others = conditions.filter((condition) => !isBeyondSearch(condition));
  return (
    others.length < conditions.length &&
    searchModel(hint, [...others, goal], ranges, SEARCH_MOVES) !== undefined
  );
}

export function solve(problem: Problem, effort: Effort): Answer {
  const { conditions, goal, ranges, hint = new Model() } = problem;
  if (goal === false) return { kind: 'unsat' };
  const model = searchModel(hint, [...conditions, goal], ranges, SEARCH_MOVES);
  if (model) return { kind: 'sat', model };
  if (effort === 'search' || (effort === 'quick' && goal !== true && holdsButForHashes(problem)))
    return { kind: 'unknown', reason: 'Z3 was not asked' };
  // Attempts keep the conditions that bear on the goal. With no goal, the condition that came last
  // is the likeliest to be impossible.
  const centred =
    goal === true && conditions.length > 0
      ? { ...problem, conditions: conditions.slice(0, -1), goal: conditions.at(-1)! }
      : problem;
  const attempts = new Attempts(centred);
  for (const method of ownMethods(centred.goal, ranges, effort)) {
    const answer = attempts[method]();
    if (answer) return answer;
    if (effort === 'quick' && attempts.isSolvableLinearly) return attempts.open;
  }
  if (effort === 'quick' && isBeyondQuickEffort(centred.goal, conditions)) return attempts.open;
  const stated =
    effort === 'quick'
      ? [...conditions, goal]
      : [
          ...conditions,
          goal,
          ...(problem.theories ?? []).flatMap((theory) =>
            theory(visibleNodes([...conditions, goal])),
          ),
        ];
  for (const how of plan(subterms(stated), effort)) {
    const answer = attempts.make(how);
    if (answer) return answer;
  }
  return (effort === 'full' && attempts.mine()) || attempts.open;
}
