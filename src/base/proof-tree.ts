// A proof as plain data. The kernel grows it and concludes from it, and the report draws it.

/** What follows a node. */
export type PathEnd =
  /** Nothing yet: the node is waiting, or the exploration ended before its turn. */
  | 'unexplored'
  /** Two nodes, one for each case of a condition. */
  | 'split'
  /** A node that stands for this one and others. */
  | 'merged'
  /** In a replay, the node of the next call. */
  | 'continued'
  /** The claim asks no more of the path, whose last call has ended in this way. */
  | 'succeeds'
  | 'reverts'
  /** The same, where the claim has run no code. */
  | 'closed'
  /** Another path stands for the rest of its runs, as at the head of a loop with an invariant. */
  | 'covered'
  /** Its conditions contradict each other. */
  | 'impossible'
  /** These three stay, even if the path goes on from there. */
  | 'bounded'
  | 'open'
  | 'refuted';

/** A stretch of a path, from the start, a split or a merge up to the next or to the path's end. */
export interface ProofNode<Formula> {
  /** Earlier nodes: none for the root, several where paths were merged. */
  readonly parents: readonly number[];
  /** For a case of a split, what holds in it. */
  readonly condition?: Formula;
  /** How often the path has split at this place, this time included. */
  readonly round: number;
  /** How many steps the machine began in it. One that splits is begun again in the other case. */
  readonly steps: number;
  /** The names of the rules that stood in for running code. */
  readonly shortcuts: readonly string[];
  readonly ending: PathEnd;
  /** Why it is covered, bounded, open or refuted. */
  readonly note?: string;
}

/** A conjunct of an obligation. */
export interface Goal<Formula> {
  readonly holds: Formula;
  /** Where it was tried: in the requirement's node, or in a case of it. */
  readonly node: number;
  /**
   * Absent unless it has been shown. With `cases` it is required again in each case of a split.
   * With `contradiction` its path turned out to be impossible before the goal was assumed.
   */
  readonly closedBy?: 'rewriting' | 'solver' | 'cases' | 'contradiction';
}

/** An obligation as it came up on one path, and the goals that it came to there. */
export interface Requirement<Formula, Place> {
  readonly node: number;
  readonly statement: string;
  readonly place?: Place;
  readonly holds: Formula;
  readonly goals: readonly Goal<Formula>[];
}

/**
 * All that one exploration or one replay of a claim did. For a claim that `min(x, y) <= x`, the
 * root splits into nodes for `x < y` and `x >= y`. Each ends in `succeeds` and has one requirement,
 * whose goal is closed by rewriting. A node comes after its parents. Formulas are terms in the
 * kernel, and whatever `written` makes of them elsewhere.
 */
export interface ProofTree<Formula, Place> {
  readonly kind: 'proof' | 'replay';
  /** That of the claim. */
  readonly title: string;
  readonly nodes: readonly ProofNode<Formula>[];
  readonly requirements: readonly Requirement<Formula, Place>[];
}

export const isFailing = (ending: PathEnd): boolean =>
  ending === 'refuted' || ending === 'open' || ending === 'bounded';

export const isShown = ({ goals }: Requirement<unknown, unknown>): boolean =>
  goals.every(({ closedBy }) => closedBy !== undefined);

/** The same tree with its formulas and places in another form, such as text. */
export function written<Formula, Place, NewFormula, NewPlace>(
  tree: ProofTree<Formula, Place>,
  formulaOf: (formula: Formula) => NewFormula,
  placeOf: (place: Place) => NewPlace,
): ProofTree<NewFormula, NewPlace> {
  return {
    ...tree,
    nodes: tree.nodes.map(({ condition, ...node }) =>
      condition === undefined ? node : { ...node, condition: formulaOf(condition) },
    ),
    requirements: tree.requirements.map(({ place, holds, goals, ...requirement }) => ({
      ...requirement,
      ...(place !== undefined && { place: placeOf(place) }),
      holds: formulaOf(holds),
      goals: goals.map((goal) => ({ ...goal, holds: formulaOf(goal.holds) })),
    })),
  };
}
