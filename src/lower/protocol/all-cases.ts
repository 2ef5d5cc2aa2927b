// Work that is done in all its cases, whose results are joined, so that the path does not split.
import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import {
  type Assumption,
  InfeasiblePath,
  type Path,
  PROVED,
  type Reason,
  type SideGoal,
  Stuck,
} from '../../kernel/evm/index.ts';
import { assume, Facts, Simplifier } from '../../kernel/logic/rewrite/index.ts';
import type { ClaimPath, Obligation } from '../../kernel/proof/index.ts';
import {
  all,
  type Bool,
  implies,
  type Int,
  intersect,
  isConstant,
  isNode,
  type Node,
  not,
  type Range,
  type SameSort,
  type Term,
} from '../../kernel/term/index.ts';

const MAX_CASES = 400;
const MAX_DEPTH = 48;

class Split extends Error {
  constructor(
    readonly condition: Node,
    readonly asker: Path,
  ) {
    super();
  }
}

/**
 * One case of the work. It adds nothing to the path that asked, so it may speak of bound variables.
 */
export class Case implements Path {
  taken: readonly Bool[] = [];
  private readonly decisions: ReadonlyMap<Node, boolean> = new Map();
  protected local = new Simplifier({ rules: builtInRules }, Facts.none);

  constructor(protected readonly outer: Path) {}

  /** Nothing if the case is impossible. */
  given(asked: Node, truth: boolean): this | undefined {
    const condition = this.simplify<Bool>(truth ? asked : not(asked));
    const local = assume(this.local, condition);
    const [taken, decisions] = [
      [...this.taken, condition],
      new Map(this.decisions).set(asked, truth),
    ];
    return (
      local &&
      Object.assign(Object.create(Object.getPrototypeOf(this) as object) as this, this, {
        taken,
        decisions,
        local,
      })
    );
  }

  simplify<T extends Term>(term: T): SameSort<T> {
    return this.local.simplify(this.outer.simplify(term) as Term) as SameSort<T>;
  }

  range(term: Int): Range {
    return intersect(this.outer.range(term), this.local.range(this.simplify(term)));
  }

  holds(condition: Bool): boolean {
    const simplified = this.simplify(condition);
    return isNode(simplified) ? this.outer.holds(implies(all(this.taken), simplified)) : simplified;
  }

  decide(condition: Bool): boolean {
    const known = isNode(condition) ? this.decisions.get(condition) : condition;
    if (known !== undefined) return known;
    if (this.holds(condition)) return true;
    if (this.holds(not(condition))) return false;
    throw new Split(condition as Node, this);
  }

  constantOf(term: Int, purpose: string): bigint {
    const simplified = this.simplify(term);
    if (!isConstant(simplified)) throw new Stuck(`${purpose} is not known`);
    return simplified;
  }

  unwrapped(term: Int): Int {
    return this.simplify(term);
  }

  /** Leaving out no run is on the safe side. */
  assume(condition: Bool, _reason: Reason): void {
    if (condition === false) throw new InfeasiblePath();
  }

  /** Hears that no run takes this case. */
  close(): void {}

  learn(fact: Bool, reason: Reason): void {
    this.outer.learn(implies(all(this.taken), fact), reason);
  }

  relyOn(assumption: Assumption): void {
    this.outer.relyOn(assumption);
  }
}

/** A case that hands on what it assumes and requires, as holding in that case. */
export class ClaimCase extends Case implements ClaimPath {
  readonly isReplay = false;

  constructor(
    protected override readonly outer: ClaimPath,
    private readonly demand: (obligation: Obligation) => void,
  ) {
    super(outer);
  }

  get cases(): readonly Bool[] {
    return [...this.outer.cases, ...this.taken];
  }

  override assume(condition: Bool, reason: Reason): void {
    const fact = this.simplify(condition);
    this.outer.assume(implies(all(this.taken), fact), reason);
    const local = assume(this.local, fact);
    if (!local) throw new InfeasiblePath();
    this.local = local;
  }

  require(obligation: Obligation): void {
    this.demand({ ...obligation, holds: implies(all(this.taken), obligation.holds) });
  }

  override close(): void {
    this.outer.assume(not(all(this.taken)), PROVED.case);
  }

  shows(goal: SideGoal): boolean {
    return this.outer.shows(goal);
  }

  stopAtBound(reason: string): void {
    throw new Stuck(reason);
  }

  witness(): void {}

  name(): void {}

  narrate(): void {}
}

/** `finish` may be broken off by a split, and must then be able to go on in a copy of its subject. */
export interface Work<Subject, Result, Own extends Case> {
  /** As the user wrote it. */
  readonly text: string;
  copy(subject: Subject, own: Own): Subject;
  finish(subject: Subject, own: Own): Result;
  join(condition: Bool, ifTrue: Result, ifFalse: Result): Result;
}

/** The joined results of the cases. Nothing if no case is possible. */
export function inAllCases<Subject, Result, Own extends Case>(
  start: Subject,
  whole: Own,
  work: Work<Subject, Result, Own>,
): Result | undefined {
  let cases = 0;
  const follow = (from: Subject, own: Own | undefined): Result | undefined => {
    if (!own) return undefined;
    if (++cases > MAX_CASES || own.taken.length > MAX_DEPTH)
      throw new Stuck(`\`${work.text}\` has too many cases to stand in an expression`);
    const subject = work.copy(from, own);
    try {
      return work.finish(subject, own);
    } catch (error) {
      if (error instanceof InfeasiblePath) {
        own.close();
        return undefined;
      }
      if (!(error instanceof Split) || error.asker !== own) throw error;
      const [yes, no] = [true, false].map((truth) =>
        follow(subject, own.given(error.condition, truth)),
      );
      return yes && no ? work.join(own.simplify<Bool>(error.condition), yes, no) : (yes ?? no);
    }
  };
  return follow(start, whole);
}
