// Proves or refutes one lemma. A refutation is a set of values at which both sides have been
// computed.
import { locate, textOf } from '../../base/span.ts';
import { formatValue } from '../../contract/values.ts';
import { type Assumption, ConcretePath, STANDING } from '../../kernel/evm/index.ts';
import { type Budget, type Effort, lemmaTheoryOf, slices } from '../../kernel/logic/smt/index.ts';
import { shrink } from '../../kernel/logic/smt/shrink.ts';
import {
  allOf,
  assuming,
  budgetOf,
  checkFormula,
  checkIdentity,
  type FormulaAnswer,
  Knowledge,
  listed,
  type Logic,
  logicOf,
  type OpenGoal,
  type Outcome,
  type ProofSettings,
  satisfy,
  type Theorem,
} from '../../kernel/proof/index.ts';
import {
  all,
  type Bool,
  conjuncts,
  eq,
  iff,
  implies,
  type Int,
  isBool,
  LimitError,
  type Model,
  not,
  print,
  subterms,
} from '../../kernel/term/index.ts';
import type { Equation } from '../../lower/lemma.ts';
import { partsIn } from '../../spec/expression.ts';
import type { Lemma, LemmaReading } from '../../spec/lemma.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import { smallValues } from '../../spec/reasoning.ts';
import { isDefined } from '../../spec/scope.ts';
import { tryValues } from './counterexamples.ts';
import { type Induction, inductionsFor } from './induction.ts';

export interface LemmaProblem {
  readonly lemma: Lemma;
  readonly equation: Equation;
  readonly definitions: LemmaReading['definitions'];
  /** With definitions only, and with the lemmas that this one may build on too. */
  readonly alone: ProofSettings;
  readonly withLemmas: ProofSettings;
  /** The most that the solver may spend on one question. */
  readonly effort: Effort;
}

/** `tests` only tries values, and `refutation` leaves out induction, which cannot refute. */
export type Depth = 'tests' | 'refutation' | 'proof';

type Finding = Pick<Outcome, 'verdict' | 'reason' | 'open' | 'counterexample'>;

class LemmaCheck {
  /** That the lemma has a meaning, and that it holds, as far as these have been shown. */
  readonly theorems: Theorem[] = [];
  private readonly budget: Budget;
  private readonly defined: Bool;

  constructor(
    private readonly problem: LemmaProblem,
    private readonly restsOn: readonly Assumption[],
  ) {
    this.budget = budgetOf(problem.alone);
    this.defined = isDefined(problem.equation.checks);
  }

  private logic(settings: ProofSettings): Logic {
    return logicOf({ ...settings, budget: this.budget });
  }

  private unknown(reason: string, more: Partial<OpenGoal> = {}): Finding {
    return {
      verdict: 'unknown',
      reason,
      open: [{ reason, location: locate(this.problem.lemma.span), ...more }],
    };
  }

  /**
   * A `claim` tests the lemmas, so it meets them first. A lemma is tried without them first, so
   * that it rests on none in vain.
   */
  private refute(conditions: readonly Bool[], effort: Effort): FormulaAnswer {
    const { alone, withLemmas, lemma } = this.problem;
    const { budget } = this;
    if (lemma.kind === 'claim') return checkFormula(conditions, effort, { ...withLemmas, budget });
    const first = checkFormula(conditions, 'quick', { ...alone, budget });
    if (
      first.kind === 'unsat' ||
      (first.kind === 'sat' && !lemmaTheoryOf(withLemmas.rules)?.hasAxioms)
    )
      return first;
    return checkFormula(conditions, effort, { ...withLemmas, budget });
  }

  private byInduction(
    { hypotheses, splits }: Induction,
    given: Bool,
    goal: Bool,
    effort: Effort,
  ): FormulaAnswer | undefined {
    const cases = [
      ...splits.map((split, i) => [...splits.slice(0, i).map(not), split]),
      splits.map(not),
    ];
    const theorems: Theorem[] = [];
    for (const conditions of cases) {
      const theorem = checkIdentity([given, ...conditions], hypotheses, goal, {
        ...this.problem.alone,
        budget: this.budget,
      });
      const answer = theorem
        ? { theorem }
        : this.refute([given, ...conditions, ...hypotheses, not(goal)], effort);
      if (!('theorem' in answer)) return undefined;
      theorems.push(answer.theorem);
    }
    return { kind: 'unsat', theorem: allOf(theorems) };
  }

  /** Whether `goal` can fail where `given` holds. */
  private decide(given: Bool, goal: Bool, depth: Depth): FormulaAnswer {
    const inductions =
      depth === 'proof'
        ? inductionsFor(implies(given, goal), this.problem.definitions.admitRecursive())
        : [];
    const inductively = (effort: Effort): FormulaAnswer | undefined =>
      inductions.reduce<FormulaAnswer | undefined>(
        (found, next) => found ?? this.byInduction(next, given, goal, effort),
        undefined,
      );
    let answer: FormulaAnswer = { kind: 'unknown', reason: '' };
    for (const effort of new Set<Effort>([
      inductions.length > 0 ? 'quick' : this.problem.effort,
      this.problem.effort,
    ])) {
      answer =
        (effort === 'full' ? inductively(effort) : undefined) ??
        this.refute([given, not(goal)], effort);
      if (answer.kind === 'unknown' && effort === 'quick') answer = inductively(effort) ?? answer;
      if (answer.kind !== 'unknown') break;
    }
    if (answer.kind === 'unsat') this.theorems.push(answer.theorem);
    return answer;
  }

