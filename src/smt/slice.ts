import { type Bool, isNode, type Node, subterms, unknownsOf } from '../term/index.ts';

const valuesMemo = new WeakMap<Node, readonly Node[]>();

/** The unknowns that a condition compares, without those that only say where a value is stored. */
function valuesIn(condition: Bool): readonly Node[] {
  if (!isNode(condition)) return [];
  let values = valuesMemo.get(condition);
  if (!values) {
    values = subterms([condition], (node) => node.op !== 'apply').filter(({ op }) => op === 'variable' || op === 'apply' || op === 'flag');
    valuesMemo.set(condition, values);
  }
  return values;
}

function reachable(conditions: readonly Bool[], goal: Bool, linksOf: (condition: Bool) => readonly Node[], steps: number): Bool[] {
  const reached = new Set(linksOf(goal));
  let taken = new Set<Bool>();
  for (let step = 0; step < steps; step++) {
    const next = new Set(conditions.filter((condition) => linksOf(condition).some((link) => reached.has(link))));
    if (next.size === taken.size) break;
    taken = next;
    for (const condition of taken) for (const link of linksOf(condition)) reached.add(link);
  }
  return [...taken];
}

/** Ways to leave out conditions that probably have no bearing on a goal. A part that has no solution proves that the whole has none. */
export const slices = {
  /** Conditions that speak only of values in the goal. */
  inner(conditions: readonly Bool[], goal: Bool): Bool[] {
    const values = new Set(valuesIn(goal));
    return conditions.filter((condition) => valuesIn(condition).every((value) => values.has(value)));
  },
  near: (conditions: readonly Bool[], goal: Bool): Bool[] => reachable(conditions, goal, valuesIn, 1),
  connected: (conditions: readonly Bool[], goal: Bool): Bool[] => reachable(conditions, goal, unknownsOf, Infinity),
  whole: (conditions: readonly Bool[]): Bool[] => [...conditions],
};
