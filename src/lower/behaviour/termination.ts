// A loop that never ends runs out of gas, so a behaviour that says that the call succeeds says that
// its loops end.
import type { Machine } from '../../kernel/evm/index.ts';
import { InferredMeasure, stackProgress, type SymbolicPath } from '../../kernel/proof/index.ts';
import { all, type Bool } from '../../kernel/term/index.ts';
import { requireDecrease } from '../loop-sections.ts';
import type { Invocation } from './invocation.ts';
import type { PreState } from './pre-state.ts';

/** When the behaviour would be broken if the loop that the machine is in ran for ever. */
export function mustEnd({ pre, conditions }: Invocation, { frame }: Machine): Bool {
  const { kind, reverts } = pre.behaviour;
  // A caller may catch the failure and go on, and a reason for failing is not that gas ran out.
  if (frame!.parent || reverts.length > 0) return true;
  return kind !== 'failure' && all(conditions.map(({ value }) => value));
}

/**
 * Requires that an act is nearer to its end where it is applied to itself, with its names as `site`
 * has them.
 */
export type Descent = (site: PreState, machine: Machine) => void;

export function descentFrom(invocation: Invocation): Descent {
  const { pre, start } = invocation;
  const { measure, fragment } = pre.behaviour;
  const inferred = new InferredMeasure();
  return (site, machine) => {
    const path = machine.path as SymbolicPath;
    if (measure) return requireDecrease(measure, pre.again().evaluator, site.evaluator, path);
    const progress = stackProgress(start!.items, machine.frame!.stack.toReversed(), path);
    return inferred.require(progress, path, mustEnd(invocation, machine), fragment!.span);
  };
}
