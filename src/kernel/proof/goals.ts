// What becomes of the obligations of one exploration: each is shown, refuted by a replay, or left
// open.
import type { Counterexample, OpenGoal } from '../../base/result.ts';
import { locate, type Location } from '../../base/span.ts';
import { InfeasiblePath, PROVED } from '../evm/index.ts';
import { type Answer, slices } from '../logic/smt/index.ts';
import { and, type Bool, conjuncts, type Model, not, print, type Term } from '../term/index.ts';
import type { Claim, Obligation } from './claim.ts';
import type { Heuristics } from './heuristics.ts';
import { adviceOnArithmetic, type Obstacle, obstacleTo, usesDefinedFunction } from './obstacle.ts';
import { replay, replayWitness } from './replay.ts';
import type { SideGoals } from './side-goals.ts';
import { lemmaSkeleton } from './skeleton.ts';
import { dependsOnGas } from './starvation.ts';
import type { PathState, SymbolicPath } from './symbolic-path.ts';
import type { PendingGoal, ProofObserver, TreeBuilder } from './tree.ts';

/** What goals tell the exploration that they are part of, and ask of it. */
export interface GoalOwner {
  readonly path: SymbolicPath;
  readonly builder: TreeBuilder;
  readonly names: ReadonlyMap<Term, string>;
  readonly sideGoals: SideGoals;
  readonly heuristics: Heuristics;
  /** Where the current path is. */
  source(): Location | undefined;
  leaveOpen(goal: OpenGoal): void;
  refute(counterexample: Counterexample): never;
  /** Runs work on the current path, and deals with whatever ends it early. */
  guarded(work: () => void): void;
}

/** A goal on a path. */
interface Pending {
  readonly obligation: Obligation;
  readonly goal: PendingGoal;
  readonly state: PathState;
  readonly source: Location | undefined;
}

/**
 * Hard goals wait, up to this many, since an easy counterexample on a later path would make them
 * moot.
 */
const MAX_POSTPONED = 24;
const MAX_REMEMBERED_PARTS = 4;

/** The conditions that bear on a goal. All do on one that is plainly false. */
const givenFor = (goal: Bool, conditions: readonly Bool[]): readonly Bool[] =>
  goal === false ? conditions : slices.near(conditions, goal);

export class Goals {
  private readonly postponed: Pending[] = [];
  private inHand: Pending | undefined;

  constructor(
    private readonly claim: Claim,
    private readonly owner: GoalOwner,
    private readonly observer: ProofObserver | undefined,
  ) {}

  get arePilingUp(): boolean {
    return this.postponed.length >= MAX_POSTPONED;
  }

  require(obligation: Obligation): void {
    const { path, builder } = this.owner;
    const parts = conjuncts(path.simplify(obligation.holds));
    // Specs are full of lines that plainly have a meaning, which would swamp the tree.
    if (obligation.isDefinedness && parts.every((part) => part === true)) return;
    const goals: PendingGoal[] = [];
    builder.require(obligation, goals);
    for (const part of parts) {
      const goal: PendingGoal = { holds: part, node: builder.current, closedBy: undefined };
      goals.push(goal);
      const answer = this.tryQuickly(goal);
      if (!answer) continue;
      const pending = { obligation, goal, state: path.state, source: this.owner.source() };
      if (goal.closedBy === 'cases') this.require({ ...obligation, holds: goal.holds });
      else if (answer.kind === 'unknown') this.postponed.push(pending);
      else this.settle(pending, answer);
      // The many instances of a quantifier would slow all that follows, and once shown they add
      // nothing.
      if (answer.kind !== 'unsat' || parts.length <= MAX_REMEMBERED_PARTS)
        path.assume(goal.holds, PROVED.goal);
    }
  }

  /** Whether the goal can fail, unless rewriting shows it. This may split the path. */
  private tryQuickly(goal: PendingGoal): Answer | undefined {
    const { path, builder } = this.owner;
    try {
      const holds = path.prepared(goal.holds);
      goal.node = builder.current;
      if (holds === true) {
        goal.closedBy = 'rewriting';
        return undefined;
      }
      goal.holds = holds;
      const answer = path.knowledge.allows(not(holds), 'quick');
      const hasSplit = answer.kind === 'unknown' && path.splitUnderBits(holds);
      if (hasSplit) goal.closedBy = 'cases';
      return answer;
    } catch (error) {
      if (error instanceof InfeasiblePath) goal.closedBy = 'contradiction';
      throw error;
    }
  }

