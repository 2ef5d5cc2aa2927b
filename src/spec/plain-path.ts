import { builtInRules } from '../../rewrite-rules/simplify/index.ts';
import { MismatchError } from '../contract/values.ts';
import { Facts, Simplifier } from '../kernel/logic/rewrite/index.ts';
import type { ClaimPath, Obligation } from '../kernel/proof/index.ts';
import {
  type Bool,
  clamp,
  type Int,
  isConstant,
  type Range,
  type SameSort,
  type Term,
} from '../kernel/term/index.ts';

/**
 * A path that knows nothing and proves nothing. Specs are run along it to find their faults and to
 * print them.
 */
export class PlainPath implements ClaimPath {
  readonly isReplay = false;
  readonly cases = [];
  readonly obligations: Obligation[] = [];
  readonly names = new Map<Term, string>();

  constructor(private readonly simplifier = new Simplifier({ rules: builtInRules }, Facts.none)) {}

  simplify<T extends Term>(term: T): SameSort<T> {
    return this.simplifier.simplify(term);
  }

  range(term: Int): Range {
    return this.simplifier.range(term);
  }

  holds(condition: Bool): boolean {
    return this.simplify(condition) === true;
  }

  decide(condition: Bool): boolean {
    return this.holds(condition);
  }

  constantOf(term: Int): bigint {
    return clamp(1n, this.range(term));
  }

  unwrapped(term: Int): Int {
    return term;
  }

  require(obligation: Obligation): void {
    this.obligations.push(obligation);
  }

  name(term: Term, name: string): void {
    this.names.set(term, name);
  }

  shows(): boolean {
    return true;
  }

  assume(): void {}

  learn(): void {}

  relyOn(): void {}

  witness(): void {}

  narrate(): void {}

  stopAtBound(): void {}
}

/**
 * A rule is one term for all values of its variables, so nothing in it may be settled case by case.
 */
export class LemmaPath extends PlainPath {
  override decide(condition: Bool): boolean {
    const truth = this.simplify(condition);
    if (typeof truth !== 'boolean')
      throw new MismatchError('in a rule, the shape of bytes cannot depend on a variable');
    return truth;
  }

  override constantOf(term: Int): bigint {
    const value = this.simplify(term);
    if (!isConstant(value))
      throw new MismatchError('in a rule, the length of bytes cannot depend on a variable');
    return value;
  }
}
