import { Map as SharedMap } from 'immutable';
import type { OpenGoal } from '../../base/result.ts';
import {
  type Assumption,
  InfeasiblePath,
  PROVED,
  type Reason,
  refusingBoundVariables,
  type SideGoal,
  Stuck,
} from '../evm/index.ts';
import { hasLowestBit, hasOneUnknown, scansOneValue } from '../logic/arithmetic/subject.ts';
import { type Effort, isNonlinear } from '../logic/smt/index.ts';
import {
  type Bool,
  conjuncts,
  constantDivisor,
  eq,
  hasOp,
  hasPlaceholder,
  implies,
  inRange,
  type Int,
  intArgs,
  isBinder,
  isBoundVariable,
  isConstant,
  isIndicator,
  isNode,
  linear,
  type Model,
  type Node,
  not,
  POW256,
  type Range,
  type SameSort,
  smallShiftIn,
  subterms,
  type Term,
} from '../term/index.ts';
import type { Callee } from './callee-code.ts';
import type { ClaimPath, Obligation } from './claim.ts';
import type { Knowledge } from './knowledge.ts';
import type { SideGoals } from './side-goals.ts';

/** How many values a term that has to be a constant may take. */
const MAX_CASES = 80;
const MAX_CHOICES = 4;
const MAX_KEPT_SCAN = 100;

/** What a path tells the search that it is part of. */
export interface PathOwner {
  /**
   * Both cases may be possible. The owner picks the one to go on with and keeps the other for
   * later.
   */
  split(condition: Node, cases: Readonly<Record<'true' | 'false', Knowledge>>): boolean;
  /**
   * How hard to look for a reason why a condition is impossible: a case of a split, or else a wrap.
   */
  effortOn(condition: Bool, isSplit: boolean): Effort;
  /** Set where more paths are cheaper than larger goals. */
  readonly splitsOnKeys: boolean;
  noteAnswer(condition: Bool, isImpossible: boolean): void;
  require(obligation: Obligation): void;
  witness(): void;
  stop(bound: OpenGoal): void;
  /** Hears why each fact has entered the path. */
  noteReason(reason: Reason): void;
  readonly sideGoals: SideGoals;
  readonly names: Map<Term, string>;
}

/** A wrap of a sum, a product or a quotient, as opposed to a field of a stored word. */
function isWrap(node: Node): boolean {
  const [dividend] = intArgs(node);
  return (
    (constantDivisor(node, 'mod') ?? 0n) >= 256n &&
    isNode(dividend) &&
    (dividend.op === 'sum' || isNonlinear(dividend))
  );
}

/** How often a path has split at one place in the code, and how it did the last time. */
export interface Visits {
  readonly count: number;
  readonly condition: Bool;
  readonly truth: boolean;
}

/** All that tells one path from another. */
export interface PathState {
  readonly knowledge: Knowledge;
  /**
   * The cases taken. A step that is run again finds its answers here, whatever the simplifier makes
   * of them.
   */
  readonly decisions: SharedMap<number, boolean>;
  /** The conditions on which the path has split, each as it holds here. */
  readonly cases: readonly Bool[];
  readonly visits: SharedMap<string, Visits>;
  /** What each unknown callee did, by the label of the call. */
  readonly callees: SharedMap<number, Callee>;
  /** Whether a message of the present stage has had too little gas or depth. */
  readonly isStarved: boolean;
  /** How many values have been tried for the term that is being made a constant. */
  readonly casesTried: number;
}

export function firstState(knowledge: Knowledge): PathState {
  return {
    knowledge,
    decisions: SharedMap(),
    cases: [],
    visits: SharedMap(),
    callees: SharedMap(),
    isStarved: false,
    casesTried: 0,
  };
}

export function afterDecision(
  state: PathState,
  condition: Node,
  truth: boolean,
  knowledge: Knowledge,
): PathState {
  return { ...state, knowledge, decisions: state.decisions.set(condition.id, truth) };
}

/**
 * The path that is being followed, through which rules and claims ask about unknowns.
 * `decide(x < y)` answers at once if the path knows, and otherwise splits it. An exploration has
 * one and swaps its state, so a closure that holds it never sees another path's facts.
 */
export class SymbolicPath implements ClaimPath {
  readonly isReplay = false;
  /** Set while the search tries something out, and nothing that is required counts. */
  isRehearsal = false;

  constructor(
    private owner: PathOwner,
    public state: PathState,
  ) {}

  get knowledge(): Knowledge {
    return this.state.knowledge;
  }

  get cases(): readonly Bool[] {
    return this.state.cases;
  }

  /** What the unknown callees did, in the order of their calls. */
  get callees(): Callee[] {
    return [...this.state.callees].sort(([a], [b]) => a - b).map(([, callee]) => callee);
  }

  update(changes: Partial<PathState>): void {
    this.state = { ...this.state, ...changes };
  }

