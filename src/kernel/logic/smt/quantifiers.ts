// Z3 sees no quantifier. A binder is an opaque value, tied to its body at a witness and at the
// indices that the problem mentions.
import {
  add,
  addAll,
  and,
  type Bool,
  eq,
  exactQuotient,
  gt,
  hasOp,
  implies,
  instantiate,
  type Int,
  intArgs,
  isNode,
  isSameFunction,
  ite,
  le,
  linear,
  lt,
  mul,
  type Node,
  not,
  occursIn,
  ownRange,
  type Ranges,
  splitContent,
  sub,
  subterms,
  type Term,
  total,
  variable,
} from '../../term/index.ts';

/** A binder whose count cannot exceed this is described at every index. */
const MAX_LISTED = 64n;
/** A sum of a known number of terms is written out up to the length of an unrolled loop. */
const MAX_SUMMED = 4096n;

/** The values of `index` at which `pattern` has the shape of `term`. */
export function indicesMatching(pattern: Term, term: Term, index: Node): Int[] {
  if (pattern === index) return [term as Int];
  if (!isNode(pattern) || !occursIn(index, pattern)) return [];
  if (pattern.op === 'sum') {
    const { atoms, coefficients } = linear(pattern);
    const i = atoms.findIndex((atom) => occursIn(index, atom));
    const share = exactQuotient(
      sub(term as Int, sub(pattern, mul(coefficients[i], atoms[i]))),
      coefficients[i],
    );
    return share === undefined
      ? []
      : indicesMatching(atoms[i], share, index).filter((value) => !occursIn(index, value));
  }
  if (
    !hasOp(term, pattern.op) ||
    !isSameFunction(term, pattern) ||
    term.args.length !== pattern.args.length
  ) {
    return pattern.op === 'mod' ? indicesMatching(pattern.args[0], term, index) : [];
  }
  const clashes = pattern.args.some(
    (part, i) => !isNode(part) && !isNode(term.args[i]) && part !== term.args[i],
  );
  return clashes
    ? []
    : pattern.args.flatMap((part, i) => indicesMatching(part, term.args[i], index));
}

const isApplication = (node: Node): boolean => node.op === 'apply';

/**
 * Applications to the values of others, such as a mapping read at an array's element, if there are
 * any: they say most about an index.
 */
function outermostApplications(terms: readonly Term[]): Node[] {
  const applications = subterms(terms).filter(isApplication);
  const nested = applications.filter(({ args }) => subterms(args).some(isApplication));
  return nested.length > 0 ? nested : applications;
}

/** The indices at which a binder's body reads what the problem reads. */
export function relevantIndices(
  binder: Node,
  applications: readonly Node[],
  patterns = subterms([binder.args[2]]).filter(isApplication),
): Int[] {
  const index = binder.args[0] as Node;
  return [
    ...new Set(
      patterns.flatMap((pattern) =>
        applications.flatMap((application) => indicesMatching(pattern, application, index)),
      ),
    ),
  ];
}

/**
 * The indices at which an equation in a binder's body holds, as `exists(k : uint8, k == v)` has
 * one.
 */
function solvingIndices({ args: [index, , body] }: Node): Int[] {
  const equations = subterms([body], ({ op }) => op === 'not' || op === 'and')
    .filter(({ op }) => op === 'eq')
    .map(intArgs);
  return equations
    .filter(([form]) => linear(form).atoms.includes(index as Node))
    .flatMap(([form, value]) => indicesMatching(form, value, index as Node));
}

/** Of two sums of the same terms, none negative, the longer holds the shorter and its next term. */
function isPartOf(sum: Node, other: Node): Bool {
  const count = intArgs(sum)[1];
  return implies(
    and(le(0n, count), lt(count, intArgs(other)[1])),
    le(add(sum, instantiate(other, count) as Int), other),
  );
}

/** A sum that counts, or adds one amount where a condition holds, is at most that at each index. */
export function ceilingOf(count: Int, term: Int, index: Node): Int | undefined {
  const { content, rest } = isNode(term) ? splitContent(term) : { content: 0n, rest: term };
  if (content <= 0n || !hasOp(rest, 'ite') || rest.args[2] !== 0n) return undefined;
  const amount = rest.args[1] as Int;
  return occursIn(index, amount) || ownRange(amount).lo < 0n
    ? undefined
    : mul(content, mul(count, amount));
}

/**
 * Describes the binders of one problem, a round at a time, since each instance may mention new
 * indices.
 */
