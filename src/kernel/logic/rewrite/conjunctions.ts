// What the parts of a conjunction, and so of a disjunction, say about each other.
import {
  all,
  type Bool,
  eq,
  exactQuotient,
  hasOp,
  INTEGERS,
  intersect,
  isEmpty,
  isNode,
  le,
  type Node,
  not,
  occursIn,
  type Ranges,
  splitContent,
  sub,
} from '../../term/index.ts';
import { boundsStatedBy, type Facts } from './facts.ts';
import { rangesUnder } from './path-ranges.ts';

/** Each part is compared with all the others, so longer conjunctions are left as they are. */
const MAX_COMPARED_PARTS = 4;

/** A map over the conditions below the connectives. */
function overLiterals(replace: (condition: Node) => Bool | undefined): (condition: Bool) => Bool {
  const images = new Map<Node, Bool>();
  const rebuilt = (node: Node): Bool => {
    if (node.op === 'not') return not(image(node.args[0] as Bool));
    return node.op === 'and' ? all((node.args as Bool[]).map(image)) : node;
  };
  const image = (condition: Bool): Bool => {
    if (!isNode(condition)) return condition;
    if (!images.has(condition)) images.set(condition, replace(condition) ?? rebuilt(condition));
    return images.get(condition)!;
  };
  return image;
}

/**
 * Inside each alternative, the other parts are true. Those are smaller than the part that they
 * change, so nothing proves itself.
 */
function withSiblingsKnown(parts: readonly Node[]): Bool {
  const truths = new Map(
    parts.map((part) => (part.op === 'not' ? [part.args[0], false] : [part, true])),
  );
  const image = overLiterals((condition) => truths.get(condition));
  return all(
    parts.map((part) => {
      const [denied] = part.args;
      return part.op === 'not' && hasOp(denied, 'and')
        ? not(all((denied.args as Bool[]).map(image)))
        : part;
    }),
  );
}

/**
 * Whether the others fail by their ranges once a bound is broken, as `x * y > max` does when
 * `x =/= 0` is.
 */
function followsFrom(bound: Node, others: readonly Node[], facts: Facts, ranges: Ranges): boolean {
  const stated = boundsStatedBy(not(bound) as Node);
  if (!stated || stated.range === INTEGERS) return false;
  const { form } = stated;
  const range = intersect(ranges(form), stated.range);
  const vanishing =
    range.lo === range.hi ? splitContent(sub(form, range.lo as bigint) as Node).rest : undefined;
  let narrowed: Ranges | undefined;
  return (
    !isEmpty(range) &&
    overLiterals((condition) => {
      if (condition.op !== 'le' && condition.op !== 'eq') return undefined;
      const compare = condition.op === 'le' ? le : eq;
      const [side, limit] = condition.args as [Node, bigint];
      if (vanishing && side.op === 'product' && exactQuotient(side, vanishing) !== undefined)
        return compare(0n, limit);
      return occursIn(form, side)
        ? compare(side, limit, (narrowed ??= rangesUnder(facts.withBounds(form, range))))
        : condition;
    })(all(others)) === false
  );
}

export function simplerConjunction(conjunction: Node, facts: Facts, ranges: Ranges): Bool {
  const parts = conjunction.args as Node[];
  const pruned = withSiblingsKnown(parts);
  if (pruned !== conjunction || parts.length > MAX_COMPARED_PARTS) return pruned;
  const bounds = parts.flatMap((part) => boundsStatedBy(part) ?? []);
  if (
    bounds.some((a) =>
      bounds.some((b) => a.form === b.form && isEmpty(intersect(a.range, b.range))),
    )
  )
    return false;
  const without = (part: Node): Node[] => parts.filter((other) => other !== part);
  const implied = parts.find((part) => followsFrom(part, without(part), facts, ranges));
  return implied ? all(without(implied)) : conjunction;
}