  /**
   * Does work that is no part of the proof, and leaves the path as it was. The splits go to
   * `split`, and what the work requires is taken for granted.
   */
  rehearse<T>(split: PathOwner['split'], work: () => T): T {
    const { owner, state, isRehearsal } = this;
    this.isRehearsal = true;
    this.owner = {
      split,
      effortOn: () => 'quick',
      splitsOnKeys: owner.splitsOnKeys,
      sideGoals: owner.sideGoals,
      names: new Map(),
      require: ({ holds }) => this.assume(holds, PROVED.goal),
      stop({ reason }) {
        throw new Stuck(reason);
      },
      noteAnswer() {},
      noteReason() {},
      witness() {},
    };
    try {
      return work();
    } finally {
      [this.owner, this.state, this.isRehearsal] = [owner, state, isRehearsal];
    }
  }

  private take(condition: Node, truth: boolean, knowledge: Knowledge | undefined): boolean {
    if (!knowledge) throw new InfeasiblePath();
    this.state = afterDecision(this.state, condition, truth, knowledge);
    return truth;
  }

  simplify<T extends Term>(term: T): SameSort<T> {
    return this.knowledge.simplifier.simplify(term);
  }

  range(term: Int): Range {
    return this.knowledge.simplifier.range(this.simplify(term));
  }

  holds(condition: Bool): boolean {
    return this.knowledge.entails(this.simplify(condition));
  }

  /**
   * A simplified condition; if it is non-linear, also without the wraps that cannot happen. It may
   * split the path.
   */
  prepared(condition: Bool): Bool {
    let simplified = this.simplify(condition);
    for (let shift = this.smallShiftIn(simplified); shift; shift = this.smallShiftIn(simplified)) {
      this.constantOf(shift, 'a shift');
      const before = simplified;
      simplified = this.simplify(before);
      if (simplified === before) break;
    }
    if (this.owner.splitsOnKeys) simplified = this.splitInPackedWords(simplified);
    return isNode(simplified) && subterms([simplified]).some(isNonlinear)
      ? this.withoutWraps(simplified)
      : simplified;
  }

  /**
   * Packed arrays and strings shift by one of a few amounts. Case by case that is linear; all at
   * once it is hopeless.
   */
  private smallShiftIn(condition: Bool): Node | undefined {
    const outsideBinders = (terms: readonly Term[]): Node[] =>
      subterms(terms, (node) => !isBinder(node));
    const nodes = outsideBinders([condition]);
    // The length of a short string is unpacked from its word before it is hashed.
    const hashedLengths = nodes.filter(({ op }) => op === 'keccakOf').map(({ args }) => args[1]);
    const amount = smallShiftIn([...nodes, ...outsideBinders(hashedLengths)], (term) =>
      this.range(term),
    )?.amount;
    // The solver takes the cases of a scan itself, at less cost than a path for each.
    return amount && !scansOneValue(condition) ? amount : undefined;
  }

  /** Takes the cases of a conditional inside a bitwise operator, if there is one. */
  splitUnderBits(condition: Bool): boolean {
    const operands = subterms([condition], (node) => !isBinder(node))
      .filter(({ op }) => op.startsWith('bit'))
      .flatMap(intArgs);
    const conditional = operands
      .flatMap((operand) => linear(operand).atoms)
      .find(({ op }) => op === 'ite');
    if (conditional) this.decide(conditional.args[0] as Bool);
    return conditional !== undefined && this.simplify(condition) !== condition;
  }

  /**
   * A read that may or may not meet a write is a conditional word, whose fields and bits come apart
   * only case by case.
   */
  private splitInPackedWords(condition: Bool): Bool {
    const isPacking = (node: Node): boolean =>
      node.op.startsWith('bit') ||
      (constantDivisor(node, 'div') ?? constantDivisor(node, 'mod') ?? POW256) < POW256;
    const words = subterms([condition], (node) => !isBinder(node) && node.op !== 'apply')
      .filter(isPacking)
      .flatMap(intArgs);
    const cases = words
      .flatMap((word) => linear(word).atoms)
      .flatMap(({ op, args }) => (op === 'ite' ? conjuncts(args[0] as Bool) : []));
    const sameKey = cases.find((part) => hasOp(part, 'eq') && !this.state.decisions.has(part.id));
    if (!sameKey || hasOneUnknown(condition as Node)) return condition;
    this.decide(sameKey);
    const simpler = this.simplify(condition);
    return simpler === condition ? condition : this.splitInPackedWords(simpler);
  }

