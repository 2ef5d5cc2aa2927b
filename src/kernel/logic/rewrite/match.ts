import {
  addAll,
  all,
  type Bool,
  conjuncts,
  exactQuotient,
  factorise,
  hasOp,
  type Int,
  isBool,
  isConstant,
  isNode,
  linear,
  mul,
  mulAll,
  negate,
  type Node,
  not,
  sub,
  substitute,
  type Term,
} from '../../term/index.ts';
import { patternVariables, type Rule } from './rule.ts';

export type Binding = ReadonlyMap<Node, Term>;

/** A pattern and the term that it has yet to match. */
interface Goal {
  readonly pattern: Term;
  readonly subject: Term;
  /**
   * Set on the difference of a comparison's sides, where a variable may stand for a side that is
   * zero.
   */
  readonly isComparison?: boolean;
}

/**
 * Sums and products can be shared out among variables in exponentially many ways; only this many
 * steps are tried.
 */
const MAX_STEPS = 2000;

const isVariable = (term: Term): term is Node & { op: 'variable' | 'flag' } =>
  hasOp(term, 'variable') || hasOp(term, 'flag');

/** The term that an inequality says is at most zero. */
export function asInequality(condition: Term): Int | undefined {
  if (hasOp(condition, 'le')) return sub(condition.args[0] as Int, condition.args[1] as Int);
  const denied = hasOp(condition, 'not') ? condition.args[0] : undefined;
  return denied !== undefined && hasOp(denied, 'le') ? sub(1n, asInequality(denied)!) : undefined;
}

/** Every way to split the items in two, as the chosen part. */
function* subsets<T>(items: readonly T[]): Generator<T[]> {
  for (let mask = 0; mask < 2 ** Math.min(items.length, 10); mask++)
    yield items.filter((_, i) => i < 10 && (mask >> i) & 1);
}

/**
 * Matching modulo the normal forms of sums, products, comparisons and conjunctions. It searches
 * depth first through a list of goals, taking the least ambiguous goal next, since what that binds
 * often settles the others.
 */
class Matcher {
  private readonly binding = new Map<Node, Term>();
  private steps = 0;

  constructor(
    private readonly rule: Rule,
    private readonly accept: (binding: Binding) => boolean,
  ) {}

  solve(goals: readonly Goal[]): boolean {
    if (goals.length === 0) return this.accept(this.binding);
    if (++this.steps > MAX_STEPS) return false;
    const goal = goals.reduce((best, other) =>
      this.ambiguity(other.pattern) < this.ambiguity(best.pattern) ? other : best,
    );
    const rest = goals.filter((other) => other !== goal);
    const { pattern, subject } = goal;
    if (this.isBound(pattern)) return this.valueOf(pattern) === subject && this.solve(rest);
    if (isVariable(pattern)) return this.bind(pattern, subject, rest);
    for (const subgoals of this.decompose(pattern as Node, goal)) {
      if (this.solve([...subgoals, ...rest])) return true;
      if (this.steps > MAX_STEPS) break;
    }
    return false;
  }

  private isBound(pattern: Term): boolean {
    return patternVariables(pattern).every((variable) => this.binding.has(variable));
  }

  private valueOf<T extends Term>(pattern: T): T {
    return isVariable(pattern)
      ? (this.binding.get(pattern) as T)
      : substitute(pattern, this.binding);
  }

  private ambiguity(pattern: Term): number {
    if (isVariable(pattern) || this.isBound(pattern)) return 0;
    return hasOp(pattern, 'sum') || hasOp(pattern, 'product') ? 2 : 1;
  }

  private bind(variable: Node, subject: Term, rest: readonly Goal[]): boolean {
    if (
      isBool(variable) !== isBool(subject) ||
      (isNode(subject) ? this.rule.concrete : this.rule.symbolic).has(variable)
    )
      return false;
    this.binding.set(variable, subject);
    const isMatched = this.solve(rest);
    this.binding.delete(variable);
    return isMatched;
  }

