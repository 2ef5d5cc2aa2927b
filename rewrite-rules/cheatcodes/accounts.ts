// Accounts, and snapshots of the state.
import { listOf, type Tuple } from '../../src/contract/values.ts';
import { Bytes, type Call, Code, type Creation, newAccount, Stuck, type Transition, type World } from '../../src/kernel/evm/index.ts';
import { and, any, type Bool, eq, indicator, type Int, lt, ne, not, sub } from '../../src/kernel/term/index.ts';
import { isPrecompile } from '../evm/precompiles.ts';
import { drawnSlot } from './arbitrary.ts';
import {
  accountAt, changingAccount, type Cheat, cheat, type Context, forgeRefusal, inert, isSame, knownText, type Reply, startsWith, textBytes,
} from './cheat.ts';
import { noteLasting } from './lasting.ts';
import { FAILED_ASSERTION, FAILED_SLOT, stateOf, VM } from './state.ts';
import { checksummed, textOfWord } from './text.ts';

function unlessPrecompile(address: Int, { machine, path }: Context, reply: () => Reply): Reply {
  return path.decide(isPrecompile(address, machine.semantics.fork)) ? { reverts: 'a precompile cannot be changed' } : reply();
}

/** A change that forge makes outside the EVM's journal. The provers undo it like any other. */
const unjournaled = (world: World, { depth, harness }: Context): Reply =>
  ({ world, ...(depth !== 0n && harness.followsForge && { state: { unjournaledAt: depth } }) });

function deal({ account: address, balance }: Record<string, Int>, context: Context): Reply {
  const { world, path, harness } = context;
  const dealt = { ...world, balances: world.balances.write(address, balance, path) };
  const accesses = { address };
  if (harness.isolatesCalls) return { ...unjournaled(dealt, context), accesses };
  return { world: dealt, accesses, state: noteLasting({ address, part: 'balance', gain: sub(balance, world.balances.read(address, path)) }, context) };
}

function withNonce(address: Int, nonce: Int, context: Context): Reply {
  return { ...unjournaled({ ...context.world, nonces: context.world.nonces.set(address, nonce) }, context), accesses: { address } };
}

const nonceOf = (address: Int, { world, path }: Context): Reply => ({ gives: [world.nonces.read(address, path)], accesses: { address } });

function store({ target, slot, value }: Record<string, Int>, { world, path, state }: Context): Reply {
  const changed = changingAccount(world, target, path, ({ storage, warmSlots }) =>
    ({ storage: storage.write(slot, value, path), warmSlots: warmSlots.set(slot, 1n) }));
  if (!path.decide(and(eq(target, VM), eq(slot, FAILED_SLOT), ne(value, 0n)))) return { world: changed, accesses: { address: target, slot } };
  const failure = FAILED_ASSERTION;
  return state.failuresRevert ? { world: changed, state: { failure } } : { fails: failure };
}

function etch(target: Int, code: Bytes, context: Context): Reply {
  const { world, path, state: { etched, doubtful }, harness } = context;
  const isDesignator = and(eq(code.length, 23n), startsWith(code, Bytes.ofInt(0xef0100n, 3), path));
  const refusal = forgeRefusal(and(startsWith(code, Bytes.ofInt(0xef01n, 2), path), not(isDesignator)), 'the code is no valid EIP-7702 designator', context);
  if (refusal) return refusal;
  const changed = changingAccount(world, target, path, () => ({ code: Code.from(code, path) }));
  const mayHaveCode = !accountAt(world, target, path).code.isEmpty || doubtful.some(({ address, part }) => part === 'code' && isSame(address, target, path));
  const onRevert = harness.isolatesCalls ? unjournaled(changed, context).state : mayHaveCode && noteLasting({ address: target, part: 'code' }, context);
  return { world: changed, accesses: { address: target }, state: { ...onRevert, etched: etched.includes(target) ? etched : [...etched, target] } };
}

