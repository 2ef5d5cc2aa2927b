// When the unknowns in a term were left open, and so whether it is the same in each round of a loop.
import { ANY_KEY, countsIn, OpenCount } from '../evm/index.ts';
import { foldOf } from '../logic/smt/folds.ts';
import {
  flag,
  isBool,
  type Node,
  substitute,
  type Term,
  unknownsOf,
  variable,
} from '../term/index.ts';

/** When each of the unknowns in a term was left open, for those that a run has left open. */
export const openingsIn = (term: Term): OpenCount[] =>
  unknownsOf(term).flatMap((unknown) => {
    const fold = foldOf(unknown);
    if (fold) return openingsIn(fold.at(variable('any index')));
    const { name } = unknown.symbol;
    return name.startsWith(ANY_KEY) ? [new OpenCount(Infinity)] : countsIn(name);
  });

/** Whether a term may have another value in another round of a loop that was entered at `since`. */
export const varies = (term: Term, since: OpenCount): boolean =>
  openingsIn(term).some((opened) => !opened.isBefore(since));

/** The same, leaving aside some unknowns. */
export function variesBeside(own: Iterable<Node>, term: Term, since: OpenCount): boolean {
  const steady = [...own].map((node, i): [Node, Node] => [
    node,
    isBool(node) ? flag(`steady ${i}`) : variable(`steady ${i}`, node.range),
  ]);
  return varies(substitute(term, new Map(steady)), since);
}
