// Accounts, the block, and snapshots of both.
import { type Bytes, Code, type Environment, newAccount, type World } from '../../src/evm/index.ts';
import type { List } from '../../src/solidity/values.ts';
import { and, eq, indicator, type Int, ite, lt, ne } from '../../src/term/index.ts';
import { isPrecompile } from '../evm/precompiles.ts';
import { accountAt, changingAccount, type Cheat, cheat, type Context, inert, isSame, itemsOf, listed, type Reply, textBytes } from './cheat.ts';
import { FAILED_SLOT, VM } from './state.ts';
import { checksummed, textOfWord } from './text.ts';

type BlockField = Exclude<keyof Environment, 'blockHash' | 'blobHash'>;

function setting(signature: string, field: BlockField): Cheat {
  return cheat(signature, ({ value }, { machine }) => ({ environment: { ...machine.environment, [field]: value } }));
}

const getting = (name: string, field: BlockField): Cheat => cheat(`${name}(): uint256`, (_, { machine }) => ({ gives: [machine.environment[field]] }));

function unlessPrecompile(address: Int, { machine, path }: Context, reply: () => Reply): Reply {
  return path.decide(isPrecompile(address, machine.semantics.fork)) ? { reverts: 'a precompile cannot be changed' } : reply();
}

/** A change that forge makes outside the EVM's journal. */
const unjournaled = (world: World, { depth }: Context): Reply => ({ world, ...(depth !== 0n && { state: { unjournaledAt: depth as bigint } }) });

const withNonce = (address: Int, nonce: Int, context: Context): Reply => unjournaled({ ...context.world, nonces: context.world.nonces.set(address, nonce) }, context);

function store({ target, slot, value }: Record<string, Int>, { world, path, state }: Context): Reply {
  const changed = changingAccount(world, target, path, ({ storage }) => ({ storage: storage.write(slot, value, path) }));
  if (!path.decide(and(eq(target, VM), eq(slot, FAILED_SLOT), ne(value, 0n)))) return { world: changed };
  const failure = { statement: 'every assertion holds' };
  return state.failuresRevert ? { world: changed, state: { failure } } : { fails: failure };
}

/** Frames know accounts by position, so later accounts stay as empty ones. A failure that has been noted stays too. */
function restored(earlier: World, { accounts, logs }: World): World {
  const restore = accounts.map((account, i) => {
    if (account.address === VM) return account;
    return earlier.accounts[i]?.address === account.address ? earlier.accounts[i] : undefined;
  });
  const others = earlier.accounts.filter((account, i) => account.address !== VM && restore[i] !== account);
  const inPlace = accounts.map(({ address }, i) => restore[i] ?? others.find((other) => other.address === address) ?? newAccount(address));
  return { ...earlier, logs, accounts: [...inPlace, ...others.filter((other) => !inPlace.includes(other))] };
}

function usingSnapshot(names: string, restores: boolean, deletes: boolean): Cheat {
  return cheat(`${names}(uint256 id): bool`, ({ id }, { world, path, state: { snapshots } }) => {
    const index = snapshots.findIndex((held, i) => held && isSame(id, BigInt(i), path));
    if (index < 0) return { gives: [0n] };
    const { world: earlier, environment } = snapshots[index]!;
    return {
      gives: [1n],
      ...(restores && { world: restored(earlier, world), environment }),
      ...(deletes && { state: { snapshots: snapshots.with(index, undefined) } }),
    };
  });
}

