// Proves or refutes one lemma. A refutation is a set of values at which both sides have been computed.
import { locate, textOf } from '../../base/span.ts';
import { formatValue } from '../../contract/values.ts';
import { ConcretePath, STANDING } from '../../kernel/evm/index.ts';
import type { Rule } from '../../kernel/logic/rewrite/index.ts';
import { type Answer, type Effort, lemmaTheoryOf, slices } from '../../kernel/logic/smt/index.ts';
import {
  Knowledge,
  listed,
  type Logic,
  logicOf,
  type OpenGoal,
  type Outcome,
  type ProofSettings,
} from '../../kernel/proof/index.ts';
import { shrink } from '../../kernel/proof/shrink.ts';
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
import { isDefined } from '../act/behaviour/pre-state.ts';
import { PlainPath } from '../act/plain-path.ts';
import { tryValues } from './counterexamples.ts';
import type { Definitions } from './definitions.ts';
import type { Equation } from './equation.ts';
import { bySubstitution, type Induction, inductionsFor } from './induction.ts';
import { assuming, satisfy, smallValues } from './reasoning.ts';
import type { RuleSyntax } from './syntax.ts';

export interface LemmaProblem {
  readonly syntax: RuleSyntax;
  readonly equation: Equation;
  readonly definitions: Definitions;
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
  used = new Set<Rule>();
  private readonly deadline: number;
  private readonly defined: Bool;

  constructor(private readonly problem: LemmaProblem) {
    this.deadline = logicOf(problem.alone).deadline;
    this.defined = isDefined(problem.equation.checks);
  }

  private logic(settings: ProofSettings, used = new Set<Rule>()): Logic {
    return { ...logicOf(settings, used), deadline: this.deadline };
  }

  private unknown(reason: string, more: Partial<OpenGoal> = {}): Finding {
    return { verdict: 'unknown', reason, open: [{ reason, location: locate(this.problem.syntax.span), ...more }] };
  }

  /** Keeps the lemmas that an attempt used only if it succeeds. */
  private attempt(settings: ProofSettings, run: (logic: Logic) => Answer): Answer {
    const used = new Set(this.used);
    const answer = run(this.logic(settings, used));
    if (answer.kind === 'unsat') this.used = used;
    return answer;
  }

  /** A `claim` tests the lemmas, so it meets them first. A lemma is tried without them first, so that it rests on none in vain. */
  private refute(conditions: readonly Bool[], effort: Effort): Answer {
    const { alone, withLemmas, syntax } = this.problem;
    if (syntax.kind === 'claim') return this.attempt(withLemmas, (logic) => satisfy(conditions, effort, logic));
    const first = this.attempt(alone, (logic) => satisfy(conditions, 'quick', logic));
    if (first.kind === 'unsat' || (first.kind === 'sat' && !lemmaTheoryOf(withLemmas.rules)?.hasAxioms)) return first;
    return this.attempt(withLemmas, (logic) => satisfy(conditions, effort, logic));
  }

  private byInduction({ hypotheses, splits }: Induction, given: Bool, goal: Bool, effort: Effort): boolean {
    const cases = [...splits.map((split, i) => [...splits.slice(0, i).map(not), split]), splits.map(not)];
    const before = this.used;
    const isClosed = cases.every((conditions) => {
      const knowledge = assuming(Knowledge.empty(this.logic({})), [given, ...conditions]);
      if (!knowledge) return true;
      const simplify = (term: Bool): Bool => knowledge.simplifier.simplify(term);
      if (simplify(bySubstitution(simplify(goal), hypotheses.map(simplify).flatMap(conjuncts))) === true) return true;
      return this.refute([given, ...conditions, ...hypotheses, not(goal)], effort).kind === 'unsat';
    });
    if (!isClosed) this.used = before;
    return isClosed;
  }

  /** Whether `goal` can fail where `given` holds. */
  private decide(given: Bool, goal: Bool, depth: Depth): Answer {
    const inductions = depth === 'proof' ? inductionsFor(implies(given, goal), this.problem.definitions.recursive) : [];
    let answer: Answer = { kind: 'unknown', reason: '' };
    for (const effort of new Set<Effort>([inductions.length > 0 ? 'quick' : this.problem.effort, this.problem.effort])) {
      if (effort === 'full' && inductions.some((induction) => this.byInduction(induction, given, goal, effort)))
        return { kind: 'unsat' };
      answer = this.refute([given, not(goal)], effort);
      if (answer.kind !== 'unknown') return answer;
      if (effort === 'quick' && inductions.some((induction) => this.byInduction(induction, given, goal, effort)))
        return { kind: 'unsat' };
    }
    return answer;
  }