  /** Each alternative is a list of smaller goals. */
  private *decompose(pattern: Node, { subject, isComparison }: Goal): Generator<Goal[]> {
    if (isBool(pattern) !== isBool(subject)) return;
    if (pattern.op === 'sum') return yield* this.summands(pattern, subject as Int, isComparison);
    if (pattern.op === 'product') return yield* this.factors(pattern, subject as Int);
    if (pattern.op === 'and') return yield* this.conjunction(pattern, subject as Bool);
    if (pattern.op === 'not')
      return yield [{ pattern: pattern.args[0], subject: not(subject as Bool) }];
    if (pattern.op === 'le') {
      const difference = asInequality(subject);
      if (difference !== undefined)
        yield [{ pattern: asInequality(pattern)!, subject: difference, isComparison: true }];
      return;
    }
    if (!hasOp(subject, pattern.op) || subject.symbol.name !== pattern.symbol.name) return;
    if (subject.args.length !== pattern.args.length || subject.numbers[0] !== pattern.numbers[0])
      return;
    if (pattern.op === 'eq') {
      const [wanted, found] = [pattern, subject].map(({ args }) =>
        sub(args[0] as Int, args[1] as Int),
      );
      for (const difference of [found, negate(found)])
        yield [{ pattern: wanted, subject: difference, isComparison: true }];
      return;
    }
    const pairedWith = (args: readonly Term[]): Goal[] =>
      pattern.args.map((part, i) => ({ pattern: part, subject: args[i] }));
    yield pairedWith(subject.args);
    if (pattern.op.startsWith('bit')) yield pairedWith(subject.args.toReversed());
    if (pattern.op === 'ite')
      yield pairedWith([not(subject.args[0] as Bool), subject.args[2], subject.args[1]]);
  }

  /**
   * The part of a pattern to match next: one that is settled, else one with structure, else a
   * constant, else any.
   */
  private nextPart(parts: readonly Node[]): Node {
    return (
      parts.find((part) => this.isBound(part)) ??
      parts.find((part) => !isVariable(part)) ??
      parts.find((part) => this.rule.concrete.has(part)) ??
      parts[0]
    );
  }

  private *summands(pattern: Node, subject: Int, isComparison = false): Generator<Goal[]> {
    const { atoms, coefficients, constant } = linear(pattern);
    if (constant !== 0n)
      return yield [
        { pattern: sub(pattern, constant), subject: sub(subject, constant), isComparison },
      ];
    const atom = this.nextPart(atoms);
    const coefficient = coefficients[atoms.indexOf(atom)];
    const others = sub(pattern, mul(coefficient, atom));
    const found = linear(subject);
    const monomials = found.atoms.map((part, i) => mul(found.coefficients[i], part));
    let shares: Iterable<Int>;
    if (this.isBound(atom)) shares = [mul(coefficient, this.valueOf(atom))];
    else if (others === 0n) shares = [subject];
    else if (!isVariable(atom)) shares = monomials;
    else if (this.rule.concrete.has(atom)) shares = [found.constant];
    else
      shares = this.shares(
        found.constant === 0n ? monomials : [...monomials, found.constant],
        isComparison,
      );
    for (const share of shares) {
      const value = exactQuotient(share, coefficient);
      if (value !== undefined)
        yield [
          { pattern: atom, subject: value },
          { pattern: others, subject: sub(subject, share), isComparison },
        ];
    }
  }

  private *shares(monomials: readonly Int[], mayBeEmpty: boolean): Generator<Int> {
    for (const part of subsets(monomials)) {
      if (mayBeEmpty || (part.length > 0 && part.length < monomials.length)) yield addAll(part);
    }
  }

  private *factors(pattern: Node, subject: Int): Generator<Goal[]> {
    const factor = this.nextPart(pattern.args as Node[]);
    const others = exactQuotient(pattern, factor)!;
    const { content, factors } = factorise(subject);
    const items = content === 1n ? factors : [content, ...factors];
    let shares: readonly Int[];
    if (this.isBound(factor)) shares = [this.valueOf(factor)];
    else if (hasOp(factor, 'sum')) shares = factors.flatMap((part) => [part, negate(part)]);
    else if (!isVariable(factor)) shares = factors;
    else if (this.rule.concrete.has(factor)) shares = [content];
    else
      shares = [...subsets(items)]
        .filter((part) => part.length > 0 && part.length < items.length)
        .map(mulAll);
    for (const share of shares) {
      const rest = exactQuotient(subject, share);
      if (rest !== undefined)
        yield [
          { pattern: factor, subject: share },
          { pattern: others, subject: rest },
        ];
    }
  }

  private *conjunction(pattern: Node, subject: Bool): Generator<Goal[]> {
    const first = this.nextPart(pattern.args as Node[]);
    const others = all((pattern.args as Node[]).filter((part) => part !== first));
    const parts = conjuncts(subject);
    if (parts.length < pattern.args.length) return;
    for (const part of parts) {
      yield [
        { pattern: first, subject: part },
        { pattern: others, subject: all(parts.filter((other) => other !== part)) },
      ];
    }
  }
}

/**
 * Offers `accept` each binding under which the rule's left side is the subject, until it takes one.
 */
export function match(rule: Rule, subject: Term, accept: (binding: Binding) => boolean): boolean {
  return !isConstant(subject) && new Matcher(rule, accept).solve([{ pattern: rule.left, subject }]);
}

/**
 * Whether a binding really turns the left side into the subject. A rewrite rests on this check, not
 * on the search.
 */
export const confirms = (rule: Rule, binding: Binding, subject: Term): boolean =>
  substitute<Term>(rule.left, binding) === subject;
