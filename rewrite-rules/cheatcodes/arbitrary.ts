// Values and storage that may be anything: Kontrol's `fresh*`, Halmos's `create*` and forge's `random*`.
import { bytesToUtf8 } from '../../src/base/bytes.ts';
import { unknownValue } from '../../src/contract/abi-encoding.ts';
import type { AbiType, Contract, ValueType } from '../../src/contract/contract.ts';
import { ADDRESS, type Value } from '../../src/contract/values.ts';
import { type Account, Bytes, type Path, STATED, Store, Stuck, unknownSource } from '../../src/kernel/evm/index.ts';
import { and, type Bool, gt, type Int, ite, le, mul, ne, or } from '../../src/kernel/term/index.ts';
import { arbitraryCalldata } from '../../src/lang/foundry/inputs.ts';
import { accountAt, changingAccount, type Cheat, cheat, type Context, isSet, knownText, outermost, type Reply, textBytes } from './cheat.ts';
import { VM } from './state.ts';
import { contractsCalled } from './text.ts';

interface Args {
  readonly name?: Bytes;
  readonly size?: Int;
}

/** `make` gets a name that no other value has. */
function madeUp<V extends Value>(name: Bytes | undefined, type: AbiType, { state, path }: Context, make: (unique: string) => V): Reply & { gives: [V] } {
  const given = bytesToUtf8(name?.toArray(path) ?? new Uint8Array());
  const unique = `#made${state.madeUp.length}`;
  const value = make(unique);
  return { gives: [value], state: { madeUp: [...state.madeUp, { name: given || `value ${state.madeUp.length + 1}`, type, value }] } };
}

function anyOf(type: ValueType, { name }: Args, context: Context): Reply & { gives: [Int] } {
  return madeUp(name, type, context, (unique) => (type.bits === 0 ? 0n : (unknownValue(type, unique) as Int)));
}

const typed = (signature: string, type: ValueType): Cheat => cheat<Args>(signature, (args, context) => anyOf(type, args, context));

function sized(signature: string, kind: 'uint' | 'int', bitsPerUnit: bigint): Cheat {
  return cheat<Args>(signature, (args, context) => {
    const bits = context.path.constantOf(args.size === undefined ? 256n : mul(args.size, bitsPerUnit), 'the size of a number');
    return bits > 256n ? { fails: { statement: 'a number has at most 256 bits' } } : anyOf({ kind, bits: Number(bits) }, args, context);
  });
}

function data(signature: string, kind: 'bytes' | 'string'): Cheat {
  return cheat<Args & { size: Int }>(signature, ({ name, size }, context) =>
    madeUp(name, { kind }, context, (unique) => Bytes.window(unknownSource(unique), 0n, size)));
}

/** Which of the slots that have been written keep their values. */
type Keeps = (account: Account, key: Int, path: Path) => Bool;

const keepsAll: Keeps = () => true;
/** forge cannot tell a zero that an earlier transaction wrote from a slot that was never written. */
const keepsAsForge: Keeps = ({ storage, warmSlots }, key, path) => or(ne(storage.read(key, path), 0n), ne(warmSlots.read(key, path), 0n));

function arbitraryStorage(address: Int, keeps: Keeps | undefined, { world, path, state }: Context): Reply {
  const name = `#arbitrary${state.arbitraryStorages.length}`;
  const changed = changingAccount(world, address, path, (account) => {
    const [old, fresh] = [account.storage, Store.unknown(name)];
    if (keeps && !old.sharesStartWith(Store.zeros)) return {};
    const valueAt = (key: Int): Int => ite(keeps!(account, key, path), old.read(key, path), fresh.read(key, path));
    const storage = (keeps ? old.writtenKeys() : []).reduce((kept, key) => kept.set(key, valueAt(key)), fresh);
    return { storage, original: storage };
  });
  return { world: changed, state: { arbitraryStorages: [...state.arbitraryStorages, { address, name }] } };
}