  private settle(pending: Pending, answer: Answer): void {
    const { obligation, goal } = pending;
    const { statement, isDefinedness } = obligation;
    if (answer.kind === 'unsat') {
      goal.closedBy = 'solver';
      return;
    }
    const { path, sideGoals } = this.owner;
    const failure = path.simplify(and(not(goal.holds), sideGoals.missedGoalsHold));
    if (sideGoals.missedGoalsHold !== true) answer = path.knowledge.allows(failure, 'full');
    const model =
      answer.kind === 'sat'
        ? answer.model
        : answer.kind === 'unknown'
          ? answer.candidate
          : undefined;
    if (model && !isDefinedness)
      this.tryToRefute(model, [...path.knowledge.conditions, failure], answer.kind === 'sat');
    const { conditions } = path.knowledge;
    const given = givenFor(goal.holds, conditions);
    const obstacle = this.obstacleTo(pending, given, answer, failure);
    const isFalseAsLemma = answer.kind === 'sat' && !usesDefinedFunction([goal.holds, ...given]);
    this.owner.leaveOpen({
      ...this.shown(pending, given),
      reason: isDefinedness ? statement : `could not show that ${statement}: ${obstacle.why}`,
      advice: obstacle.advice,
      lemma: isFalseAsLemma ? undefined : lemmaSkeleton(goal.holds, path.knowledge, this.textOf),
    });
  }

  private obstacleTo(
    { obligation, goal }: Pending,
    given: readonly Bool[],
    answer: Answer,
    failure: Bool,
  ): Obstacle {
    if (answer.kind === 'unsat') return { why: 'it rests on a side goal' };
    if (answer.kind === 'unknown')
      return { why: answer.reason, advice: adviceOnArithmetic([goal.holds, ...given]) };
    const { path, heuristics } = this.owner;
    const small = heuristics.shrink(answer.model, [...path.knowledge.conditions, failure]);
    return obstacleTo(obligation, goal.holds, given, small, path.callees.length > 0, this.textOf);
  }

  private shown(
    { obligation: { span }, goal, source }: Pending,
    given: readonly Bool[],
  ): Omit<OpenGoal, 'reason'> {
    const { textOf } = this;
    return {
      location: span && locate(span),
      source,
      goal: textOf(goal.holds),
      given: given.map(textOf),
    };
  }

  settlePostponed(): void {
    for (const pending of this.postponed.splice(0)) {
      this.owner.path.state = pending.state;
      this.owner.builder.current = pending.goal.node;
      this.inHand = pending;
      this.owner.guarded(() =>
        this.settle(pending, pending.state.knowledge.allows(not(pending.goal.holds), 'full')),
      );
      this.inHand = undefined;
    }
  }

  /** The hard goal that was being worked on when the search was stopped for this reason, if any. */
  interrupted(reason: string): OpenGoal | undefined {
    const pending = this.inHand;
    if (!pending) return undefined;
    const { obligation, goal, state } = pending;
    const given = givenFor(goal.holds, state.knowledge.conditions);
    return {
      ...this.shown(pending, given),
      reason: `${reason} while showing that ${obligation.statement}`,
      advice:
        adviceOnArithmetic([goal.holds, ...given]) ??
        'Split the spec into cases with `if` lines, or raise --timeout.',
    };
  }

  private tryToRefute(model: Model, conditions: readonly Bool[], meetsThem: boolean): void {
    const { callees, knowledge } = this.owner.path;
    const { shrink, rationsFor } = this.owner.heuristics;
    const options = {
      observer: this.observer,
      budget: knowledge.logic.budget,
      ...(dependsOnGas(conditions) && { rationsFor }),
    };
    const replayOn = (values: Model): Counterexample | undefined =>
      replay(this.claim, values, callees, options);
    const counterexample =
      (meetsThem ? replayOn(shrink(model, conditions)) : undefined) ?? replayOn(model);
    if (counterexample) this.owner.refute(counterexample);
  }

  /**
   * Whether a model of the path is a real run that reaches the claim's witness. One that breaks the
   * claim refutes it.
   */
  isWitness(model: Model): boolean {
    const { callees, knowledge } = this.owner.path;
    const { budget } = knowledge.logic;
    const { shrink } = this.owner.heuristics;
    // Small values make short loops, but finding them takes longer than most runs do.
    const asFound = replayWitness(this.claim, model, callees, { budget, isBrief: true });
    if (asFound === 'reached') return true;
    const shrunk = replayWitness(this.claim, shrink(model, knowledge.conditions), callees, {
      budget,
      isBrief: false,
    });
    if (asFound === 'broken' || shrunk === 'broken')
      this.tryToRefute(model, knowledge.conditions, true);
    return shrunk === 'reached';
  }

  private readonly textOf = (term: Term): string =>
    print(term, {
      nameOf: (node, inner) => this.owner.names.get(node) ?? this.claim.nameOf?.(node, inner),
    });
}
