// A prank changes the sender of the next message of one frame, or of all of them until it is stopped.
import type { Machine, Message, Return } from '../../src/kernel/evm/index.ts';
import type { Int } from '../../src/kernel/term/index.ts';
import type { TestRules } from '../../src/spec/test.ts';
import { accountAt, type Cheat, cheat, type Context, depthOf, isSame, isSet, type Reply } from './cheat.ts';
import type { CheatState, Prank } from './state.ts';

const prankAt = ({ pranks }: CheatState, depth: bigint): Prank | undefined => pranks.find((prank) => prank.depth === depth);
const without = ({ pranks }: CheatState, depth: bigint): Prank[] => pranks.filter((prank) => prank.depth !== depth);

/** A frame with no prank of its own sees that of the nearest frame around it. */
function nearestPrank({ pranks }: CheatState, depth: bigint): Prank | undefined {
  return pranks.reduce<Prank | undefined>((best, prank) => (prank.depth <= depth && prank.depth > (best?.depth ?? -1n) ? prank : best), undefined);
}

function start({ sender, origin, coversDelegateCalls }: Record<string, Int>, isSingle: boolean, context: Context): Reply {
  const { machine, state, depth, path, world, harness } = context;
  if (state.pranks.at(0)?.isBroadcast) return { reverts: 'a broadcast is active' };
  const current = (harness.followsForge ? nearestPrank : prankAt)(state, depth);
  if (current && !current.isUsed) return { fails: { statement: 'a prank is used before another replaces it' } };
  if (current && current.isSingle !== isSingle) return { fails: { statement: 'vm.prank and vm.startPrank do not overlap' } };
  const prank = {
    depth, sender, origin, isSingle, prankster: machine.frame!.message.address, originBefore: machine.environment.origin,
    coversDelegateCalls: isSet(coversDelegateCalls, path), isUsed: false,
  };
  if (prank.coversDelegateCalls && accountAt(world, sender, path).code.isEmpty) return { reverts: 'an account without code makes no delegate call' };
  return { accesses: { address: sender }, state: { pranks: [...without(state, depth), prank] } };
}

export const prankCheats: readonly Cheat[] = [
  cheat('prank(address sender, address origin?, bool coversDelegateCalls?)', (args, context) => start(args, true, context)),
  cheat('startPrank(address sender, address origin?, bool coversDelegateCalls?)', (args, context) => start(args, false, context)),
  cheat('stopPrank()', (_, { state, depth }) => (state.pranks.at(0)?.isBroadcast ? {} : { state: { pranks: without(state, depth) } })),
  cheat('readCallers(): uint8, address, address', (_, { state, depth, machine: { environment: { origin } } }) => {
    const prank = state.pranks.find(({ isBroadcast }) => isBroadcast) ?? nearestPrank(state, depth);
    return { gives: prank ? [(prank.isBroadcast ? 1n : 3n) + (prank.isSingle ? 0n : 1n), prank.sender, prank.origin ?? origin] : [0n, origin, origin] };
  }),
];

/** The running frame's own prank, or an outer one that has yet to set the origin, as it has within a delegate call. */
export function prankInForce(state: CheatState, machine: Machine): Prank | undefined {
  const prank = nearestPrank(state, depthOf(machine));
  return prank?.depth === depthOf(machine) || (prank?.origin !== undefined && prank.origin !== machine.environment.origin) ? prank : undefined;
}

/** What a prank changes about a message that the running frame is sending. */
export function pranked(message: Message, isDelegated: boolean, state: CheatState, machine: Machine): (Reply & { caller: Int; address?: Int }) | undefined {
  const prank = prankInForce(state, machine);
  if (!prank) return undefined;
  const { sender, origin, prankster, depth } = prank;
  const environment = origin === undefined ? undefined : { ...machine.environment, origin };
  const isOwn = depth === depthOf(machine);
  if (isOwn && isDelegated && prank.coversDelegateCalls) return { caller: sender, address: sender, environment };
  if (!isSame(message.caller, prankster, machine.path)) return undefined;
  if (!isOwn) return { caller: message.caller, environment };
  const accesses = prank.isBroadcast ? undefined : { address: sender };
  return { caller: sender, environment, accesses, state: { pranks: [...without(state, depth), { ...prank, isUsed: true }] } };
}

/** A message of the running frame has returned. In forge, a creation that ends a single prank ends all others too. */
export function afterPrank({ message }: Return, state: CheatState, { followsForge }: TestRules, machine: Machine): Reply {
  const prank = prankAt(state, depthOf(machine));
  if (!prank) return {};
  const others = followsForge && message.kind === 'create' ? [] : without(state, prank.depth);
  return { environment: { ...machine.environment, origin: prank.originBefore }, state: prank.isSingle ? { pranks: others } : {} };
}
