import { keccak_256 } from '@noble/hashes/sha3.js';
import { magnitude } from './range.ts';
import { HASH_GAP, type Int, intArgs, intern, isConstant, type Node } from './term.ts';

/** Hashed bytes, cut into words. A last word that is not full holds only the bytes that are left. */
export interface Preimage {
  readonly size: number;
  readonly words: readonly Int[];
}

export interface KnownHash extends Preimage {
  readonly value: bigint;
}

/** Longer data is code or a message, which no symbolic storage key resembles; it is not worth remembering. */
const MAX_REMEMBERED_SIZE = 1024;

const byContent = new Map<string, bigint>();
/** By the hash's high bits, so that a slot a little past a hash finds it too. */
const byNeighbourhood = new Map<string, KnownHash>();
const neighbourhood = (value: bigint): string => (value >> 65n).toString(32);

export const wordSize = (size: number, index: number): number => Math.min(32, size - 32 * index);
export const bytesToInt = (bytes: Uint8Array): bigint => BigInt(`0x0${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('hex')}`);
export const keccakBytes = (bytes: Uint8Array): bigint => bytesToInt(keccak_256(bytes));

export function wordsToHex(size: number, words: readonly bigint[]): string {
  return words.map((word, i) => word.toString(16).padStart(2 * wordSize(size, i), '0')).join('');
}

/** The hash of `size` bytes. Each word must fit its share of them. */
export function keccak(size: number, words: readonly Int[]): Int {
  if (!words.every(isConstant)) return intern('keccak', words, [BigInt(size)]);
  // A model that breaks a path's conditions can make a word overflow; what is remembered must still be true.
  const fitted = words.map((word, i) => BigInt.asUintN(8 * wordSize(size, i), word));
  const hex = wordsToHex(size, fitted);
  let value = byContent.get(hex);
  if (value !== undefined) return value;
  value = keccakBytes(Buffer.from(hex, 'hex'));
  if (size <= MAX_REMEMBERED_SIZE) {
    byContent.set(hex, value);
    byNeighbourhood.set(neighbourhood(value), { size, words: fitted, value });
  }
  return value;
}

export const preimageOf = (hash: Node): Preimage => ({ size: Number(hash.numbers[0]), words: intArgs(hash) });

/** The hash computed so far that lies within the assumed gap of a constant. */
export function knownHashNear(value: bigint): KnownHash | undefined {
  if (value < HASH_GAP) return undefined;
  const known = byNeighbourhood.get(neighbourhood(value - HASH_GAP)) ?? byNeighbourhood.get(neighbourhood(value + HASH_GAP));
  return known && magnitude(value - known.value) < HASH_GAP ? known : undefined;
}
