// A prank changes the sender of the next message of one frame, or of all of them until it is stopped.
import type { Machine, Message } from '../../src/evm/index.ts';
import type { Int } from '../../src/term/index.ts';
import { accountAt, type Cheat, cheat, type Context, isSame, isSet, outermost, type Reply } from './cheat.ts';
import type { CheatState, Prank } from './state.ts';

const prankAt = ({ pranks }: CheatState, depth: Int): Prank | undefined => pranks.find((prank) => prank.depth === depth);
const without = ({ pranks }: CheatState, depth: Int): Prank[] => pranks.filter((prank) => prank.depth !== depth);

function start({ sender, origin, coversDelegateCalls }: Record<string, Int>, isSingle: boolean, context: Context): Reply {
  const { machine, state, depth, path, world } = context;
  const current = prankAt(state, depth);
  if (current && !current.isUsed) return { fails: { statement: 'a prank is used before another replaces it' } };
  if (current && current.isSingle !== isSingle) return { fails: { statement: 'vm.prank is not called between vm.startPrank and vm.stopPrank' } };
  const prank = {
    depth, sender, origin, isSingle, prankster: machine.frame!.message.address, originBefore: machine.environment.origin,
    coversDelegateCalls: isSet(coversDelegateCalls, path), isUsed: false,
  };
  if (prank.coversDelegateCalls && accountAt(world, sender, path).code.isEmpty) return { reverts: 'an account without code makes no delegate call' };
  return { state: { pranks: [...without(state, depth), prank] } };
}

export const prankCheats: readonly Cheat[] = [
  cheat('prank(address sender, address origin?, bool coversDelegateCalls?)', (args, context) => start(args, true, context)),
  cheat('startPrank(address sender, address origin?, bool coversDelegateCalls?)', (args, context) => start(args, false, context)),
  cheat('stopPrank()', (_, { state, depth }) => ({ state: { pranks: without(state, depth) } })),
  cheat('readCallers(): uint8, address, address', (_, { state, depth, machine }) => {
    const { environment } = machine;
    const prank = prankAt(state, depth);
    if (prank) return { gives: [prank.isSingle ? 3n : 4n, prank.sender, prank.origin ?? environment.origin] };
    return { gives: [0n, outermost(machine).caller, environment.origin] };
  }),
];

export const hasPrank = (state: CheatState, { frame }: Machine): boolean => prankAt(state, frame!.message.depth) !== undefined;

/** What the running frame's prank changes about a message that the frame is sending. */
export function pranked(message: Message, isDelegated: boolean, state: CheatState, machine: Machine): (Reply & { caller: Int; address?: Int }) | undefined {
  const prank = prankAt(state, machine.frame!.message.depth);
  if (!prank) return undefined;
  const takesPlace = prank.coversDelegateCalls && isDelegated;
  if (!takesPlace && !isSame(message.caller, prank.prankster, machine.path)) return undefined;
  return {
    caller: prank.sender,
    address: takesPlace ? prank.sender : undefined,
    environment: prank.origin === undefined ? undefined : { ...machine.environment, origin: prank.origin },
    state: { pranks: [...without(state, prank.depth), { ...prank, isUsed: true }] },
  };
}

/** A message of the running frame has returned. */
export function afterPrank(state: CheatState, { frame, environment }: Machine): Reply {
  const prank = prankAt(state, frame!.message.depth);
  if (!prank) return {};
  return { environment: { ...environment, origin: prank.originBefore }, state: prank.isSingle ? { pranks: without(state, prank.depth) } : {} };
}