function copyStorage({ from, to }: Record<string, Int>, context: Context): Reply {
  const { world, path, state, harness } = context;
  const isDrawn = (address: Int): Bool => any(state.drawnStorages.map((drawn) => eq(drawn, address)));
  if (path.decide(isDrawn(to))) return { reverts: 'arbitrary storage cannot be replaced' };
  if (path.decide(isDrawn(from))) throw new Stuck('vm.copyStorage of arbitrary storage is not supported: forge ties the two accounts together');
  if (harness.followsForge && [from, to].some((address) => accountAt(world, address, path).original.writtenKeys().length > 0)) {
    throw new Stuck('vm.copyStorage meets slots of an earlier transaction, which forge copies only if they have been read since');
  }
  const copy = unjournaled(changingAccount(world, to, path, () => ({ storage: accountAt(world, from, path).storage })), context);
  const mayBeLost = harness.followsForge && !accountAt(world, to, path).isNew;
  // forge copies which slots are warm too.
  return { ...copy, state: { ...copy.state, miscountsGas: true, gasPause: undefined, ...(mayBeLost && { hasUnsavedCopy: true }) } };
}

/** Frames know accounts by position, so later accounts stay as empty ones. */
function restored(earlier: World, { accounts, logs }: World): World {
  const restore = accounts.map(({ address }, i) => (earlier.accounts[i]?.address === address ? earlier.accounts[i] : undefined));
  const others = earlier.accounts.filter((account, i) => restore[i] !== account);
  const inPlace = accounts.map(({ address }, i) => restore[i] ?? others.find((other) => other.address === address) ?? newAccount(address));
  return { ...earlier, logs, accounts: [...inPlace, ...others.filter((other) => !inPlace.includes(other))] };
}

function usingSnapshot(names: string, restores: boolean, deletes: boolean): Cheat {
  return cheat(`${names}(uint256 id): bool`, ({ id }, context) => {
    const { machine, world, path, state: { snapshots } } = context;
    const index = snapshots.findIndex((held, i) => held && isSame(id, BigInt(i), path));
    if (index < 0) return { gives: [0n] };
    const state = { snapshots: deletes ? snapshots.with(index, undefined) : snapshots };
    if (!restores) return { gives: [1n], state };
    const { world: earlier, environment: block, excessBlobGas, depth } = snapshots[index]!;
    if (depth !== context.depth) throw new Stuck('a snapshot is restored at another depth of calls than it was taken at, which upsets forge\'s count of depth');
    // What belongs to the transaction stays as it is.
    const now = machine.environment;
    const environment = { ...block, origin: now.origin, gasPrice: now.gasPrice, blobHash: now.blobHash };
    const hasFailed = path.decide(ne(accountAt(world, VM, path).storage.read(FAILED_SLOT, path), 0n));
    const change = unjournaled(restored(earlier, world), context);
    return { ...change, gives: [1n], environment, state: { ...change.state, ...state, excessBlobGas, ...(hasFailed && { hasFailed }) } };
  });
}

/** The EVM refuses such a creation (EIP-7610), and forge does not. */
export const creationOverStorageRule: Transition<Creation> = {
  name: 'create.over-storage',
  when: ({ address }, { world, path }) => {
    const { code, storage } = accountAt(world, address, path);
    return code.isEmpty && storage.writtenKeys().length > 0 && eq(world.nonces.read(address, path), 0n);
  },
  effect: () => {
    throw new Stuck('a contract is created at an address whose storage a cheatcode has written');
  },
};

export const afterUnsavedCopyRule: Transition<Call> = {
  name: 'call.after-unsaved-copy',
  when: (_, machine) => !machine.frame && stateOf(machine).hasUnsavedCopy === true,
  effect: () => {
    throw new Stuck('an earlier transaction used vm.copyStorage on an account that it did not create, which forge may not save');
  },
};

