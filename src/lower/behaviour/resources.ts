// What a behaviour takes for granted about the gas, the depth and the warm slots that its caller
// gives it.
import { mayRun, type Path, SENDS_MESSAGES, STANDING } from '../../kernel/evm/index.ts';
import type { Stage } from '../../kernel/proof/index.ts';
import { mentionsOf } from '../../spec/expression.ts';
import type { LinkedBehaviour } from './linked.ts';

const sendsMessages = ({ contract, entryPoint }: LinkedBehaviour): boolean =>
  mayRun(
    (entryPoint.kind === 'constructor' ? contract.creation! : contract.runtime).bytes,
    SENDS_MESSAGES,
  );

/**
 * A cost is that of a fresh transaction. Any other call may find anything warm, by an access list
 * or an earlier call.
 */
export const startsCold = ({ circumstances, gas }: LinkedBehaviour): boolean =>
  circumstances.startsCold || gas !== undefined;

/**
 * What a behaviour with a `gas` section says of calls that do not start cold, if warmth can change
 * more than their cost.
 */
export function withoutCost(behaviour: LinkedBehaviour): LinkedBehaviour | undefined {
  const { gas, circumstances, ensures } = behaviour;
  if (
    !gas ||
    circumstances.startsCold ||
    !(sendsMessages(behaviour) || circumstances.gas === 'named')
  )
    return undefined;
  const left = gas.kind === 'left' && gas.left.kind === 'open' ? gas.left.name : undefined;
  return {
    ...behaviour,
    gas: undefined,
    ensures: ensures.filter((line) => left === undefined || !mentionsOf(line).has(left)),
  };
}

/**
 * A call that succeeds is held to the behaviour whatever its gas and depth, so also where an inner
 * message has starved.
 */
export function starvedRuns(
  { circumstances }: LinkedBehaviour,
  after: Stage['after'],
): Stage['starved'] {
  const [gas, depth] = [circumstances.gas === 'any', circumstances.depth === 'any'];
  return gas || depth ? { gas, depth, after } : undefined;
}

/**
 * Only a claim that the call succeeds, or that says why it fails, needs its caller to give it
 * enough.
 */
export function relyOnResources(behaviour: LinkedBehaviour, path: Path): void {
  const { kind, reverts, circumstances } = behaviour;
  if (kind === 'failure' && reverts.length === 0) return;
  if (circumstances.gas === 'any') path.relyOn(STANDING.gas);
  if (circumstances.depth === 'any' && sendsMessages(behaviour)) path.relyOn(STANDING.depth);
}
