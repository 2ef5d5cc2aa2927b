// What is true of the sums and quantifiers of folds.ts, said at the keys that a problem mentions.
import {
  add,
  addAll,
  all,
  and,
  apply,
  type Bool,
  eq,
  exactQuotient,
  ge,
  gt,
  hasOp,
  hasPlaceholder,
  implies,
  type Int,
  intArgs,
  isConstant,
  isNode,
  isSameFunction,
  ite,
  knownHashNear,
  le,
  linear,
  lt,
  MAX_WRITTEN_COUNT,
  mod,
  mul,
  ne,
  negate,
  type Node,
  not,
  occursIn,
  placeholder,
  type Preimage,
  preimageOf,
  sub,
  subterms,
  type Term,
  total,
  variable,
  weightedSum,
} from '../../term/index.ts';
import {
  type Fold,
  foldOf,
  indexRangeOf,
  innerSumAt,
  isIndexBelow,
  labelOf,
  linearForm,
  type Rewriting,
} from './folds.ts';

export interface FactSink extends Rewriting {
  assume(fact: Bool): void;
}

/**
 * - `instances`: a quantifier holds at each key, and a sum of terms that are not negative bounds them.
 * - `laws`: also, sums are linear, and a sum has the sign of one of its terms. These bring in keys of their own.
 * - `finite`: in place of bounds, each sum has no terms but those at the keys and at one more. That is not true of all
 *   states, only of those that a counterexample can list.
 */
export type FoldStrength = 'instances' | 'laws' | 'finite';

const MAX_ROUNDS = 6;
const MAX_KEYS = 12;
const MAX_FACTS = 600;

function hashIn(term: Int): { value: Int; preimage: Preimage } | undefined {
  const { atoms, constant } = linear(term);
  const hash = atoms.find(({ op }) => op === 'keccak');
  const known = hash ? undefined : knownHashNear(constant);
  return hash
    ? { value: hash, preimage: preimageOf(hash) }
    : known && { value: known.value, preimage: known };
}

/**
 * The values of `index` that may make a pattern equal to a term, or nothing if they surely differ.
 * Other placeholders match anything.
 */
function keysIn(pattern: Int, term: Int, index: Node, rewriting: Rewriting): Int[] | undefined {
  const each = (patterns: readonly Int[], terms: readonly Int[]): Int[] | undefined => {
    const found = patterns.map((part, i) => keysIn(part, terms[i], index, rewriting));
    return found.includes(undefined) ? undefined : (found as Int[][]).flat();
  };
  if (pattern === index) return [term];
  if (!isNode(pattern) || !hasPlaceholder(pattern))
    return rewriting.simplify(eq(pattern, term)) === false ? undefined : [];
  const [wanted, found] = [hashIn(pattern), hashIn(term)];
  if (wanted) {
    if (found?.preimage.size !== wanted.preimage.size) return undefined;
    return each(
      [...wanted.preimage.words, sub(pattern, wanted.value)],
      [...found.preimage.words, sub(term, found.value)],
    );
  }
  const operands = intArgs(pattern);
  if (pattern.op === 'mod' && isConstant(operands[1])) {
    const inner = hasOp(term, 'mod') && term.args[1] === operands[1] ? (term.args[0] as Int) : term;
    return keysIn(operands[0], inner, index, rewriting)?.map((key) =>
      index.range.hi < (operands[1] as bigint) ? mod(key, operands[1]) : key,
    );
  }
  if (pattern.op === 'sum') {
    const open = operands.filter(hasPlaceholder);
    const coefficient = pattern.numbers[operands.indexOf(open[0])];
    const share =
      open.length === 1
        ? exactQuotient(sub(term, sub(pattern, mul(coefficient, open[0]))), coefficient)
        : undefined;
    return share === undefined ? [] : keysIn(open[0], share, index, rewriting);
  }
  const isAlike = pattern.op === 'apply' && hasOp(term, 'apply') && isSameFunction(term, pattern);
  return isAlike ? each(operands, intArgs(term as Node)) : [];
}

/** The reads in a body that depend on the index, also those under further folds. */
function readsOf(body: Term, index: Node, rewriting: Rewriting): Node[] {
  return subterms([body])
    .filter((node) => node.op === 'apply' && occursIn(index, node))
    .flatMap((read) => {
      const inner = foldOf(read);
      return inner
        ? [
            read,
            ...readsOf(
              inner.at(placeholder(indexRangeOf(inner.count, rewriting.range))),
              index,
              rewriting,
            ),
          ]
        : [read];
    });
}

interface Described {
  readonly fold: Fold;
  readonly index: Node;
  readonly reads: readonly Node[];
  readonly keys: Int[];
  /**
   * How many of the problem's applications have been matched, and how many keys have been spoken
   * of.
   */
  matched: number;
  told: number;
}

