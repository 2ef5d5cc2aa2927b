import { uncounted } from '../../base/work.ts';
import { keccak_256 } from '@noble/hashes/sha3.js';
import { bytesToHex, hexToBytes } from '../../base/bytes.ts';
import { magnitude } from './range.ts';
import { HASH_GAP, type Int, intArgs, intern, isConstant, type Node } from './term.ts';

/**
 * Hashed bytes, cut into words. A last word that is not full holds only the bytes that are left.
 */
export interface Preimage {
  readonly size: number;
  readonly words: readonly Int[];
}

export interface KnownHash extends Preimage {
  readonly value: bigint;
}

/** The hashes of constants that were computed within some piece of work. */
class HashMemory {
  /** By a number made from the words. */
  readonly byContent = new Map<number, KnownHash[]>();
  /** By the hash's high bits, so that a slot a little past a hash finds it too. */
  readonly byNeighbourhood = new Map<string, KnownHash>();
  /** How many hashes it holds, where one of long data counts once for each kilobyte. */
  load = 0;

  find(size: number, words: readonly bigint[]): KnownHash | undefined {
    return this.byContent
      .get(contentHash(words))
      ?.find((known) => known.size === size && words.every((word, i) => word === known.words[i]));
  }

  add(known: KnownHash): void {
    const words = known.words as bigint[];
    if (this.find(known.size, words)) return;
    this.byContent.set(contentHash(words), [
      ...(this.byContent.get(contentHash(words)) ?? []),
      known,
    ]);
    this.byNeighbourhood.set(neighbourhood(known.value), known);
    this.load += 1 + (known.size >> 10);
  }
}

/**
 * 30 bits of a word. The low ones are cheap, but tell nothing of a word that is padded on the
 * right.
 */
export const wordHash = (word: bigint): number =>
  Number(BigInt.asUintN(30, word)) || Number(word % 1_073_741_789n) & 0x3fffffff;

const contentHash = (words: readonly bigint[]): number =>
  words.reduce((hash, word) => (Math.imul(hash, 0x9e3779b1) + wordHash(word)) & 0x3fffffff, 0);
const neighbourhood = (value: bigint): string => (value >> 65n).toString(32);

/** One for each piece of work in progress, from the outermost. */
const memories = [new HashMemory()];

function within<T>(memory: HashMemory, work: () => T): T {
  memories.push(memory);
  try {
    return work();
  } finally {
    memories.pop();
  }
}

/** Forgets afterwards the hashes that `work` computed, so that one proof cannot change the next. */
export const withOwnHashes = <T>(work: () => T): T => within(new HashMemory(), work);

/** For long work on constants, where remembered hashes only save time. */
export function forgetHashesPast(count: number): void {
  if (memories[memories.length - 1].load > count) memories[memories.length - 1] = new HashMemory();
}

/**
 * A value that is computed once for several proofs. Each that asks for it also learns the hashes
 * behind it.
 */
export function sharedByProofs<T>(compute: () => T): () => T {
  let done: { value: T; memory: HashMemory } | undefined;
  return () => {
    if (!done) {
      const [memory, asker] = [new HashMemory(), memories.splice(1)];
      try {
        done = { value: uncounted(() => within(memory, compute)), memory };
      } finally {
        memories.push(...asker);
      }
    }
    for (const known of [...done.memory.byContent.values()].flat())
      memories[memories.length - 1].add(known);
    return done.value;
  };
}

export const wordSize = (size: number, index: number): number => Math.min(32, size - 32 * index);
export const bytesToInt = (bytes: Uint8Array): bigint => BigInt(`0x0${bytesToHex(bytes)}`);
export const keccakBytes = (bytes: Uint8Array): bigint => bytesToInt(keccak_256(bytes));

export function wordsToHex(size: number, words: readonly bigint[]): string {
  return words.map((word, i) => word.toString(16).padStart(2 * wordSize(size, i), '0')).join('');
}

const fitWords = (size: number, words: readonly bigint[]): bigint[] =>
  words.map((word, i) => BigInt.asUintN(8 * wordSize(size, i), word));

/** A word that overflows its share of the bytes is wrapped. */
export const wordsToBytes = (size: number, words: readonly bigint[]): Uint8Array =>
  hexToBytes(wordsToHex(size, fitWords(size, words)));

/** The hash of `size` bytes. Each word must fit its share of them. */
export function keccak(size: number, words: readonly Int[]): Int {
  if (!words.every(isConstant)) return intern('keccak', words, [BigInt(size)]);
  const memory = memories[memories.length - 1];
  const known = memory.find(size, words);
  if (known) return known.value;
  // A model that breaks a path's conditions can make a word overflow; what is remembered must still
  // be true.
  const fitted = fitWords(size, words);
  const value = keccakBytes(hexToBytes(wordsToHex(size, fitted)));
  memory.add({ size, words: fitted, value });
  return value;
}

export const preimageOf = (hash: Node): Preimage => ({
  size: Number(hash.numbers[0]),
  words: intArgs(hash),
});

/** The hash computed so far that lies within the assumed gap of a constant. */
export function knownHashNear(value: bigint): KnownHash | undefined {
  if (value < HASH_GAP) return undefined;
  const [below, above] = [neighbourhood(value - HASH_GAP), neighbourhood(value + HASH_GAP)];
  for (const { byNeighbourhood } of memories) {
    const known = byNeighbourhood.get(below) ?? byNeighbourhood.get(above);
    if (known && magnitude(value - known.value) < HASH_GAP) return known;
  }
  return undefined;
}

/** The hash computed so far whose low 160 bits are the address. */
export const knownHashBehind = (address: bigint): KnownHash | undefined =>
  memories
    .flatMap(({ byNeighbourhood }) => [...byNeighbourhood.values()])
    .find(({ value }) => BigInt.asUintN(160, value) === address);
