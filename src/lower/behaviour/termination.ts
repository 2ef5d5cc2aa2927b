// A loop that never ends runs out of gas, so a behaviour that says that the call succeeds says that
// its loops end.
import { textOf } from '../../base/span.ts';
import type { Machine } from '../../kernel/evm/index.ts';
import {
  type ClaimPath,
  InferredMeasure,
  stackProgress,
  type SymbolicPath,
} from '../../kernel/proof/index.ts';
import { all, and, type Bool, eq, ge, type Int, lt, or } from '../../kernel/term/index.ts';
import type { Measure } from '../../spec/behaviour.ts';
import type { Evaluator } from '../../spec/evaluate.ts';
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
 * Whether a list of measures has gone down: the first that differs has, from a value that was not
 * negative.
 */
function hasDecreased(
  [before, ...laterBefore]: readonly Int[],
  [after, ...laterAfter]: readonly Int[],
): Bool {
  return (
    before !== undefined &&
    or(
      and(ge(before, 0n), lt(after, before)),
      and(eq(after, before), hasDecreased(laterBefore, laterAfter)),
    )
  );
}

export function requireDecrease(
  { items, span }: Measure,
  before: Evaluator,
  after: Evaluator,
  path: ClaimPath,
): void {
  const [earlier, later] = [before, after].map((evaluator) =>
    items.map((item) => evaluator.int(item)),
  );
  const statement = `\`${items.map((item) => textOf(item.span)).join(', ')}\` is not negative and goes down in each round`;
  path.require({ holds: hasDecreased(earlier, later), statement, span });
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
