import { Map as SharedMap } from 'immutable';
import { exactly, type Int, INTEGERS, linear, type Node, type Range } from '../../term/index.ts';

/**
 * How many disjunctions and universal conditions, and how many bounded sums for each atom, are kept
 * at hand.
 */
const MAX_RELATED = 8;

export function boundsStatedBy(literal: Node): { form: Node; range: Range } | undefined {
  const isDenied = literal.op === 'not';
  const { op, args } = isDenied ? (literal.args[0] as Node) : literal;
  if (op !== 'le' && op !== 'eq') return undefined;
  const [form, limit] = args as [Node, bigint];
  if (op === 'eq') return { form, range: isDenied ? INTEGERS : exactly(limit) };
  return {
    form,
    range: isDenied ? { lo: limit + 1n, hi: Infinity } : { lo: -Infinity, hi: limit },
  };
}

/**
 * What a path is known to satisfy, indexed for the simplifier: conditions that hold, bounds on
 * linear forms, and terms that equal simpler ones. After a branch on `x - y <= 5`, the form `x -
 * y` has that upper bound, which decides `x - y <= 9` by a look-up. Paths share it, so every
 * change gives a new one.
 */
export class Facts {
  static readonly none = new Facts(SharedMap(), SharedMap(), SharedMap(), SharedMap(), [], []);

  private constructor(
    private readonly literals: SharedMap<number, Node>,
    private readonly bounds: SharedMap<number, Range>,
    private readonly sumsByAtom: SharedMap<number, readonly Node[]>,
    private readonly replacements: SharedMap<number, Int>,
    /** Looked at again after each new fact, which may leave one alternative. */
    readonly recentDisjunctions: readonly Node[],
    readonly recentUniversals: readonly Node[],
  ) {}

  /** Whether a condition that is not a negation is known to hold or known to fail. */
  truthOf(condition: Node): boolean | undefined {
    const literal = this.literals.get(condition.id);
    return literal && literal === condition;
  }

  boundsOf(form: Node): Range | undefined {
    return this.bounds.get(form.id);
  }

  boundedSumsWith(atom: Node): readonly Node[] {
    return this.sumsByAtom.get(atom.id) ?? [];
  }

  replacementOf(atom: Node): Int | undefined {
    return this.replacements.get(atom.id);
  }

  known(): Iterable<Node> {
    return this.literals.values();
  }

  withLiteral(literal: Node): Facts {
    const condition = literal.op === 'not' ? (literal.args[0] as Node) : literal;
    const universals =
      literal.op === 'forall'
        ? [literal, ...this.recentUniversals].slice(0, MAX_RELATED)
        : this.recentUniversals;
    return new Facts(
      this.literals.set(condition.id, literal),
      this.bounds,
      this.sumsByAtom,
      this.replacements,
      this.recentDisjunctions,
      universals,
    );
  }

  withBounds(form: Node, range: Range): Facts {
    let sumsByAtom = this.sumsByAtom;
    if (form.op === 'sum' && !this.bounds.has(form.id)) {
      for (const atom of linear(form).atoms)
        sumsByAtom = sumsByAtom.set(
          atom.id,
          [form, ...this.boundedSumsWith(atom)].slice(0, MAX_RELATED),
        );
    }
    return new Facts(
      this.literals,
      this.bounds.set(form.id, range),
      sumsByAtom,
      this.replacements,
      this.recentDisjunctions,
      this.recentUniversals,
    );
  }

  withReplacement(atom: Node, value: Int): Facts {
    return new Facts(
      this.literals,
      this.bounds,
      this.sumsByAtom,
      this.replacements.set(atom.id, value),
      this.recentDisjunctions,
      this.recentUniversals,
    );
  }

  withDisjunction(literal: Node): Facts {
    const recent = [literal, ...this.recentDisjunctions].slice(0, MAX_RELATED);
    return new Facts(
      this.literals,
      this.bounds,
      this.sumsByAtom,
      this.replacements,
      recent,
      this.recentUniversals,
    );
  }
}
