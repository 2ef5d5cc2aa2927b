// Most questions on a path are a few cases of linear arithmetic, and are answered here in less time
// than Z3 takes to read them. It keeps values for all atoms, and splits on whatever those get
// wrong. Operators that are not linear are arbitrary functions.
import { COST, spend } from '../../../base/work.ts';
import {
  add,
  all,
  type Bool,
  clamp,
  computeNode,
  conjuncts,
  constantDivisor,
  contains,
  div,
  eq,
  exactly,
  gt,
  hasOp,
  identityOfSymbol,
  implies,
  type Int,
  intArgs,
  isBinder,
  isNode,
  isUnknown,
  LimitError,
  linear,
  lt,
  mod,
  type Model,
  type Node,
  not,
  type Operator,
  or,
  type Range,
  type Ranges,
  sub,
  type Term,
  weightedSum,
} from '../../term/index.ts';
import { boundsStatedBy } from '../rewrite/index.ts';
import { visibleNodes } from './script.ts';
import { type Conflict, type Guesses, Simplex } from './simplex.ts';

/**
 * `sat` gives values for the unknowns that meet the conditions if the arbitrary functions play
 * along.
 */
export type CaseAnswer =
  | { readonly kind: 'unsat' | 'unknown' }
  | { readonly kind: 'sat'; readonly choices: ReadonlyMap<Node, bigint> };

/**
 * Counted in nodes looked at and coefficients changed, so that the answer does not depend on the
 * machine.
 */
const MAX_WORK = 200_000;
/** Z3 learns from its contradictions, which wins on problems larger than this. */
const MAX_NODES = 800;

type Law = readonly [term: Int, range: Range];

const ZERO = exactly(0n);
const INTERPRETED: ReadonlySet<Operator> = new Set(['sum', 'le', 'eq', 'not', 'and']);

const positive = (literal: Node): Node =>
  literal.op === 'not' ? (literal.args[0] as Node) : literal;

/**
 * A term that lies in a range exactly when the atom is the quotient or remainder that it stands
 * for. A packed word in the dividend is taken field by field, which leaves a carry with few values
 * in place of a quotient with many.
 */
function divisionLaw(atom: Node, present: ReadonlySet<Term>): Law | undefined {
  const divisor = constantDivisor(atom, 'div') ?? constantDivisor(atom, 'mod');
  if (divisor === undefined || divisor <= 0n) return undefined;
  const [dividend] = intArgs(atom);
  const { atoms, coefficients, constant } = linear(dividend);
  const isPacked = atoms.map(
    (part) =>
      part !== dividend && hasOp(mod(part, divisor), 'mod') && present.has(mod(part, divisor)),
  );
  const low = weightedSum(
    atoms.map((part, i) => (isPacked[i] ? mod(part, divisor) : part)),
    coefficients,
    constant,
  );
  const carry = div(low, divisor);
  if (atom.op === 'mod') return [weightedSum([low, carry, atom], [1n, -divisor, -1n]), ZERO];
  const high = weightedSum(
    atoms.map((part, i) => (isPacked[i] ? div(part, divisor) : 0n)),
    coefficients,
  );
  const gap = sub(add(high, carry), atom);
  return gap === 0n
    ? [weightedSum([dividend, atom], [1n, -divisor]), { lo: 0n, hi: divisor - 1n }]
    : [gap, ZERO];
}

const isFunction = (node: Node): boolean =>
  node.args.length > 0 && !INTERPRETED.has(node.op) && node.op !== 'ite' && !isBinder(node);
const isLookUp = (node: Node): boolean =>
  node.op === 'keccak' || (node.op === 'apply' && isUnknown(node));

const congruence = (a: Node, b: Node): Bool =>
  implies(all(intArgs(a).map((arg, i) => eq(arg, intArgs(b)[i]))), eq(a, b));

/** One look at the present values: what they rest on, and what they get wrong. */
class Review {
  readonly values = new Map<Node, bigint | boolean>();
  readonly seen = new Set<Node>();
  /** Bounds that follow from what the atoms stand for. */
  readonly laws: [Int, Range, Guesses][] = [];
  /** What is known to hold and does not yet, and why. */
  readonly consequences: [Bool, Guesses][] = [];
  /** An open condition whose cases would mend a value. */
  split: Bool | undefined;
  /** Of the atoms whose rounding breaks a bound, the one with the fewest values. */
  fraction: Node | undefined;
}

