import { type Bool, LimitError, type Node, type Ranges, type Term } from '../../term/index.ts';

/** What a procedure may ask about the path that it rewrites on. */
export interface Context {
  readonly range: Ranges;
  simplify(term: Term): Term;
  /** True only if the condition holds on the path. It may ask a solver. */
  shows(condition: Bool): boolean;
}

/**
 * A rewrite whose left side no pattern can describe, such as any number of Newton steps from any
 * first guess. It gives a term that equals the node on the path, or nothing.
 */
export type Procedure = (node: Node, context: Context) => Term | undefined;

/** For what depends on a node alone, and so is the same on every path. */
export function perNode<T>(compute: (node: Node) => T): (node: Node) => T {
  const results = new WeakMap<Node, T>();
  return (node) => {
    if (!results.has(node)) results.set(node, compute(node));
    return results.get(node) as T;
  };
}

/** Nothing if it meets a limit, such as a power that is too large or a budget that is spent. */
export function unlessTooLarge<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof LimitError) return undefined;
    throw error;
  }
}