export const accountCheats: readonly Cheat[] = [
  cheat('load(address target, bytes32 slot): bytes32', ({ target, slot }, context) => {
    const { machine, world, path } = context;
    const refusal = forgeRefusal(isPrecompile(target, machine.semantics.fork), 'a precompile has no storage', context);
    if (refusal) return refusal;
    const loaded = drawnSlot(target, slot, context) ?? { gives: [accountAt(world, target, path).storage.read(slot, path)] };
    return { ...loaded, accesses: { address: target, slot } };
  }),
  cheat('store(address target, bytes32 slot, bytes32 value)', (args, context) => unlessPrecompile(args.target, context, () => store(args, context))),
  cheat('deal(address account, uint256 balance)', deal),
  cheat<{ target: Int; code: Bytes }>('etch(address target, bytes code)', ({ target, code }, context) =>
    unlessPrecompile(target, context, () => etch(target, code, context))),
  cheat('copyStorage(address from, address to)', copyStorage),
  cheat('getNonce(address account): uint64', ({ account }, context) => nonceOf(account, context)),
  cheat<{ wallet: Tuple }>('getNonce(Wallet wallet): uint64', ({ wallet }, context) => nonceOf(wallet.items[0] as Int, context)),
  cheat('setNonceUnsafe(address account, uint64 nonce)', ({ account, nonce }, context) => withNonce(account, nonce, context)),
  cheat('setNonce(address account, uint64 nonce)', ({ account, nonce }, context) => {
    const { world, path } = context;
    return path.decide(lt(nonce, world.nonces.read(account, path))) ? { reverts: 'a nonce cannot go down' } : withNonce(account, nonce, context);
  }),
  cheat('resetNonce(address account)', ({ account }, context) =>
    withNonce(account, indicator(!accountAt(context.world, account, context.path).code.isEmpty), context)),

  cheat('record()', () => ({ state: { recordsAccesses: true, accesses: [] } })),
  cheat('stopRecord()', () => ({ state: { recordsAccesses: false } })),
  cheat('accesses(address target): bytes32[], bytes32[]', ({ target }, { state, path }) => {
    // A write counts as a read too.
    const own = state.accesses.filter(({ address }) => isSame(address, target, path));
    return { gives: [own, own.filter(({ isWrite }) => isWrite)].map((accesses) => listOf(accesses.map(({ slot }) => slot))) };
  }),

  cheat('snapshot|snapshotState(): uint256', (_, { machine: { world, environment }, depth, state: { snapshots, excessBlobGas } }) =>
    ({ gives: [BigInt(snapshots.length)], state: { snapshots: [...snapshots, { world, environment, excessBlobGas, depth }] } })),
  usingSnapshot('revertTo|revertToState', true, false),
  usingSnapshot('revertToAndDelete|revertToStateAndDelete', true, true),
  usingSnapshot('deleteSnapshot|deleteStateSnapshot', false, true),
  cheat('deleteSnapshots|deleteStateSnapshots()', (_, { state }) => ({ state: { snapshots: state.snapshots.map(() => undefined) } })),

  cheat<{ address: Int; label: Bytes }>('label(address address, string label)', (labelled, { state }) => ({ state: { labels: [...state.labels, labelled] } })),
  cheat('getLabel(address account): string', ({ account }, { state, path, harness }) => {
    const configured = (harness.labels ?? []).map(({ address, label }) => ({ address, label: textBytes(label) }));
    const known = [...configured, ...state.labels].findLast(({ address }) => isSame(address, account, path));
    const label = known ? textBytes(knownText(known.label, path, 'the label')) : textOfWord('unlabeled', 52, (address) => `unlabeled:${checksummed(address)}`, account);
    return { gives: [label], state: { labelsRead: (state.labelsRead ?? 0) + 1 } };
  }),

  inert('pauseTracing|resumeTracing()'),
  inert('allowCheatcodes(address account)'),
  inert('makePersistent|revokePersistent(address|address[] account)'),
  inert('makePersistent(address first, address second, address third?)'),
  cheat<{ key: Bytes }>('breakpoint(string key, bool isOn?)', ({ key }, { path }) => {
    if (!/^[a-z]$/i.test(knownText(key, path, 'the name of a breakpoint'))) throw new Stuck('the name of a breakpoint is not one ASCII letter');
    return {};
  }),
];
