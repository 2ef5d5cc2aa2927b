import {
  assume,
  Facts,
  restated,
  type RewriteSettings,
  Simplifier,
} from '../logic/rewrite/index.ts';
import {
  type Answer,
  type Budget,
  type Effort,
  lemmaTheoryOf,
  solve,
  solveWithLemmas,
  wideBinders,
} from '../logic/smt/index.ts';
import { type Bool, conjuncts, isNode, Model, type Node, not } from '../term/index.ts';

/** What all paths of one proof reason with. */
export interface Logic {
  readonly rewriting: Omit<RewriteSettings, 'proves'>;
  readonly budget: Budget;
}

/**
 * What a path knows: a set of conditions, the simplifier that uses them and, where one has been
 * found, a model of them. It is immutable, so the cases of a split share what came before.
 * Knowledge `with` x < 10 simplifies x mod 256 to x, and `allows` x == 3 but not x == 12.
 */
export class Knowledge {
  private readonly implied = new Map<Node, boolean>();
  private lastAssumed:
    | { readonly condition: Bool; readonly simplifier: Simplifier | undefined }
    | undefined;
  readonly simplifier: Simplifier;

  private constructor(
    readonly logic: Logic,
    readonly conditions: readonly Bool[],
    facts: Facts,
    /** The last model, which need not meet the conditions that came after it. */
    private readonly hint: Model,
    private readonly isHintValid: boolean,
  ) {
    this.simplifier = new Simplifier(
      { ...logic.rewriting, proves: (condition) => this.entails(condition) },
      facts,
    );
  }

  static empty(logic: Logic): Knowledge {
    const plain = new Simplifier({ rules: logic.rewriting.rules }, Facts.none);
    return new Knowledge(
      logic,
      [],
      Facts.none,
      new Model(
        new Map(),
        wideBinders((condition) => plain.simplify(condition), logic.budget),
      ),
      true,
    );
  }

  get model(): Model | undefined {
    return this.isHintValid ? this.hint : undefined;
  }

  /**
   * A case of a split is asked about and then taken, and its consequences are worked out once for
   * both.
   */
  private assuming(condition: Bool): Simplifier | undefined {
    if (this.lastAssumed?.condition !== condition)
      this.lastAssumed = { condition, simplifier: assume(this.simplifier, condition) };
    return this.lastAssumed.simplifier;
  }

  /**
   * With one more simplified condition, and maybe a model of them all. Nothing if rewriting shows
   * that they contradict.
   */
  with(condition: Bool, model?: Model): Knowledge | undefined {
    if (condition === true) return this;
    const facts = this.assuming(condition)?.facts;
    if (!facts) return undefined;
    const isValid = model !== undefined || (this.isHintValid && this.hint.satisfies(condition));
    return new Knowledge(
      this.logic,
      [...this.conditions, ...conjuncts(condition)],
      facts,
      model ?? this.hint,
      isValid,
    );
  }

  /** The same conditions, whose next model is sought from these values. */
  preferring(values: readonly (readonly [Node, bigint])[]): Knowledge {
    const { logic, conditions, simplifier } = this;
    const hint = this.hint.with(values);
    const isValid = conditions.every((condition) => hint.satisfies(condition));
    return new Knowledge(logic, conditions, simplifier.facts, hint, isValid);
  }

  /** Whether a simplified goal can hold as well. */
  allows(goal: Bool, effort: Effort): Answer {
    const {
      conditions,
      hint,
      logic: { budget, rewriting },
    } = this;
    const lemmas = lemmaTheoryOf(rewriting.rules);
    if (this.isHintValid && !lemmas?.hasAxioms && hint.satisfies(goal))
      return { kind: 'sat', model: hint };
    const simplifier = this.assuming(goal);
    if (!simplifier) return { kind: 'unsat' };
    const restate = (condition: Bool): Bool => restated(condition, this.simplifier);
    const problem = {
      conditions,
      goal,
      ranges: simplifier.range,
      simplify: (axiom: Bool) => simplifier.simplify(axiom),
      restate,
      hint,
      budget,
    };
    return lemmas
      ? solveWithLemmas(problem, effort, lemmas, simplifier.facts, (rule) =>
          rewriting.observer?.applied(rule, goal, false),
        )
      : solve(problem, effort);
  }

  /** Whether a simplified condition can be shown with little effort. */
  entails(condition: Bool): boolean {
    if (!isNode(condition)) return condition;
    if (!this.implied.has(condition)) {
      // A lemma's condition may come up again while it is being shown.
      this.implied.set(condition, false);
      this.implied.set(condition, this.allows(not(condition), 'quick').kind === 'unsat');
    }
    return this.implied.get(condition)!;
  }
}

/** Nothing if rewriting shows that the conditions contradict each other. */
export function assuming(
  knowledge: Knowledge | undefined,
  conditions: readonly Bool[],
): Knowledge | undefined {
  return conditions
    .flatMap(conjuncts)
    .reduce((known, condition) => known?.with(known.simplifier.simplify(condition)), knowledge);
}

/** Whether the conditions can all hold, the last of them being the one asked about. */
export function satisfy(conditions: readonly Bool[], effort: Effort, logic: Logic): Answer {
  const knowledge = assuming(Knowledge.empty(logic), conditions.slice(0, -1));
  return (
    knowledge?.allows(knowledge.simplifier.simplify(conditions.at(-1)!), effort) ?? {
      kind: 'unsat',
    }
  );
}
