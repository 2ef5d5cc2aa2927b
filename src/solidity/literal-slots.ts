// A slot that the programmer chose may be assumed apart from the hashes on a path. One that the optimizer made of a hash may not.
import { isSlotOf } from '../evm/index.ts';
import type { SourceFile } from '../source/span.ts';
import { keccakBytes, POW256, wordsToHex } from '../term/index.ts';
import type { Contract } from './contract.ts';
import { type Derivation, hashOfWords, leftAligned, placeAt } from './folded-entries.ts';

/** How far into a struct its arrays are looked for. */
const MEMBER_SLOTS = Array.from({ length: 64 }, (_, i) => BigInt(i));

const NUMBERS_AND_TEXTS = /\b(0x[\da-f]{17,64}|\d{20,78})\b|"([^"\n]*)"|'([^'\n]*)'/gi;

const spelledWords = new WeakMap<SourceFile, readonly bigint[]>();

/** The long numbers in a file with their complements, and its texts as they are, hashed, and as ERC-7201 namespaces. */
function wordsSpelledIn(file: SourceFile): readonly bigint[] {
  const wordsOf = ([, number, double, single]: RegExpExecArray): bigint[] => {
    if (number) return [BigInt(number), POW256 - 1n - BigInt(number)];
    const text = Buffer.from(double ?? single);
    const hash = keccakBytes(text);
    return [...leftAligned(text), hash, hashOfWords([hash - 1n])];
  };
  if (!spelledWords.has(file)) spelledWords.set(file, [...file.text.matchAll(NUMBERS_AND_TEXTS)].flatMap(wordsOf));
  return spelledWords.get(file)!;
}

/** Fewer than one hash in 10^10 has so few different bytes. */
const isTooRegularForHash = (literal: bigint): boolean => new Set(Buffer.from(wordsToHex(32, [literal]), 'hex')).size <= 16;

/** The digits that a word shares with those near it: a member of a struct lies a little past the literal that the code holds. */
const middleOf = (word: bigint): string => wordsToHex(32, [word]).slice(2, 48);

function holdsLiteral({ creation, runtime }: Contract, literal: bigint): boolean {
  const code = Buffer.from((creation ?? runtime).bytes);
  return [literal, POW256 - 1n - literal].some((word) => code.includes(middleOf(word), 0, 'hex'));
}

/** Whether the sources spell the slot, or it holds the elements of an array in a struct whose slot they spell. */
function isSpelled(literal: bigint, contract: Contract): boolean {
  const files = [contract.file, ...[...contract.sources.values()].map(({ file }) => file)];
  if (files.some((file) => wordsSpelledIn(file).some((word) => isSlotOf(literal, word)))) return true;
  // Code that is given as a hex string has no source to ask.
  if (files.some(({ text }) => text.toLowerCase().includes(middleOf(literal)))) return true;
  const bases = files
    .flatMap(wordsSpelledIn)
    .filter((word) => word >= 0n && !isTooRegularForHash(word) && holdsLiteral(contract, word));
  // A namespace is its hash without the last byte.
  const starts = new Set([0n, ...bases, ...bases.map((base) => base & ~0xffn)]);
  return [...starts].some((start) => MEMBER_SLOTS.some((offset) => isSlotOf(literal, hashOfWords([(start + offset) % POW256]))));
}

/** The hashes behind a literal slot that a key leads to. It is `chosen` if none does, or if there is no source to tell. */
export function originOfSlot(literal: bigint, contracts: readonly Contract[]): Derivation | 'chosen' | 'unexplained' {
  const holders = isTooRegularForHash(literal) ? [] : contracts.filter((contract) => holdsLiteral(contract, literal));
  for (const holder of holders) {
    const place = placeAt(literal, holder);
    if (place) return place.isKeyed ? place.derivation : 'chosen';
  }
  const isChosen =
    holders.length === 0 ||
    holders.some((holder) => holder.file.text === '' || !holder.definition() || isSpelled(literal, holder));
  return isChosen ? 'chosen' : 'unexplained';
}