  private refutation(found: Model): Finding {
    const {
      syntax,
      equation: { variables, condition, holds, left, right },
      definitions,
      withLemmas,
    } = this.problem;
    const conditions = [this.defined, condition, not(holds)];
    if (!found.satisfies(all(conditions))) return this.unknown('it fails on values that could not be computed');
    const model = shrink(found, conditions);
    const arbitrary = subterms(conditions).find(({ symbol }) => definitions.arbitrary.has(symbol.name));
    if (arbitrary) {
      // A function without rules may be anything, so the lemma is false only if it fails here for whatever the earlier lemmas allow.
      const here = variables.map((node) => (isBool(node) ? iff(node, model.holds(node)) : eq(node as Int, model.int(node))));
      const canHold =
        satisfy([...here, implies(all([this.defined, condition]), holds)], 'full', this.logic(withLemmas)).kind !== 'unsat';
      if (canHold)
        return this.unknown(`no rule defines ${arbitrary.symbol.label}, and the lemma does not hold of every function`);
    }
    const path = new ConcretePath(model);
    const [actual, expected] = [left, right].map((side) => formatValue(side, undefined, path));
    const [leftText, rightText] = [syntax.left, syntax.right].map(({ span }) => textOf(span).replace(/\s+/g, ' '));
    const state = variables.map((node) => ({ name: node.symbol.name, value: String(model.evaluate(node)) }));
    const failure = { statement: `${leftText} => ${rightText}`, location: locate(syntax.span), expected, actual };
    return { verdict: 'refuted', counterexample: { state, calls: [], callees: [], failure } };
  }

  private meaningless(): Finding | undefined {
    const { checks, variables } = this.problem.equation;
    for (const { holds, problem, span } of checks) {
      const answer = this.decide(true, holds, 'proof');
      if (answer.kind === 'unsat') continue;
      const values = answer.kind === 'sat' ? smallValues(answer.model, [not(holds)], variables) : [];
      const example = values.map((value, i) => `${variables[i].symbol.name} = ${value}`).join(', ');
      return this.unknown(`\`${textOf(span)}\` ${problem}${example && `, as at ${example}`}`, { location: locate(span) });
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
    if (refuted?.verdict === 'refuted' || depth === 'tests') return refuted ?? this.unknown('it has only been tested');
    const undefinedSomewhere =
      depth === 'proof' ? this.meaningless() : this.unknown('it is trusted, and kact has not refuted it');
    const answer = undefinedSomewhere ? this.decide(given, holds, 'refutation') : this.decide(condition, holds, depth);
    if (answer.kind === 'sat') return this.refutation(answer.model);
    if (undefinedSomewhere) return undefinedSomewhere;
    if (answer.kind === 'unknown') {
      const isRecursive = inductionsFor(holds, this.problem.definitions.recursive).length > 0;
      return this.openGoal(
        isRecursive ? 'no induction that kact tried shows it; a more general lemma above it may' : answer.reason,
      );
    }
    const witness = tryValues(variables, condition, true)
      ? 'sat'
      : satisfy([condition], this.problem.effort, this.logic(this.problem.alone)).kind;
    if (witness === 'unsat') return { verdict: 'vacuous', reason: 'no values meet its condition' };
    return witness === 'sat'
      ? { verdict: 'proved' }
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
  const check = new LemmaCheck(problem);
  const finding = check.finding(depth);
  const { condition, holds } = problem.equation;
  // Hashes may be gone from a lemma that holds by its normal form.
  const hasHashes =
    (holds === true && /keccak|#hashedLocation/.test(textOf(problem.syntax.span))) ||
    subterms([condition, holds]).some(({ op }) => op === 'keccak' || op === 'keccakOf');
  return {
    ...finding,
    restsOn: hasHashes ? [STANDING.keccak] : [],
    lemmas: listed([...check.used].map(({ name }) => name)),
    trustedLemmas: [],
    paths: 0,
  };
}