  decide(asked: Bool): boolean {
    if (!isNode(asked)) return asked;
    const condition = this.state.decisions.get(asked.id) ?? this.prepared(asked);
    if (!isNode(condition)) return condition;
    const { knowledge } = this;
    const ifTrue = this.given(condition);
    // The checks within an iteration follow from the path, and would burden each later goal.
    const isKept = condition.size <= MAX_KEPT_SCAN || !scansOneValue(condition);
    if (!ifTrue)
      return this.take(asked, false, isKept ? knowledge.with(not(condition)) : knowledge);
    const ifFalse = this.given(not(condition));
    if (!ifFalse) return this.take(asked, true, isKept ? ifTrue : knowledge);
    refusingBoundVariables(condition);
    const cases = { true: ifTrue, false: ifFalse };
    const truth = this.owner.split(asked, cases);
    return this.take(asked, truth, cases[`${truth}`]);
  }

  /**
   * Nothing if the condition surely fails. Going on along a path that may be impossible is sound,
   * so little effort is spent.
   */
  private given(condition: Bool): Knowledge | undefined {
    const answer = this.knowledge.allows(condition, this.owner.effortOn(condition, true));
    this.owner.noteAnswer(condition, answer.kind === 'unsat');
    return answer.kind === 'unsat'
      ? undefined
      : this.knowledge.with(condition, answer.kind === 'sat' ? answer.model : undefined);
  }

  /** A model of the path. Ends the path if there is none. */
  model(): Model | undefined {
    const answer = this.knowledge.allows(true, 'full');
    if (answer.kind === 'unsat') throw new InfeasiblePath();
    return answer.kind === 'sat' ? answer.model : undefined;
  }

  private choiceIn(term: Int): Bool | undefined {
    const { atoms } = linear(this.simplify<Int>(term));
    return atoms.length <= MAX_CHOICES && atoms.every(isIndicator)
      ? (atoms[0]?.args[0] as Bool | undefined)
      : undefined;
  }

  constantOf(term: Int, purpose: string): bigint {
    if (isConstant(term)) return term;
    // A merged path may hold one of a few constants, which need no model to be found.
    for (
      let choice = this.choiceIn(term);
      choice;
      choice = this.choiceIn(term) === choice ? undefined : this.choiceIn(term)
    )
      this.decide(choice);
    while (this.state.casesTried < MAX_CASES) {
      const simplified = this.simplify<Int>(term);
      const value = isConstant(simplified) ? simplified : this.model()?.int(simplified);
      if (value === undefined) break;
      this.update({ casesTried: this.state.casesTried + 1 });
      const isTaken = this.decide(eq(simplified, value));
      if (isTaken) {
        this.update({ casesTried: 0 });
        return value;
      }
    }
    throw new Stuck(`${purpose} is not known`);
  }

  unwrapped(term: Int): Int {
    return this.withoutWraps(this.simplify(term));
  }

  private withoutWraps<T extends Term>(term: T): T {
    for (const wrap of subterms([term], (node) => node.op !== 'apply' && !isBinder(node)).filter(
      isWrap,
    )) {
      // What is computed from a lowest set bit is meant to wrap, as a modular inverse is.
      if (hasLowestBit(wrap)) continue;
      const fits = this.simplify(
        inRange(intArgs(wrap)[0], { lo: 0n, hi: constantDivisor(wrap, 'mod')! - 1n }),
      );
      if (this.owner.effortOn(not(fits), false) === 'search') continue;
      const isImplied = this.knowledge.entails(fits);
      this.owner.noteAnswer(not(fits), isImplied);
      if (isImplied) this.assume(fits, PROVED.consequence);
    }
    return this.simplify(term) as Term as T;
  }

  /** `model` is one of the path with the condition, where that is at hand. */
  assume(condition: Bool, reason: Reason, model?: Model): void {
    let fact = this.simplify(condition);
    if (fact === true) return;
    if (reason.kind === 'side goal')
      fact = this.simplify(implies(this.owner.sideGoals.guardOf(reason), fact));
    this.owner.noteReason(reason);
    const knowledge = this.knowledge.with(fact, model);
    if (!knowledge) throw new InfeasiblePath();
    this.update({ knowledge });
  }

  learn(fact: Bool, reason: Reason): void {
    const isUnderBinder =
      hasPlaceholder(fact) || subterms([fact], (node) => !isBinder(node)).some(isBoundVariable);
    if (!isUnderBinder) this.assume(fact, reason);
  }

  relyOn(assumption: Assumption): void {
    this.owner.noteReason(assumption);
  }

  shows(goal: SideGoal): boolean {
    return this.owner.sideGoals.shows(goal);
  }

  require(obligation: Obligation): void {
    this.owner.require(obligation);
  }

  witness(): void {
    this.owner.witness();
  }

  stopAtBound(reason: string, origin?: Pick<OpenGoal, 'isAsked'>): void {
    this.owner.stop({ reason, ...origin });
    throw new InfeasiblePath();
  }

  name(term: Term, name: string): void {
    if (isNode(term) && !this.owner.names.has(term)) this.owner.names.set(term, name);
  }

  prefer(values: readonly (readonly [Node, bigint])[]): void {
    this.update({ knowledge: this.knowledge.preferring(values) });
  }

  narrate(): void {}
}
