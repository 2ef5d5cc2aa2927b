import {
  type Bool,
  isConstant,
  isNode,
  magnitude,
  type Node,
  subterms,
  unknownsOf,
} from '../../term/index.ts';
import { isNonlinear, LARGE } from './integers.ts';

const SHORT = 16;

const valuesMemo = new WeakMap<Node, readonly Node[]>();

/** The unknowns that a condition compares, without those that only say where a value is stored. */
function valuesIn(condition: Bool): readonly Node[] {
  if (!isNode(condition)) return [];
  let values = valuesMemo.get(condition);
  if (!values) {
    values = subterms([condition], (node) => node.op !== 'apply').filter(
      ({ op }) => op === 'variable' || op === 'apply' || op === 'flag',
    );
    valuesMemo.set(condition, values);
  }
  return values;
}

function reachable(
  conditions: readonly Bool[],
  goal: Bool,
  linksOf: (condition: Bool) => readonly Node[],
  steps: number,
): Bool[] {
  const reached = new Set(linksOf(goal));
  let taken = new Set<Bool>();
  for (let step = 0; step < steps; step++) {
    const next = new Set(
      conditions.filter((condition) => linksOf(condition).some((link) => reached.has(link))),
    );
    if (next.size === taken.size) break;
    taken = next;
    for (const condition of taken) for (const link of linksOf(condition)) reached.add(link);
  }
  return [...taken];
}

function within(conditions: readonly Bool[], scope: readonly Bool[]): Bool[] {
  const values = new Set(scope.flatMap(valuesIn));
  return conditions.filter((condition) => valuesIn(condition).every((value) => values.has(value)));
}

/** Whether the condition only keeps a value below the size of a word, or so. */
export function isWordBound(condition: Bool): boolean {
  const atom = isNode(condition) && condition.op === 'not' ? condition.args[0] : condition;
  if (
    !isNode(atom) ||
    atom.op !== 'le' ||
    !isConstant(atom.args[1]) ||
    magnitude(atom.args[1]) <= LARGE
  )
    return false;
  return atom.args[1] > 0n === (atom === condition);
}

/**
 * Ways to leave out conditions that probably have no bearing on a goal. A part that has no solution
 * proves that the whole has none.
 */
export const slices = {
  /** Conditions that speak only of values in the goal. */
  inner: (conditions: readonly Bool[], goal: Bool): Bool[] => within(conditions, [goal]),
  /** Also those on values that linear conditions tie to the goal. */
  linked(conditions: readonly Bool[], goal: Bool): Bool[] {
    const linear = conditions.filter((condition) => !subterms([condition]).some(isNonlinear));
    return within(conditions, [goal, ...reachable(linear, goal, valuesIn, Infinity)]);
  },
  /**
   * The last condition, which is what sets a path apart from the one before, and those that are
   * short.
   */
  latest: (conditions: readonly Bool[]): Bool[] =>
    conditions.filter(
      (condition, i) =>
        i === conditions.length - 1 || !isNode(condition) || condition.size <= SHORT,
    ),
  near: (conditions: readonly Bool[], goal: Bool): Bool[] =>
    reachable(conditions, goal, valuesIn, 1),
  connected: (conditions: readonly Bool[], goal: Bool): Bool[] =>
    reachable(conditions, goal, unknownsOf, Infinity),
  whole: (conditions: readonly Bool[]): Bool[] => [...conditions],
};
