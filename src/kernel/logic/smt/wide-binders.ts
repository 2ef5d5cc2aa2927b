// A model cannot try all 2^160 addresses. But in a model every table is finite, so a binder over
// them is a closed problem.
import {
  all,
  apply,
  type Bool,
  clamp,
  eq,
  instantiate,
  type Int,
  intArgs,
  isBoundVariable,
  isConstant,
  isUnknown,
  ite,
  type Model,
  ne,
  type Node,
  not,
  ownRange,
  transformer,
  variable,
  type WideBinders,
} from '../../term/index.ts';
import type { Budget } from '../budget.ts';
import { solve } from './solver.ts';

/** A sum with more terms than this that are not zero is not computed. */
const MAX_TERMS = 64;

/** The binder's body at an index, with each table written out as cases. */
function bodyIn(model: Model, binder: Node, index: Node): Int | Bool {
  return transformer((node, image) => {
    if (!isUnknown(node) || isBoundVariable(node) || node === index) return undefined;
    const args = intArgs(node).map(image) as Int[];
    if (args.every(isConstant))
      return model.evaluate(node.op === 'apply' ? apply(node.symbol, args) : node);
    return model
      .entries(node.symbol)
      .reduce<Int>(
        (others, entry) =>
          ite(all(args.map((arg, i) => eq(arg, entry.args[i]))), entry.value, others),
        clamp(0n, node.range),
      );
  })(instantiate(binder, index));
}

export function wideBinders(simplify: (condition: Bool) => Bool, budget: Budget): WideBinders {
  return (binder, model) => {
    const index = variable('#index', { lo: 0n, hi: model.int(intArgs(binder)[1]) - 1n });
    const body = bodyIn(model, binder, index);
    const isException = binder.op === 'forall' ? not(body as Bool) : ne(body as Int, 0n);
    const conditions: Bool[] = [];
    let sum = 0n;
    while (conditions.length < MAX_TERMS) {
      const answer = solve(
        { conditions, goal: simplify(isException), ranges: ownRange, simplify, budget },
        'quick',
      );
      if (answer.kind === 'unsat') return binder.op === 'forall' || sum;
      if (answer.kind === 'unknown') return undefined;
      if (binder.op === 'forall') return false;
      sum += answer.model.int(body as Int);
      conditions.push(ne(index, answer.model.int(index)));
    }
    return undefined;
  };
}
