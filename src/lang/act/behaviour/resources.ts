// What a behaviour takes for granted about the gas, the depth and the warm slots that its caller
// gives it.
import { asked, mayRun, type Path, SENDS_MESSAGES, STANDING } from '../../../kernel/evm/index.ts';
import type { Stage } from '../../../kernel/proof/index.ts';
import type { SpecContext } from '../context.ts';
import { namesIn } from '../names.ts';
import type { Expression } from '../syntax.ts';
import { type Outline, outlineOf } from './outline.ts';

const KLAB_GAS = asked('klab', 'klab: gas suffices unless a condition names `VGas`.');

const sendsMessages = ({ contract, entryPoint }: Outline): boolean =>
  mayRun(
    (entryPoint.kind === 'constructor' ? contract.creation! : contract.runtime).bytes,
    SENDS_MESSAGES,
  );

/**
 * A cost is that of a fresh transaction. Any other call may find anything warm, by an access list
 * or an earlier call.
 */
export const startsCold = ({ behaviour }: Outline, { isKlab }: SpecContext): boolean =>
  isKlab || behaviour.gas !== undefined;

/**
 * What a behaviour with a `gas` section says of calls that do not start cold, if warmth can change
 * more than their cost.
 */
export function withoutCost(outline: Outline, context: SpecContext): Outline | undefined {
  const { behaviour, conditioned, definitions, level, mayBeStatic, isCanonical } = outline;
  const { gas } = behaviour;
  if (!gas || context.isKlab || !(sendsMessages(outline) || conditioned.has('VGas')))
    return undefined;
  const left = gas.kind === 'rewrite' && outline.finals.has(gas.after) ? namesIn([gas.after]) : [];
  const speaksOfCost = (line: Expression): boolean =>
    namesIn([line], definitions).some((name) => left.includes(name));
  const [ofCost, postconditions] = [true, false].map((wanted) =>
    behaviour.postconditions.filter((line) => speaksOfCost(line) === wanted),
  );
  // A final value that only such a line spoke of must still be spoken of.
  const finals = [...outline.finals].filter(
    (final) => final.kind === 'name' && !left.includes(final.name) && ofCost.length > 0,
  );
  const named = finals.map((final): Expression => ({
    kind: 'binary',
    operator: '==',
    left: final,
    right: final,
    span: final.span,
  }));
  return {
    ...outlineOf(
      { ...behaviour, gas: undefined, postconditions: [...postconditions, ...named] },
      context,
    ),
    level,
    mayBeStatic,
    isCanonical,
  };
}

/**
 * A call that succeeds is held to the behaviour whatever its gas and depth, so also where an inner
 * message has starved.
 */
export function starvedRuns(
  { conditioned }: Outline,
  { isKlab }: SpecContext,
  after: Stage['after'],
): Stage['starved'] {
  const scarcity = { gas: !conditioned.has('VGas'), depth: !conditioned.has('VCallDepth') };
  if (isKlab || !(scarcity.gas || scarcity.depth)) return undefined;
  return { ...scarcity, after };
}

/**
 * Only a claim that the call succeeds, or that says why it fails, needs its caller to give it
 * enough.
 */
export function relyOnResources(outline: Outline, context: SpecContext, path: Path): void {
  const { behaviour, conditioned } = outline;
  if (context.isKlab && !conditioned.has('VGas')) path.relyOn(KLAB_GAS);
  if (context.isKlab || (behaviour.kind === 'failure' && behaviour.reverts.length === 0)) return;
  if (!conditioned.has('VGas')) path.relyOn(STANDING.gas);
  if (!conditioned.has('VCallDepth') && sendsMessages(outline)) path.relyOn(STANDING.depth);
}