  private refutation(found: Model): Finding {
    const {
      lemma,
      equation: { variables, condition, holds, left, right },
      definitions,
      withLemmas,
    } = this.problem;
    const conditions = [this.defined, condition, not(holds)];
    if (!found.satisfies(all(conditions)))
      return this.unknown('it fails on values that could not be computed');
    const model = shrink(found, conditions);
    const arbitrary = subterms(conditions).find(({ symbol }) =>
      definitions.arbitrary.has(symbol.name),
    );
    if (arbitrary) {
      // A function without rules may be anything, so the lemma is false only if it fails here for
      // whatever the earlier lemmas allow.
      const here = variables.map((node) =>
        isBool(node) ? iff(node, model.holds(node)) : eq(node as Int, model.int(node)),
      );
      const canHold =
        satisfy(
          [...here, implies(all([this.defined, condition]), holds)],
          'full',
          this.logic(withLemmas),
        ).kind !== 'unsat';
      if (canHold)
        return this.unknown(
          `no rule defines ${arbitrary.symbol.label}, and the lemma does not hold of every function`,
        );
    }
    const path = new ConcretePath(model);
    const [actual, expected] = [left, right].map((side) => formatValue(side, undefined, path));
    const [leftText, rightText] = [lemma.left, lemma.right].map(({ span }) =>
      textOf(span).replace(/\s+/g, ' '),
    );
    const state = variables.map((node) => ({
      name: node.symbol.name,
      value: String(model.evaluate(node)),
    }));
    const failure = {
      statement: `${leftText} => ${rightText}`,
      location: locate(lemma.span),
      expected,
      actual,
    };
    return { verdict: 'refuted', counterexample: { state, calls: [], callees: [], failure } };
  }

  private meaningless(): Finding | undefined {
    const { checks, variables } = this.problem.equation;
    for (const { holds, problem, span } of checks) {
      const answer = this.decide(true, holds, 'proof');
      if (answer.kind === 'unsat') continue;
      const values =
        answer.kind === 'sat' ? smallValues(answer.model, [not(holds)], variables) : [];
      const example = values.map((value, i) => `${variables[i].symbol.name} = ${value}`).join(', ');
      return this.unknown(`\`${textOf(span)}\` ${problem}${example && `, as at ${example}`}`, {
        location: locate(span),
      });
    }
    return undefined;
  }

  private openGoal(reason: string): Finding {
    const { condition, holds } = this.problem.equation;
    const knowledge = assuming(Knowledge.empty(this.logic(this.problem.withLemmas)), [condition]);
    const goal = knowledge?.simplifier.simplify(holds) ?? new PlainPath().simplify(holds);
    return this.unknown(reason, {
      goal: print(goal, { k: true }),
      given: slices.near(conjuncts(condition), goal).map((term) => print(term, { k: true })),
    });
  }

  run(depth: Depth): Finding {
    const { variables, condition, holds } = this.problem.equation;
    const given = all([this.defined, condition]);
    const tried = tryValues(variables, given, not(holds));
    const refuted = tried && this.refutation(tried);
    if (refuted?.verdict === 'refuted' || depth === 'tests')
      return refuted ?? this.unknown('it has only been tested');
    const undefinedSomewhere =
      depth === 'proof'
        ? this.meaningless()
        : this.unknown('it is trusted, and kact has not refuted it');
    const answer = undefinedSomewhere
      ? this.decide(given, holds, 'refutation')
      : this.decide(condition, holds, depth);
    if (answer.kind === 'sat') return this.refutation(answer.model);
    if (undefinedSomewhere) return undefinedSomewhere;
    if (answer.kind === 'unknown') {
      const isRecursive =
        inductionsFor(holds, this.problem.definitions.admitRecursive()).length > 0;
      return this.openGoal(
        isRecursive
          ? 'no induction that kact tried shows it; a more general lemma above it may'
          : answer.reason,
      );
    }
    const witness = tryValues(variables, condition, true)
      ? 'sat'
      : satisfy([condition], this.problem.effort, this.logic(this.problem.alone)).kind;
    if (witness === 'unsat') return { verdict: 'vacuous', reason: 'no values meet its condition' };
    return witness === 'sat'
      ? { verdict: allOf(this.theorems, this.restsOn) }
      : this.unknown('nothing breaks it, but no values were found that meet its condition');
  }

  finding(depth: Depth): Finding {
    try {
      return this.run(depth);
    } catch (error) {
      if (error instanceof LimitError) return this.unknown(error.message);
      if (error instanceof RangeError) return this.unknown('a term grew too large');
      throw error;
    }
  }
}

export function checkLemma(problem: LemmaProblem, depth: Depth): Outcome {
  const { condition, holds } = problem.equation;
  const { left, right, conditions } = problem.lemma;
  const written = partsIn([left, right, ...conditions]);
  // Hashes may be gone from a lemma that holds by its normal form.
  const hasHashes =
    (holds === true &&
      written.some((part) => part.kind === 'operator' && part.operator === 'keccak')) ||
    subterms([condition, holds]).some(({ op }) => op === 'keccak' || op === 'keccakOf');
  const restsOn = hasHashes ? [STANDING.keccak] : [];
  const check = new LemmaCheck(problem, restsOn);
  return {
    ...check.finding(depth),
    restsOn,
    lemmas: listed(check.theorems.flatMap(({ grounds }) => grounds.lemmas)),
    trustedLemmas: [],
    paths: 0,
  };
}