export const accountCheats: readonly Cheat[] = [
  setting('warp(uint256 value)', 'timestamp'),
  setting('roll(uint256 value)', 'number'),
  setting('fee(uint256 value)', 'baseFee'),
  setting('chainId(uint256 value)', 'chainId'),
  setting('coinbase(address value)', 'coinbase'),
  setting('prevrandao|difficulty(uint256|bytes32 value)', 'prevRandao'),
  setting('txGasPrice(uint256 value)', 'gasPrice'),
  setting('blobBaseFee(uint256 value)', 'blobBaseFee'),
  getting('getBlockTimestamp', 'timestamp'),
  getting('getBlockNumber', 'number'),
  getting('getChainId', 'chainId'),
  getting('getBlobBaseFee', 'blobBaseFee'),
  cheat('setBlockhash(uint256 number, bytes32 hash)', ({ number, hash }, { machine: { environment } }) =>
    ({ environment: { ...environment, blockHash: (asked) => ite(eq(asked, number), hash, environment.blockHash(asked)) } })),
  cheat<{ hashes: List }>('blobhashes(bytes32[] hashes)', ({ hashes }, { machine: { environment }, path }) => {
    const items = itemsOf<Int>(hashes, path);
    return { environment: { ...environment, blobHash: (index) => items.reduce((others, hash, i) => ite(eq(index, BigInt(i)), hash, others), 0n) } };
  }),

  cheat('load(address target, bytes32 slot): bytes32', ({ target, slot }, { world, path, state }) => ({
    gives: [accountAt(world, target, path).storage.read(slot, path)],
    ...(state.recordsAccesses && { state: { accesses: [...state.accesses, { address: target, slot, isWrite: false }] } }),
  })),
  cheat('store(address target, bytes32 slot, bytes32 value)', (args, context) => unlessPrecompile(args.target, context, () => store(args, context))),
  cheat('deal(address account, uint256 balance)', ({ account, balance }, context) =>
    unjournaled({ ...context.world, balances: context.world.balances.write(account, balance, context.path) }, context)),
  cheat<{ target: Int; code: Bytes }>('etch(address target, bytes code)', ({ target, code }, context) =>
    unlessPrecompile(target, context, () => unjournaled(changingAccount(context.world, target, context.path, () => ({ code: Code.from(code, context.path) })), context))),
  cheat('copyStorage(address from, address to)', ({ from, to }, { world, path }) =>
    ({ world: changingAccount(world, to, path, () => ({ storage: accountAt(world, from, path).storage })) })),
  cheat('getNonce(address account): uint64', ({ account }, { world, path }) => ({ gives: [world.nonces.read(account, path)] })),
  cheat('setNonceUnsafe(address account, uint64 nonce)', ({ account, nonce }, context) => withNonce(account, nonce, context)),
  cheat('setNonce(address account, uint64 nonce)', ({ account, nonce }, context) =>
    (context.path.decide(lt(nonce, context.world.nonces.read(account, context.path))) ? { reverts: 'a nonce cannot go down' } : withNonce(account, nonce, context))),
  cheat('resetNonce(address account)', ({ account }, context) => withNonce(account, indicator(!accountAt(context.world, account, context.path).code.isEmpty), context)),

  cheat('record()', () => ({ state: { recordsAccesses: true, accesses: [] } })),
  cheat('stopRecord()', () => ({ state: { recordsAccesses: false } })),
  cheat('accesses(address target): bytes32[], bytes32[]', ({ target }, { state, path }) => {
    // A write counts as a read too.
    const own = state.accesses.filter(({ address }) => isSame(address, target, path));
    return { gives: [own, own.filter(({ isWrite }) => isWrite)].map((accesses) => listed(accesses.map(({ slot }) => slot))) };
  }),

  cheat('snapshot|snapshotState(): uint256', (_, { machine: { world, environment }, state: { snapshots } }) =>
    ({ gives: [BigInt(snapshots.length)], state: { snapshots: [...snapshots, { world, environment }] } })),
  usingSnapshot('revertTo|revertToState', true, false),
  usingSnapshot('revertToAndDelete|revertToStateAndDelete', true, true),
  usingSnapshot('deleteSnapshot|deleteStateSnapshot', false, true),
  cheat('deleteSnapshots|deleteStateSnapshots()', (_, { state }) => ({ state: { snapshots: state.snapshots.map(() => undefined) } })),

  cheat<{ address: Int; label: Bytes }>('label(address address, string label)', (labelled, { state }) => ({ state: { labels: [...state.labels, labelled] } })),
  cheat('getLabel(address account): string', ({ account }, { state, path }) => {
    const known = state.labels.findLast(({ address }) => isSame(address, account, path));
    return { gives: [known?.label ?? textOfWord('unlabeled', 52, (address) => `unlabeled:${checksummed(address)}`, account)] };
  }),
  cheat('getEvmVersion(): string', (_, { machine }) => ({ gives: [textBytes(machine.semantics.fork.name)] })),

  inert('pauseGasMetering|resumeGasMetering|resetGasMetering|pauseTracing|resumeTracing|infiniteGas()'),
  inert('allowCheatcodes|makePersistent|revokePersistent(address account)'),
  inert('breakpoint(string key, bool isOn?)'),
];
