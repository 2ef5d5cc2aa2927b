import {
  type Bool,
  hasPlaceholder,
  type Int,
  isNode,
  Model,
  ownRange,
  type Range,
  type SameSort,
  type Term,
  transformer,
} from '../term/index.ts';
import type { Assumption, Reason } from './assumptions.ts';

/**
 * What the rules may ask about the run that they are part of. The rule for `JUMPI` calls `decide`
 * on its condition. In a proof the path answers from its facts, and where both cases are possible
 * it follows one and leaves the other for later. In a replay it computes the answer from a model.
 * The rules cannot tell which they have, so there is one semantics.
 */
export interface Path {
  simplify<T extends Term>(term: T): SameSort<T>;
  range(term: Int): Range;
  /** True only if the condition surely holds. */
  holds(condition: Bool): boolean;
  /** Picks a case. Where both are possible, the current step is run again for the other. */
  decide(condition: Bool): boolean;
  /** Picks a value, case by case. `purpose` says why it has to be a constant. */
  constantOf(term: Int, purpose: string): bigint;
  /** The term without the wraps that cannot happen, even where showing that takes the solver. */
  unwrapped(term: Int): Int;
  /**
   * Leaves out the runs in which the condition fails. If that can be any, and the reason is an
   * assumption, the result lists it.
   */
  assume(condition: Bool, reason: Reason): void;
  /**
   * The same for a fact that only helps the simplifier, so that a run on constants need not check
   * it.
   */
  learn(fact: Bool, reason: Reason): void;
  /** Lists an assumption that is built into terms or rules, and so is no fact of the path. */
  relyOn(assumption: Assumption): void;
  /** Hears of each read of a `Store`. */
  noteRead?(store: object, key: Int): void;
}

/** No run takes this path, or, with a message, another path already stands for its runs. */
export class InfeasiblePath extends Error {}

/** The run reached something that kact cannot follow. */
export class Stuck extends Error {}

/** A case that is taken for one value of a quantifier's variable would stand for all of them. */
export function refusingBoundVariables<T extends Term>(term: T): T {
  if (hasPlaceholder(term))
    throw new Stuck('the shape of a value depends on the variable of a quantifier');
  return term;
}

/**
 * A run on constants. Whatever is symbolic in its first state takes the model's value when it is
 * read.
 */
export class ConcretePath implements Path {
  constructor(readonly model = new Model()) {}

  simplify<T extends Term>(term: T): SameSort<T> {
    if (!hasPlaceholder(term)) return this.model.evaluate(term) as SameSort<T>;
    return transformer((node) => (hasPlaceholder(node) ? undefined : this.model.evaluate(node)))(
      term,
    );
  }

  range(term: Int): Range {
    return ownRange(this.simplify(term));
  }

  holds(condition: Bool): boolean {
    return this.simplify(condition) === true;
  }

  decide(condition: Bool): boolean {
    return this.model.holds(this.closed(condition));
  }

  constantOf(term: Int): bigint {
    return this.model.int(this.closed(term));
  }

  unwrapped(term: Int): Int {
    return this.simplify(term);
  }

  private closed<T extends Term>(term: T): T {
    if (!isNode(term) || !hasPlaceholder(term)) return term;
    return refusingBoundVariables(this.simplify(term) as T);
  }

  assume(condition: Bool): void {
    if (!this.holds(condition)) throw new InfeasiblePath();
  }

  learn(): void {}

  relyOn(): void {}
}
