// What the parts of a conjunction, and so of a disjunction, say about each other.
import {
  all, type Bool, exactQuotient, hasOp, type Int, isNode, type Node, not, splitContent, sub, substitute,
} from '../term/index.ts';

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

/** Inside each alternative, the other parts are true. Those are smaller than the part that they change, so nothing proves itself. */
function withSiblingsKnown(parts: readonly Node[]): Bool {
  const truths = new Map(parts.map((part) => (part.op === 'not' ? [part.args[0], false] : [part, true])));
  const image = overLiterals((condition) => truths.get(condition));
  return all(parts.map((part) => {
    const [denied] = part.args;
    return part.op === 'not' && hasOp(denied, 'and') ? not(all((denied.args as Bool[]).map(image))) : part;
  }));
}

/** Whether the others fail when an equation holds because it makes a product zero, as with `x =/= 0 and x * y > max`. */
function failsAtZero(equation: Node, others: readonly Node[]): boolean {
  const [form, value] = equation.args as [Node, bigint];
  const zero = splitContent(sub(form, value) as Node).rest;
  return overLiterals((condition) => {
    const [product, limit] = condition.args as [Int, bigint];
    if (condition.op !== 'le' || !hasOp(product, 'product')) return undefined;
    const isZero = exactQuotient(product, zero) !== undefined || substitute<Int>(product, new Map([[form, value]])) === 0n;
    return isZero ? 0n <= limit : condition;
  })(all(others)) === false;
}

export function simplerConjunction(conjunction: Node): Bool {
  const parts = conjunction.args as Node[];
  const pruned = withSiblingsKnown(parts);
  if (pruned !== conjunction) return pruned;
  const without = (part: Node): Node[] => parts.filter((other) => other !== part);
  const mayBoundProduct = (part: Node): boolean =>
    part.op === 'le' ? hasOp(part.args[0], 'product') : part.op === 'not' && (hasOp(part.args[0], 'and') || mayBoundProduct(part.args[0] as Node));
  if (!parts.some(mayBoundProduct)) return conjunction;
  const implied = parts.find((part) => part.op === 'not' && hasOp(part.args[0], 'eq') && failsAtZero(part.args[0], without(part)));
  return implied ? all(without(implied)) : conjunction;
}
