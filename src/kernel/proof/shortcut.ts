// What the rules that stand in for running code have in common.
import {
  type Effect,
  type Extension,
  type Frame,
  InfeasiblePath,
  type Machine,
  PROVED,
  type Transition,
} from '../evm/index.ts';
import type { Bool } from '../term/index.ts';
import type { SymbolicPath } from './symbolic-path.ts';

/**
 * Thrown by a shortcut or a heuristic that finds a guess of its own wrong, once it has mended it.
 * The exploration starts afresh.
 */
export class Restart extends Error {}

/** A rule that applies wherever `attempt` gives an effect. */
export function attempting<Subject>(
  name: string,
  attempt: (subject: Subject, machine: Machine) => Effect | undefined,
): Transition<Subject> {
  let effect: Effect | undefined;
  return {
    name,
    when: (subject, machine) => (effect = attempt(subject, machine)) !== undefined,
    effect: () => effect!,
  };
}

/** The same rules, telling `onUse` the name of each that applies. */
export function tracked(
  { opcodes, stopsIn, ...tasks }: Extension,
  onUse: (name: string) => void,
): Extension {
  const watched = (rule: Transition<never>): Transition<never> => ({
    ...rule,
    effect: (subject, machine) => {
      onUse(rule.name);
      return rule.effect(subject, machine);
    },
  });
  for (const { name } of opcodes ?? []) onUse(name);
  return {
    opcodes,
    stopsIn,
    ...Object.fromEntries(
      Object.entries(tasks).map(([kind, rules]) => [kind, rules?.map(watched)]),
    ),
  };
}

/** A copy of the frame with other contents, since rules change nothing themselves. */
export const frameWith = (
  frame: Frame,
  changes: Partial<Pick<Frame, 'pc' | 'stack' | 'memory' | 'returnData'>>,
): Frame => Object.assign(frame.clone(), changes);

/**
 * What `compute` gives where the condition holds too. It must not split the path, which is left as
 * it was.
 */
export function supposing<T>(path: SymbolicPath, condition: Bool, compute: () => T): T {
  const { state } = path;
  try {
    path.assume(condition, PROVED.case);
    return compute();
  } finally {
    path.state = state;
  }
}

/** Nothing if the work finds that no run takes the path. */
export function unlessImpossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof InfeasiblePath) return undefined;
    throw error;
  }
}

/** The path, with some of its methods replaced. */
export function pathWith<P extends object>(path: P, methods: Partial<P>): P {
  return new Proxy(path, {
    get(target, key) {
      const member: unknown = Reflect.get(methods, key) ?? Reflect.get(target, key);
      return typeof member === 'function' ? (member.bind(target) as unknown) : member;
    },
  });
}
