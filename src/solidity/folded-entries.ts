// The entries of mappings that literal slots stand for, where the optimizer has left their keys only in the source.
import { type Entry, entryHash, isSlotOf } from '../evm/index.ts';
import { keccakBytes, POW256 } from '../term/index.ts';
import type { Contract, StorageField } from './contract.ts';

/** The whole numbers in a text, and the hashes of its strings, which is how roles are named. */
function keysIn(text: string): bigint[] {
  const numbers = [...text.matchAll(/\b(?:0x[\da-f_]*[\da-f]|\d[\d_]*)\b/gi)].map(([digits]) => BigInt(digits.replaceAll('_', '')));
  const hashes = [...text.matchAll(/keccak256\(\s*(["'])(.*?)\1\s*\)/g)].map((match) => keccakBytes(Buffer.from(match[2])));
  return [...numbers.filter((number) => number < POW256), ...hashes];
}

const mappingSlots = (fields: readonly StorageField[], start = 0n): bigint[] =>
  fields.flatMap(({ slot, type }) => (type.kind === 'mapping' ? [start + slot] : type.kind === 'struct' ? mappingSlots(type.members, start + slot) : []));

const candidates = new WeakMap<Contract, readonly (readonly [Entry, bigint])[]>();

function candidatesIn(contract: Contract): readonly (readonly [Entry, bigint])[] {
  if (!candidates.has(contract)) {
    const bases = (contract.definition()?.linearizedBaseContracts as number[] | undefined) ?? [];
    const files = bases.map((id) => contract.sources.get(Number(contract.declaration(id)?.src.split(':')[2]))?.file ?? contract.file);
    const keys = new Set([...new Set(files)].flatMap(({ text }) => keysIn(text)));
    const entries = mappingSlots(contract.storage ?? []).flatMap((slot) => [...keys].map((key): Entry => [key, slot]));
    candidates.set(contract, entries.map((entry) => [entry, entryHash(entry)]));
  }
  return candidates.get(contract)!;
}

export function entriesBehind(literals: readonly bigint[], contracts: readonly Contract[]): Entry[] {
  return literals.flatMap((literal) => {
    // A member of a struct lies a little past the literal that the code holds.
    const start = Buffer.from(literal.toString(16).padStart(64, '0').slice(2, 48), 'hex');
    const holders = contracts.filter(({ creation, runtime }) => Buffer.from((creation ?? runtime).bytes).includes(start));
    return holders.flatMap(candidatesIn).filter(([, hash]) => isSlotOf(literal, hash)).map(([entry]) => entry);
  });
}