function setArbitraryStorage({ account, overwrites }: Record<string, Int>, context: Context): Reply {
  const { harness: { followsForge, isKontrol }, path } = context;
  const replacesAll = isKontrol || isSet(overwrites, path);
  if (followsForge && replacesAll) throw new Stuck('vm.setArbitraryStorage with `overwrite` is not supported: forge replaces later writes too');
  return arbitraryStorage(account, replacesAll ? undefined : followsForge ? keepsAsForge : keepsAll, context);
}

function calldataFor(contracts: readonly Contract[], includesViews: Int | undefined, context: Context): Reply {
  const { path, state } = context;
  return madeUp(textBytes(`calldata for ${contracts[0].name}`), { kind: 'bytes' }, context, (unique) =>
    arbitraryCalldata(contracts.map(({ abi }) => abi), unique, { includesViews: isSet(includesViews, path), boundsLengths: state.boundsLengths }, path));
}

const nameIn = (text: Bytes, path: Path): string => knownText(text, path, 'the name of a contract');

export const arbitraryCheats: readonly Cheat[] = [
  sized('createUint(uint256 size, string name): uint256', 'uint', 1n),
  sized('createInt(uint256 size, string name): int256', 'int', 1n),
  sized('createUint256(string name): uint256', 'uint', 1n),
  sized('createInt256(string name): int256', 'int', 1n),
  sized('randomUint(uint256 size?): uint256', 'uint', 1n),
  sized('randomInt(uint256 size?): int256', 'int', 1n),
  sized('freshUInt(uint8 size, string name?): uint256', 'uint', 8n),
  typed('createAddress|randomAddress(string name?): address', ADDRESS),
  typed('createBool|randomBool|freshBool(string name?): bool', { kind: 'bool', bits: 8 }),
  typed('createBytes4|randomBytes4(string name?): bytes4', { kind: 'fixedBytes', bits: 32 }),
  typed('randomBytes8(): bytes8', { kind: 'fixedBytes', bits: 64 }),
  typed('createBytes32(string name): bytes32', { kind: 'fixedBytes', bits: 256 }),
  data('createBytes|randomBytes|freshBytes(uint256 size, string name?): bytes', 'bytes'),
  data('createString(uint256 size, string name): string', 'string'),
  cheat('randomUint|createUint256(string name?, uint256 least, uint256 most): uint256', (args, context) => {
    if (context.path.decide(gt(args.least, args.most))) return { reverts: 'the range is empty' };
    const reply = anyOf({ kind: 'uint', bits: 256 }, args, context);
    context.path.assume(and(le(args.least, reply.gives[0]), le(reply.gives[0], args.most)), STATED);
    return reply;
  }),
  // Kontrol's is neither the test contract nor the account of the cheatcodes.
  cheat<Args>('freshAddress(string name?): address', (args, context) => {
    const reply = anyOf(ADDRESS, args, context);
    context.path.assume(and(ne(reply.gives[0], VM), ne(reply.gives[0], outermost(context.machine).address)), STATED);
    return reply;
  }),

  cheat('symbolicStorage(address account, string name?)', ({ account }, context) => arbitraryStorage(account, undefined, context)),
  cheat('enableSymbolicStorage(address account)', ({ account }, context) => arbitraryStorage(account, keepsAll, context)),
  cheat('setArbitraryStorage(address account, bool overwrites?)', setArbitraryStorage),

  cheat('createCalldata(address account, bool includesViews?): bytes', ({ account, includesViews }, context) => {
    const contract = context.harness.contractIn(accountAt(context.world, account, context.path));
    if (!contract) throw new Stuck('the account given to createCalldata holds no compiled contract');
    return calldataFor([contract], includesViews, context);
  }),
  cheat<{ file?: Bytes; name: Bytes; includesViews?: Int }>('createCalldata(string file?, string name, bool includesViews?): bytes', (args, context) => {
    const artifact = [args.file, args.name].flatMap((text) => (text ? [nameIn(text, context.path)] : [])).join(':');
    return calldataFor(contractsCalled(artifact, context), args.includesViews, context);
  }),
];
