// Hashes that a literal slot may stand for. They are only candidates, and so are not remembered as
// computed hashes are.
import { bytesToInt, HASH_GAP, keccakBytes, wordsToBytes } from '../term/index.ts';

export interface Guess {
  /** The hashed bytes, as a `Preimage` holds them. */
  readonly size: number;
  readonly words: readonly bigint[];
  readonly value: bigint;
  /** The hash that the last word comes from. */
  readonly parent?: Guess;
}

export const upTo = (count: number): bigint[] => Array.from({ length: count }, (_, i) => BigInt(i));

export function wordsGuess(words: readonly bigint[], parent?: Guess): Guess {
  const size = 32 * words.length;
  return { size, words, value: keccakBytes(wordsToBytes(size, words)), parent };
}

export function bytesGuess(bytes: Uint8Array, parent?: Guess): Guess {
  const words = Array.from({ length: Math.ceil(bytes.length / 32) }, (_, i) =>
    bytesToInt(bytes.subarray(32 * i, 32 * i + 32)),
  );
  return { size: bytes.length, words, value: keccakBytes(bytes), parent };
}

/** The hash of a text, and the hash that its ERC-7201 namespace lies just below. */
export function textGuesses(text: Uint8Array): Guess[] {
  const hash = bytesGuess(text);
  return [hash, wordsGuess([hash.value - 1n], hash)];
}

export function guessNear(literal: bigint, guesses: readonly Guess[]): Guess | undefined {
  const [below, above] = [literal - HASH_GAP, literal + HASH_GAP];
  return guesses.find(({ value }) => below < value && value < above);
}