class Describer {
  private readonly seen = new Set<Node>();
  private readonly applications: Node[] = [];
  private readonly folds = new Map<Node, Described>();
  private readonly shortened = new Set<Int>();
  private readonly inGoal: ReadonlySet<Node>;
  private facts = 0;

  constructor(
    private readonly sink: FactSink,
    private readonly goal: Bool,
    private readonly strength: FoldStrength,
    private readonly withoutNegatives: Set<Node>,
  ) {
    this.inGoal = new Set(subterms([goal]));
  }

  describe(conditions: readonly Bool[]): boolean {
    this.notice([this.goal, ...conditions]);
    for (
      let round = 0, before = -1;
      round < MAX_ROUNDS && before < this.facts && this.facts < MAX_FACTS;
      round++
    ) {
      before = this.facts;
      for (const described of Array.from(this.folds.values())) this.advance(described);
      if (round === 0 && this.strength === 'laws') this.compareSums();
    }
    const sums = [...this.folds.values()].filter(({ fold }) => fold.isSum);
    if (this.strength === 'finite')
      for (const { fold, keys } of sums)
        this.tell(
          eq(
            fold.value,
            this.partAt(keys, fold.count, (key) => fold.at(key) as Int),
          ),
        );
    return this.folds.size > 0;
  }

  private notice(terms: readonly Term[]): void {
    for (const node of subterms(terms, (inner) => !this.seen.has(inner))) {
      if (this.seen.has(node)) continue;
      this.seen.add(node);
      if (
        node.op !== 'apply' ||
        node.symbol.compute ||
        subterms([node]).some(({ symbol }) => symbol.name.startsWith('@'))
      )
        continue;
      const application = this.withSimplerArguments(node);
      if (this.applications.includes(application)) continue;
      this.applications.push(application);
      const fold = foldOf(application);
      if (!fold) continue;
      const index = placeholder(indexRangeOf(fold.count, this.sink.range));
      this.folds.set(application, {
        fold,
        index,
        reads: readsOf(fold.at(index), index, this.sink),
        keys: [],
        matched: 0,
        told: -1,
      });
    }
  }

  private withSimplerArguments(application: Node): Node {
    const args = intArgs(application).map((arg) => this.sink.simplify(arg));
    return apply(application.symbol, args) as Node;
  }

  private tell(fact: Bool): void {
    const simplified = this.sink.simplify(fact);
    if (simplified === true) return;
    this.facts++;
    this.notice([simplified]);
    this.sink.assume(simplified);
  }

  private gatherKeys(described: Described): void {
    const { fold, index, reads, keys } = described;
    const fresh = this.applications.slice(described.matched);
    described.matched = this.applications.length;
    const found = reads.flatMap((read) =>
      fresh.flatMap(
        (other) => (isSameFunction(other, read) && keysIn(read, other, index, this.sink)) || [],
      ),
    );
    const needsOwnKey = found.length === 0 || !reads.some(foldOf);
    if (described.told < 0 && fold.isSum && this.strength === 'finite' && needsOwnKey)
      found.push(variable('#another key', index.range));
    if (described.told < 0 && !fold.isSum) {
      if (!isConstant(fold.count)) found.push(0n, sub(fold.count, 1n));
      if (reads.length === 0) found.push(...[...this.inGoal].filter(({ op }) => op === 'variable'));
    }
    for (const key of found.map((candidate) => this.sink.simplify(candidate))) {
      if (
        keys.length < MAX_KEYS &&
        !keys.includes(key) &&
        this.sink.simplify(isIndexBelow(key, fold.count)) !== false
      )
        keys.push(key);
    }
  }

  private advance(described: Described): void {
    const { fold, index, keys, told } = described;
    const { value, count } = fold;
    this.gatherKeys(described);
    if (told === keys.length) return;
    described.told = keys.length;
    if (!fold.isSum) {
      const holdsAt = (key: Int): Bool => implies(isIndexBelow(key, count), fold.at(key) as Bool);
      const holds = this.sink.simplify(eq(value, 1n));
      for (const key of keys.slice(Math.max(told, 0))) this.tell(implies(holds, holdsAt(key)));
      const mayMatter = holds === false || this.inGoal.has(value) || this.strength !== 'instances';
      if (told < 0 && holds !== true && mayMatter)
        this.tell(implies(holdsAt(variable(`#exception ${labelOf(value)}`, index.range)), holds));
      return;
    }
    const termAt = (key: Int): Int => fold.at(key) as Int;
    // Its terms will be all that there is, so the folds within them and the quantifiers over them
    // must hear of them.
    if (this.strength === 'finite')
      return this.notice(keys.map((key) => this.sink.simplify(termAt(key))));
    const { lo, hi } = this.sink.range(this.sink.simplify(termAt(index)));
    const hasNoNegatives = this.withoutNegatives.has(value);
    if (hasNoNegatives) this.noteInnerSums(described);
    if (lo >= 0n || hasNoNegatives) this.tell(ge(value, this.partAt(keys, count, termAt)));
    if (hi <= 0n) this.tell(le(value, this.partAt(keys, count, termAt)));
    if (told >= 0) return;
    if (lo >= 0n) this.compareLengths(fold);
    if (isConstant(count) && count <= MAX_WRITTEN_COUNT) this.tell(eq(value, total(count, termAt)));
    if (!isConstant(count) && !this.shortened.has(value)) this.unfold(fold);
    if (this.strength !== 'laws') return;
    this.tell(eq(value, linearForm(fold)));
    if (hi > 0n) this.findTerm(value, termAt, described);
    if (lo < 0n) this.findTerm(negate(value), (key) => negate(termAt(key)), described);
  }