export class Instantiator {
  private readonly described = new Map<Node, Set<Int>>();
  private readonly witnesses: Node[] = [];
  private readonly unfolded = new Set<Int>();

  /**
   * With a `focus`, a universal condition is used only where it speaks of the very values that
   * these terms read.
   */
  constructor(
    private readonly ranges: Ranges,
    /**
     * A lemma's condition on a witness is a problem of its own, in which that witness is no longer
     * free to choose.
     */
    private readonly taken: ReadonlySet<Node>,
    private readonly focus?: readonly Term[],
  ) {}

  /** A variable that occurs nowhere else in the problem. */
  readonly witness = (): Node => {
    let fresh = variable(`#witness ${this.witnesses.length}`);
    while (this.taken.has(fresh)) fresh = variable(`${fresh.symbol.name}'`);
    this.witnesses.push(fresh);
    return fresh;
  };

  newAxioms(nodes: readonly Node[]): Bool[] {
    const applications = nodes.filter((node) => node.op === 'apply');
    const totals = nodes.filter((node) => node.op === 'total');
    return [
      ...nodes
        .filter((node) => node.op === 'forall')
        .flatMap((binder) => this.universal(binder, applications)),
      ...totals
        .filter((sum) => !this.described.has(sum))
        .flatMap((sum) => this.summed(sum, totals)),
    ];
  }

  private listedIndices(count: Int): bigint[] | undefined {
    const { hi } = this.ranges(count);
    return hi <= MAX_LISTED
      ? Array.from({ length: Math.max(0, Number(hi)) }, (_, i) => BigInt(i))
      : undefined;
  }

  private universal(binder: Node, applications: readonly Node[]): Bool[] {
    const count = intArgs(binder)[1];
    const holdsAt = (index: Int): Bool => {
      const isIndex = and(le(0n, index), lt(index, count));
      return isIndex === false || implies(isIndex, instantiate(binder, index) as Bool);
    };
    const listed = this.focus ? undefined : this.listedIndices(count);
    const axioms: Bool[] = [];
    if (!this.described.has(binder)) {
      this.described.set(binder, new Set());
      axioms.push(implies(and(...(listed ?? [this.witness()]).map(holdsAt)), binder));
    }
    const done = this.described.get(binder)!;
    const ends = isNode(count) ? [0n, sub(count, 1n)] : [];
    const focused =
      this.focus &&
      relevantIndices(
        binder,
        outermostApplications(this.focus),
        outermostApplications([binder.args[2]]),
      );
    for (const index of focused ??
      listed ?? [
        ...relevantIndices(binder, applications),
        ...solvingIndices(binder),
        ...this.witnesses,
        ...ends,
      ]) {
      if (!done.has(index)) axioms.push(implies(binder, holdsAt(index)));
      done.add(index);
    }
    return axioms;
  }

  private summed(sum: Node, totals: readonly Node[]): Bool[] {
    this.described.set(sum, new Set());
    const count = intArgs(sum)[1];
    const termAt = (index: Int): Int => instantiate(sum, index) as Int;
    const listed = this.listedIndices(count);
    if (listed)
      return [eq(sum, addAll(listed.map((index) => ite(lt(index, count), termAt(index), 0n))))];
    if (!isNode(count))
      return count <= MAX_SUMMED
        ? [eq(sum, addAll(Array.from({ length: Number(count) }, (_, i) => termAt(BigInt(i)))))]
        : [];
    const probe = variable('#probe');
    const alike = totals.filter(
      (other) => other !== sum && instantiate(other, probe) === termAt(probe),
    );
    const axioms = [
      implies(not(gt(count, 0n)), eq(sum, 0n)),
      ...alike.map((other) => implies(eq(count, intArgs(other)[1]), eq(sum, other))),
    ];
    if (ownRange(termAt(probe)).lo >= 0n)
      axioms.push(...alike.flatMap((other) => [isPartOf(sum, other), isPartOf(other, sum)]));
    const ceiling = ceilingOf(count, termAt(probe), probe);
    if (ceiling !== undefined) axioms.push(implies(le(0n, count), le(sum, ceiling)));
    if (this.unfolded.has(sum)) return axioms;
    const shorter = total(sub(count, 1n), termAt);
    this.unfolded.add(shorter);
    return [...axioms, implies(gt(count, 0n), eq(sum, add(shorter, termAt(sub(count, 1n)))))];
  }
}
