// solc's optimizer turns the slot of `balances[address(0)]` into a literal. Once its preimage is found, it is that entry again.
import { HASH_GAP, type Int, isConstant, keccak, keccakBytes, knownHashNear, magnitude, wordsToHex } from '../term/index.ts';
import type { Machine } from './machine.ts';

export type Entry = readonly [key: bigint, slot: bigint];

const upTo = (count: number): bigint[] => Array.from({ length: count }, (_, i) => BigInt(i));
/** Small numbers, and the customary address for burning. */
const USUAL_KEYS = [...upTo(5), 0xdeadn];
const USUAL_SLOTS = upTo(32);

export const entryHash = (entry: Entry): bigint => keccakBytes(Buffer.from(wordsToHex(64, entry), 'hex'));
export const isSlotOf = (literal: bigint, hash: bigint): boolean => magnitude(literal - hash) < HASH_GAP;

let usualHashes: readonly (readonly [Entry, bigint])[] | undefined;

/** The optimizer leaves the key and the mapping's slot in memory, unless the next access would overwrite them at once. */
function entryAt(literal: bigint, key: Int, slot: Int): Entry | undefined {
  const left: Entry[] = isConstant(key) && isConstant(slot) ? [[key, slot]] : [];
  usualHashes ??= USUAL_KEYS.flatMap((usual) =>
    USUAL_SLOTS.map((other): [Entry, bigint] => [[usual, other], entryHash([usual, other])]),
  );
  return (
    left.find((entry) => isSlotOf(literal, entryHash(entry))) ?? usualHashes.find(([, hash]) => isSlotOf(literal, hash))?.[0]
  );
}

/** Makes the hash behind a slot known, if the slot is a literal and its preimage can be found. */
export function unfoldSlot(slot: Int, { frame, path }: Machine): void {
  // Concrete runs, which have a constant amount of gas, compare slots by value and must stay fast.
  if (!isConstant(slot) || typeof frame!.message.gas === 'bigint' || slot < HASH_GAP || knownHashNear(slot)) return;
  const { memory } = frame!;
  const entry = entryAt(slot, ...([0n, 32n].map((offset) => path.simplify(memory.load(offset, path))) as [Int, Int]));
  if (entry) keccak(64, entry);
}