class CaseSearch {
  private readonly simplex: Simplex;
  /** The literals that hold in the present case, and for each condition among them its literal. */
  private readonly facts: Node[] = [];
  private readonly known = new Map<Node, { literal: Node; restsOn: Guesses }>();
  private readonly divisionLaws = new Map<Node, Law | undefined>();
  private review = new Review();
  private work = 0;

  constructor(
    private readonly present: ReadonlySet<Term>,
    private readonly ranges: Ranges,
    private readonly hint: Model,
  ) {
    this.simplex = new Simplex(
      (atom) => ({ range: ranges(atom), start: this.valueOf(atom) as bigint }),
      (amount) => this.spend(amount),
    );
  }

  answer(conditions: readonly Bool[]): CaseAnswer {
    if (
      conditions.some((condition) => this.assert(condition, 0n) !== undefined) ||
      this.refute(1n) !== undefined
    )
      return { kind: 'unsat' };
    return {
      kind: 'sat',
      choices: new Map(
        [...this.review.seen]
          .filter(isUnknown)
          .map((unknown) => [unknown, BigInt(this.valueOf(unknown))]),
      ),
    };
  }

  private spend(amount: number): void {
    spend(amount * COST.simplexEntry);
    this.work += amount;
    if (this.work > MAX_WORK) throw new LimitError('there are too many cases');
  }

  private assert(condition: Bool, restsOn: Guesses): Conflict {
    if (!isNode(condition)) return condition ? undefined : restsOn;
    const earlier = this.known.get(positive(condition));
    if (earlier) return earlier.literal === condition ? undefined : earlier.restsOn | restsOn;
    this.known.set(positive(condition), { literal: condition, restsOn });
    this.facts.push(condition);
    for (const part of condition.op === 'and' ? conjuncts(condition) : []) {
      const conflict = this.assert(part, restsOn);
      if (conflict !== undefined) return conflict;
    }
    const stated = boundsStatedBy(condition);
    return stated && (condition.op !== 'not' || positive(condition).op === 'le')
      ? this.simplex.bound(stated.form, stated.range, restsOn)
      : undefined;
  }

  /** Nothing if values have been found. `guess` is the bit for the next guess. */
  private refute(guess: Guesses): Conflict {
    for (;;) {
      let conflict = this.simplex.solve();
      if (conflict !== undefined) return conflict;
      const [factCount, mark] = [this.facts.length, this.simplex.mark];
      const { laws, consequences, split, fraction } = this.reviewed();
      // Arguments of arithmetic coincide by chance far more often than keys do, so they come last.
      this.checkCongruence(split === undefined && !fraction ? isFunction : isLookUp);
      for (const [term, range, restsOn] of laws)
        conflict ??= this.simplex.bound(term, range, restsOn);
      for (const [condition, restsOn] of consequences) conflict ??= this.assert(condition, restsOn);
      if (conflict !== undefined) return conflict;
      if (this.facts.length > factCount || this.simplex.mark > mark) continue;
      const condition = split ?? (fraction && this.simplex.cutAt(fraction));
      if (condition === undefined) return undefined;
      conflict = this.assert(condition, guess) ?? this.refute(guess << 1n);
      if (conflict === undefined) return undefined;
      for (const literal of this.facts.splice(factCount)) this.known.delete(positive(literal));
      this.simplex.undoTo(mark);
      // A contradiction that owes nothing to this guess closes its other case too.
      if ((conflict & guess) !== 0n) conflict = this.assert(not(condition), conflict ^ guess);
      if (conflict !== undefined) return conflict;
    }
  }

  private reviewed(): Review {
    this.review = new Review();
    for (let i = this.facts.length - 1; i >= 0; i--) this.check(this.facts[i]);
    this.spend(this.facts.length + this.review.seen.size);
    return this.review;
  }

  private readonly valueOf = (term: Term): bigint | boolean => {
    if (!isNode(term)) return term;
    let value = this.review.values.get(term);
    if (value === undefined) this.review.values.set(term, (value = this.compute(term)));
    return value;
  };

  private compute(node: Node): bigint | boolean {
    const { op } = node;
    if (op === 'flag' || op === 'forall')
      return this.known.has(node)
        ? this.known.get(node)!.literal === node
        : op === 'forall' || this.hint.holds(node);
    if (INTERPRETED.has(op)) return computeNode(node, this.valueOf);
    const value = this.simplex.valueOf(node);
    if (value !== undefined) return value;
    if (op === 'ite' || this.lawOf(node)) return computeNode(node, this.valueOf);
    return clamp(isBinder(node) ? 0n : this.hint.int(node), this.ranges(node));
  }