  /** A sum of sums that is without negatives passes that on to each of them. */
  private noteInnerSums({ fold, keys }: Described): void {
    for (const key of keys) {
      const inner = innerSumAt(fold, key);
      if (inner && this.sink.simplify(isIndexBelow(key, fold.count)) === true)
        this.withoutNegatives.add(this.withSimplerArguments(inner.value));
    }
  }

  /** A sum over an array is the sum without its last term, and that term. */
  private unfold(sum: Fold): void {
    const last = this.sink.simplify(sub(sum.count, 1n));
    const shorter = apply(sum.value.symbol, [last, ...intArgs(sum.value).slice(1)]);
    this.shortened.add(shorter);
    this.tell(eq(sum.value, ite(lt(last, 0n), 0n, add(shorter, sum.at(last) as Int))));
  }

  /** Of two sums of the same terms, none negative, the longer holds the shorter and its next term. */
  private compareLengths(sum: Fold): void {
    const hasSameTerms = ({ value }: Fold): boolean =>
      value !== sum.value &&
      value.symbol.name === sum.value.symbol.name &&
      value.args.every((arg, i) => i === 0 || arg === sum.value.args[i]);
    const holds = (longer: Fold, { value, count }: Fold): Bool =>
      implies(
        isIndexBelow(count, longer.count),
        le(add(value, longer.at(count) as Int), longer.value),
      );
    for (const other of [...this.folds.values()].map(({ fold }) => fold).filter(hasSameTerms))
      if (!this.shortened.has(other.value) && !this.shortened.has(sum.value))
        this.tell(and(holds(sum, other), holds(other, sum)));
  }

  /** The terms at the keys, each counted once. */
  private partAt(keys: readonly Int[], count: Int, termAt: (key: Int) => Int): Int {
    return addAll(
      keys.map((key, i) =>
        ite(
          all([isIndexBelow(key, count), ...keys.slice(0, i).map((earlier) => ne(key, earlier))]),
          termAt(key),
          0n,
        ),
      ),
    );
  }

  /** A sum that exceeds its terms at the known keys has a positive term at some other key. */
  private findTerm(
    sum: Int,
    termAt: (key: Int) => Int,
    { fold: { count }, index, keys }: Pick<Described, 'fold' | 'index' | 'keys'>,
  ): void {
    const other = variable(
      `#term ${labelOf(apply({ name: '#term', range: index.range }, [sum, ...keys]) as Node)}`,
      index.range,
    );
    const isPositive = and(
      isIndexBelow(other, count),
      gt(termAt(other), 0n),
      ...keys.map((key) => ne(other, key)),
    );
    this.tell(implies(not(le(sum, this.partAt(keys, count, termAt))), isPositive));
  }

  /** Where the goal compares sums over the same keys, their difference is a sum too. */
  private compareSums(): void {
    for (const { op, args } of this.inGoal) {
      if (op !== 'le' && op !== 'eq') continue;
      const { atoms, coefficients } = linear(args[0] as Int);
      const sums = atoms.flatMap((atom, i) =>
        this.folds.get(atom)?.fold.isSum
          ? [{ ...this.folds.get(atom)!, weight: coefficients[i] }]
          : [],
      );
      const alike = sums.filter(({ fold }) => fold.count === sums[0].fold.count);
      if (alike.length < 2) continue;
      const together = { ...alike[0], keys: [...new Set(alike.flatMap(({ keys }) => keys))] };
      for (const sign of [1n, -1n]) {
        const combined = (part: (fold: Fold) => Term): Int =>
          weightedSum(
            alike.map(({ fold }) => part(fold) as Int),
            alike.map(({ weight }) => sign * weight),
          );
        this.findTerm(
          combined(({ value }) => value),
          (key) => combined((fold) => fold.at(key)),
          together,
        );
      }
    }
  }
}

/**
 * Gives the sink facts about the folds in the goal and the conditions, and says whether there are
 * any folds. `withoutNegatives` are sums of which no term is negative, or for sums of sums no
 * innermost term.
 */
export function describeFolds(
  goal: Bool,
  conditions: readonly Bool[],
  strength: FoldStrength,
  sink: FactSink,
  withoutNegatives: readonly Node[] = [],
): boolean {
  return new Describer(sink, goal, strength, new Set(withoutNegatives)).describe(conditions);
}
