// Tests often deploy through a script. Its broadcast is a prank of the sender and the origin, whose calls count as transactions.
import { type Effect, type Machine, Stuck, warmed } from '../../src/kernel/evm/index.ts';
import { add, type Int } from '../../src/kernel/term/index.ts';
import { type Cheat, cheat, type Context, depthOf, isSame, type Reply } from './cheat.ts';
import { remembering } from './keys.ts';
import { type CheatState, noting } from './state.ts';

function start(signer: Int | undefined, isSingle: boolean, { machine, state: { pranks, hasSigners }, depth, harness }: Context): Reply {
  if (harness.isolatesCalls) throw new Stuck('a broadcast is not supported under `isolate`');
  if (pranks.some((prank) => prank.isBroadcast === true || prank.depth <= depth)) return { reverts: 'a prank or a broadcast is active' };
  if (pranks.length > 0) throw new Stuck('a broadcast starts while an inner call has left a prank behind');
  if (signer === undefined && hasSigners) throw new Stuck('a broadcast names no sender, and forge may take a key that it remembers');
  const { origin } = machine.environment;
  const [sender, prankster] = [signer ?? origin, machine.frame!.message.address];
  const broadcast = { depth, prankster, sender, origin: sender, originBefore: origin, isSingle, isBroadcast: true, coversDelegateCalls: false, isUsed: false };
  return { accesses: { address: sender }, state: { pranks: [broadcast] } };
}

const starting = (name: string, isSingle: boolean): Cheat[] => [
  cheat(`${name}(address signer?)`, ({ signer }, context) => start(signer, isSingle, context)),
  cheat(`${name}(uint256 key)`, ({ key }, context) => {
    const remembered = remembering(key, context);
    const started = remembered.gives ? start(remembered.gives[0] as Int, isSingle, context) : remembered;
    return started.reverts ? started : { ...started, state: { ...remembered.state, ...started.state } };
  }),
];

export const broadcastCheats: readonly Cheat[] = [
  ...starting('broadcast', true),
  ...starting('startBroadcast', false),
  cheat('stopBroadcast()', (_, { state: { pranks } }) => (pranks.at(0)?.isBroadcast ? { state: { pranks: [] } } : { reverts: 'no broadcast is active' })),
];

/** `sent` is the effect of a call or a creation under the pranks of `state`. */
export function broadcasting(sent: Effect, opcode: string, { pranks }: CheatState, machine: Machine): Effect {
  const [broadcast, { next, world = machine.world, notes = machine.notes }, { path }] = [pranks.at(0), sent, machine];
  if (!broadcast?.isBroadcast || broadcast.depth !== depthOf(machine) || (next?.kind !== 'call' && next?.kind !== 'create')) return sent;
  const isStatic = path.decide(next.isStatic);
  if (!['CALL', 'STATICCALL', 'CREATE'].includes(opcode) || (isStatic && broadcast.isSingle)) throw new Stuck(`a ${opcode} in a broadcast is not supported`);
  if (isStatic || next.kind === 'create' || !isSame(machine.account.address, broadcast.prankster, path)) return sent;
  const nonces = world.nonces.write(broadcast.sender, add(world.nonces.read(broadcast.sender, path), 1n), path);
  return { ...sent, world: warmed({ ...world, nonces }, broadcast.sender), notes: noting({ notes }, broadcast.depth > 0n ? { unjournaledAt: broadcast.depth } : {}) };
}