  private lawOf(atom: Node): Law | undefined {
    if (atom.op !== 'div' && atom.op !== 'mod') return undefined;
    if (!this.divisionLaws.has(atom)) this.divisionLaws.set(atom, divisionLaw(atom, this.present));
    return this.divisionLaws.get(atom);
  }

  private check(fact: Node): void {
    const { review } = this;
    if (fact.op === 'and') return;
    if (this.valueOf(fact)) return this.visit(fact);
    const { op, args } = positive(fact);
    const { restsOn } = this.known.get(positive(fact))!;
    if (op === 'and') return this.checkAlternatives((args as Node[]).map(not) as Node[], restsOn);
    const [form, limit] = args as [Node, bigint];
    this.visit(form);
    if (op === 'eq' && fact.op === 'not')
      review.consequences.push([or(lt(form, limit), gt(form, limit)), restsOn]);
    else this.noteFraction(form);
  }

  /** One of them must hold, and none does under the present values. */
  private checkAlternatives(alternatives: readonly Node[], restsOn: Guesses): void {
    const open: Node[] = [];
    for (const alternative of alternatives) {
      const known = this.known.get(positive(alternative));
      if (known?.literal === alternative) return;
      if (known) restsOn |= known.restsOn;
      else open.push(alternative);
    }
    if (open.length > 1) this.review.split ??= open[0];
    else this.review.consequences.push([open.at(0) ?? false, restsOn]);
  }

  private noteFraction(term: Int): void {
    const width = ({ range: { lo, hi } }: Node): number => Number(hi) - Number(lo);
    for (const atom of linear(term).atoms.filter((part) => this.simplex.isFractional(part))) {
      if (!this.review.fraction || width(atom) < width(this.review.fraction))
        this.review.fraction = atom;
    }
  }

  /** Looks at the atoms on which the value of a term rests. */
  private visit(term: Term): void {
    const { review } = this;
    if (!isNode(term) || review.seen.has(term)) return;
    review.seen.add(term);
    const isSolvedFor = this.simplex.valueOf(term) !== undefined;
    if (term.op === 'ite') return this.visitConditional(term, isSolvedFor);
    const law = isSolvedFor && this.lawOf(term);
    if (law) this.demand(...law, 0n);
    const failing = term.op === 'and' ? term.args.find((part) => !this.valueOf(part)) : undefined;
    if (failing !== undefined) this.visit(failing);
    else if (!isBinder(term)) for (const arg of term.args) this.visit(arg);
  }

  private visitConditional(atom: Node, isSolvedFor: boolean): void {
    const [condition, ifTrue, ifFalse] = atom.args as [Node, Int, Int];
    const known = isSolvedFor ? this.known.get(condition) : undefined;
    if (known)
      return this.demand(
        sub(atom, known.literal === condition ? ifTrue : ifFalse),
        ZERO,
        known.restsOn,
      );
    const [taken, branch] = this.valueOf(condition)
      ? [condition, ifTrue]
      : [not(condition), ifFalse];
    if (this.valueOf(branch) !== this.valueOf(atom)) this.review.split ??= taken;
    this.visit(condition);
    this.visit(branch);
  }

  private demand(term: Int, range: Range, restsOn: Guesses): void {
    this.review.laws.push([term, range, restsOn]);
    if (!contains(range, this.valueOf(term) as bigint)) this.noteFraction(term);
    this.visit(term);
  }

  /** A function has one value at the same arguments. */
  private checkCongruence(isChecked: (node: Node) => boolean): void {
    const byArguments = new Map<string, Node>();
    for (const node of this.review.seen) {
      if (!isChecked(node)) continue;
      const key = `${node.op} ${identityOfSymbol(node.symbol)} ${node.numbers.join()} ${node.args.map((arg) => (this.valueOf(arg) as bigint).toString(32)).join()}`;
      const twin = byArguments.get(key);
      if (!twin) byArguments.set(key, node);
      else if (this.valueOf(twin) !== this.valueOf(node))
        this.review.consequences.push([congruence(node, twin), 0n]);
    }
  }
}

/** The last condition is looked at first. `ranges` must be valid wherever the conditions hold. */
export function solveByCases(conditions: readonly Bool[], ranges: Ranges, hint: Model): CaseAnswer {
  const nodes = visibleNodes(conditions);
  if (nodes.length > MAX_NODES) return { kind: 'unknown' };
  try {
    return new CaseSearch(new Set(nodes), ranges, hint).answer(conditions);
  } catch (error) {
    if (error instanceof LimitError) return { kind: 'unknown' };
    throw error;
  }
}
