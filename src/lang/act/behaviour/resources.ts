// What a behaviour takes for granted about the gas, the depth and the warm slots that its caller gives it.
import { asked, mayRun, type Path, SENDS_MESSAGES, STANDING } from '../../../kernel/evm/index.ts';
import type { Stage } from '../../../kernel/proof/index.ts';
import type { SpecContext } from '../context.ts';
import type { Outline } from './outline.ts';

const COLD_START = asked(
  'gas section',
  'A behaviour with a `gas` section speaks of calls that start with cold slots and accounts, as a transaction does.',
);
const KLAB_GAS = asked('klab', 'klab: gas suffices unless a condition names `VGas`.');

/** A cost is that of a fresh transaction. Any other call may find anything warm, by an access list or an earlier call. */
export const startsCold = ({ behaviour }: Outline, { isKlab }: SpecContext): boolean => isKlab || behaviour.gas !== undefined;

/** A call that succeeds is held to the behaviour whatever its gas and depth, so also where an inner message has starved. */
export function starvedRuns({ conditioned }: Outline, { isKlab }: SpecContext, after: Stage['after']): Stage['starved'] {
  const scarcity = { gas: !conditioned.has('VGas'), depth: !conditioned.has('VCallDepth') };
  if (isKlab || !(scarcity.gas || scarcity.depth)) return undefined;
  return { ...scarcity, after };
}

/** Only a claim that the call succeeds, or that says why it fails, needs its caller to give it enough. */
export function relyOnResources(outline: Outline, context: SpecContext, path: Path): void {
  const { behaviour, conditioned, contract, entryPoint } = outline;
  const code = entryPoint.kind === 'constructor' ? contract.creation! : contract.runtime;
  const sendsMessages = mayRun(code.bytes, SENDS_MESSAGES);
  if (behaviour.gas && !context.isKlab && (sendsMessages || conditioned.has('VGas'))) path.relyOn(COLD_START);
  if (context.isKlab && !conditioned.has('VGas')) path.relyOn(KLAB_GAS);
  if (context.isKlab || (behaviour.kind === 'failure' && behaviour.reverts.length === 0)) return;
  if (!conditioned.has('VGas')) path.relyOn(STANDING.gas);
  if (!conditioned.has('VCallDepth') && sendsMessages) path.relyOn(STANDING.depth);
}
