// Values and storage that may be anything: Kontrol's `fresh*`, Halmos's `create*` and forge's `random*`.
import { bytesToUtf8 } from '../../src/base/bytes.ts';
import { unknownValue } from '../../src/contract/abi-encoding.ts';
import type { AbiType, Contract, ValueType } from '../../src/contract/contract.ts';
import { ADDRESS, UINT256, type Value } from '../../src/contract/values.ts';
import { Bytes, type Path, STATED, Store, Stuck, unknownSource } from '../../src/kernel/evm/index.ts';
import { and, any, eq, gt, type Int, ite, le, mul, ne } from '../../src/kernel/term/index.ts';
import { accountAt, changingAccount, type Cheat, cheat, type Context, isSet, knownText, outermost, type Reply, textBytes } from './cheat.ts';
import { arbitraryCalldata } from './inputs.ts';
import { VM } from './state.ts';
import { contractsCalled } from './text.ts';

interface Args {
  readonly name?: Bytes;
  readonly size?: Int;
}

/** `make` gets a name that no other value has. */
function madeUp<V extends Value>(name: Bytes | undefined, type: AbiType, { state, path }: Pick<Context, 'state' | 'path'>, make: (unique: string) => V): Reply & { gives: [V] } {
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

function arbitraryStorage(address: Int, keepsWritten: boolean, { world, path, state }: Context): Reply {
  const name = `#arbitrary${state.arbitraryStorages.length}`;
  const changed = changingAccount(world, address, path, ({ storage: old }) => {
    if (keepsWritten && !old.sharesStartWith(Store.zeros)) return {};
    const storage = (keepsWritten ? old.writtenKeys() : []).reduce((kept, key) => kept.set(key, old.read(key, path)), Store.unknown(name));
    return { storage, original: storage };
  });
  return { world: changed, state: { arbitraryStorages: [...state.arbitraryStorages, { address, name }] } };
}

function setArbitraryStorage({ account, overwrites }: Record<string, Int>, context: Context): Reply {
  const { harness: { followsForge, isKontrol, isolatesCalls }, path, state } = context;
  const replacesAll = isKontrol || isSet(overwrites, path);
  if (!followsForge) return arbitraryStorage(account, !replacesAll, context);
  if (replacesAll || isolatesCalls) throw new Stuck('vm.setArbitraryStorage is not supported with `overwrite` or `isolate`: forge replaces later writes too');
  return { state: { drawnStorages: [...state.drawnStorages, account] } };
}

/**
 * Reads a slot that may be arbitrary as forge has it: a cold zero is replaced by a new value. That is a write like any other,
 * so the slot is drawn again once a revert has undone it.
 */
export function drawnSlot(address: Int, slot: Int, context: Pick<Context, 'world' | 'path' | 'state'>): (Reply & { gives: [Int] }) | undefined {
  const { world, path, state } = context;
  if (!path.decide(any(state.drawnStorages.map((drawn) => eq(drawn, address))))) return undefined;
  const { storage, warmSlots } = accountAt(world, address, path);
  const held = storage.read(slot, path);
  const isDrawn = path.simplify(and(eq(warmSlots.read(slot, path), 0n), eq(held, 0n)));
  if (isDrawn === false) return undefined;
  const name = textBytes(`arbitrary slot ${state.madeUp.length + 1}`);
  const drawn = madeUp(name, UINT256, context, (unique) => unknownValue(UINT256, unique) as Int);
  const value = ite(isDrawn, drawn.gives[0], held);
  const written = { storage: storage.write(slot, value, path), warmSlots: warmSlots.set(slot, 1n) };
  return { gives: [value], state: drawn.state, world: changingAccount(world, address, path, () => written) };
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

  cheat('symbolicStorage(address account, string name?)', ({ account }, context) => arbitraryStorage(account, false, context)),
  cheat('enableSymbolicStorage(address account)', ({ account }, context) => arbitraryStorage(account, true, context)),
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
