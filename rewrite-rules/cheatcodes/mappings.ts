// The entries of mappings that were written while they were recorded. A slot is an entry if the same account has hashed two words to it.
import { eq, type Int } from '../../src/kernel/term/index.ts';
import type { EffectChange } from '../evm/row.ts';
import { type Cheat, cheat, type Context, isSame } from './cheat.ts';
import { type MappingEntry, noting, stateOf } from './state.ts';

const entryAt = (entries: readonly MappingEntry[], address: Int, slot: Int, { path }: Pick<Context, 'path'>): MappingEntry | undefined =>
  entries.find((entry) => isSame(entry.address, address, path) && isSame(entry.slot, slot, path));

const hashing: EffectChange = (effect) => (operands, machine) => {
  const [hashed, { mappings }, { frame, path }] = [effect(operands, machine), stateOf(machine), machine];
  if (!mappings || !path.decide(eq(operands[1], 64n))) return hashed;
  const [key, parent] = frame!.memory.read(operands[0], 64n, path).words(path)!;
  const entry = { address: machine.account.address, slot: hashed.gives!, key, parent };
  return { ...hashed, notes: noting(machine, { mappings: { ...mappings, hashed: [...mappings.hashed, entry] } }) };
};

/** A write to an entry counts for the entries that hold its mapping too. */
const storing: EffectChange = (effect) => (operands, machine) => {
  const [stored, { mappings }] = [effect(operands, machine), stateOf(machine)];
  if (!mappings) return stored;
  const [{ address }, written] = [machine.account, [...mappings.written]];
  let entry = entryAt(mappings.hashed, address, operands[0], machine);
  while (entry && !entryAt(written, address, entry.slot, machine)) {
    written.push(entry);
    entry = entryAt(mappings.hashed, address, entry.parent, machine);
  }
  return { ...stored, notes: noting({ notes: stored.notes ?? machine.notes }, { mappings: { ...mappings, written } }) };
};

export const MAPPING_HOOKS: Readonly<Record<string, EffectChange>> = { KECCAK256: hashing, SSTORE: storing };

const entriesOf = ({ target, slot }: Record<string, Int>, { state, path }: Context): MappingEntry[] =>
  state.mappings?.written.filter(({ address, parent }) => isSame(address, target, path) && isSame(parent, slot, path)) ?? [];

export const mappingCheats: readonly Cheat[] = [
  cheat('startMappingRecording()', (_, { state }) => ({ state: { mappings: state.mappings ?? { hashed: [], written: [] } } })),
  cheat('stopMappingRecording()', () => ({ state: { mappings: undefined } })),
  cheat('getMappingLength(address target, bytes32 slot): uint256', (args, context) => ({ gives: [BigInt(entriesOf(args, context).length)] })),
  cheat('getMappingSlotAt(address target, bytes32 slot, uint256 index): bytes32', (args, context) =>
    ({ gives: [entriesOf(args, context).find((_, i) => isSame(args.index, BigInt(i), context.path))?.slot ?? 0n] })),
  cheat('getMappingKeyAndParentOf(address target, bytes32 slot): bool, bytes32, bytes32', ({ target, slot }, context) => {
    const entry = entryAt(context.state.mappings?.hashed ?? [], target, slot, context);
    return { gives: entry ? [1n, entry.key, entry.parent] : [0n, 0n, 0n] };
  }),
];
