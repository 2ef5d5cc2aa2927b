// Where a project's literal slots come from: the texts in its sources, the entries of its layouts,
// and the words in its code.
import { indexOfBytes, utf8ToBytes } from '../base/bytes.ts';
import { once } from '../base/once.ts';
import type { SourceFile } from '../base/span.ts';
import {
  type Guess,
  guessNear,
  isTooRegularForHash,
  type SlotGuesser,
  textGuesses,
  upTo,
  wordsGuess,
} from '../kernel/evm/index.ts';
import { bytesToInt, HASH_GAP, POW256, wordsToBytes } from '../kernel/term/index.ts';
import { instructionsOf } from './bytecode.ts';
import type { Contract } from './contract.ts';
import { constantKeysIn, hashedPlacesIn } from './folded-entries.ts';

/** How far into a struct at a literal slot its arrays are looked for, and its mappings. */
const [ARRAY_MEMBERS, MAPPING_MEMBERS] = [upTo(64), upTo(16)];
/**
 * Keys that are tried even if the source does not spell them, since it may be missing or the
 * optimizer may have computed them.
 */
const SMALL_KEYS = upTo(1025);
const MAX_GUESSES = 20_000;

/** Comments count, since that is where a library says what it has hashed. */
const TEXTS = [/"([^"\n]*)"/g, /'([^'\n]*)'/g, /\berc7201[:(]([^\s")]+)/g];

const textsIn = ({ text }: SourceFile): string[] =>
  TEXTS.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => match[1]));

const codeOf = (contract: Contract): Uint8Array => (contract.creation ?? contract.runtime).bytes;

/**
 * Whether the code holds the digits that the literal shares with the words near it, as they are or
 * complemented.
 */
function holdsLiteral(contract: Contract, literal: bigint): boolean {
  const code = codeOf(contract);
  return [literal, POW256 - 1n - literal].some(
    (word) => indexOfBytes(code, wordsToBytes(32, [word]).subarray(1, 23)) >= 0,
  );
}

const pushedWords = (contract: Contract): bigint[] => [
  ...new Set([...instructionsOf(contract.runtime.bytes)].map(({ data }) => bytesToInt(data))),
];

/** What a struct at a literal slot, such as a namespace, may hold. No layout tells. */
function* inStructsAt(roots: readonly bigint[], keys: readonly bigint[]): Generator<Guess> {
  for (const root of roots)
    for (const member of ARRAY_MEMBERS) yield wordsGuess([(root + member) % POW256]);
  for (const key of keys)
    for (const root of roots)
      for (const member of MAPPING_MEMBERS) yield wordsGuess([key, (root + member) % POW256]);
}

function firstOf(guesses: Iterable<Guess>): Guess[] {
  const first: Guess[] = [];
  for (const guess of guesses) {
    first.push(guess);
    if (first.length === MAX_GUESSES) break;
  }
  return first;
}

/** Lists of guesses, the likeliest first. Each costs its hashes only once it is needed. */
function guessesFor(contract: Contract): (() => readonly Guess[])[] {
  const pushed = once(() => pushedWords(contract));
  const keys = once(() => (contract.definition() ? constantKeysIn(contract) : pushed()));
  // A namespace is in the code if its first members are used. Otherwise one of those after them
  // leads back to it.
  const roots = (): bigint[] => [
    ...new Set(
      pushed()
        .filter((word) => word >= HASH_GAP && !isTooRegularForHash(word))
        .flatMap((word) => [word, word & ~0xffn]),
    ),
  ];
  return [
    once(() => firstOf(hashedPlacesIn(contract, keys()))),
    once(() => firstOf(inStructsAt([0n, ...roots()], keys()))),
    once(() => firstOf(hashedPlacesIn(contract, SMALL_KEYS))),
  ];
}

export function slotGuesser(contracts: readonly Contract[]): SlotGuesser {
  const ofTexts = once(() => {
    const compilations = new Set(contracts.map(({ sources }) => sources));
    const files = [...compilations].flatMap((sources) =>
      [...sources.values()].map(({ file }) => file),
    );
    const texts = new Set(
      [...new Set([...contracts.map(({ file }) => file), ...files])].flatMap(textsIn),
    );
    return [...texts].flatMap((text) => textGuesses(utf8ToBytes(text)));
  });
  const ofContracts = contracts.map((contract) => ({ contract, lists: guessesFor(contract) }));
  const search = (literal: bigint): Guess | undefined => {
    const named = guessNear(literal, ofTexts());
    if (named) return named;
    const holders = ofContracts.filter(({ contract }) => holdsLiteral(contract, literal));
    // A factory or a test holds the code that it deploys, so the shortest code is the likeliest
    // owner.
    holders.sort((a, b) => codeOf(a.contract).length - codeOf(b.contract).length);
    for (const list of holders.flatMap(({ lists }) => lists)) {
      const guess = guessNear(literal, list());
      if (guess) return guess;
    }
    return undefined;
  };
  const answers = new Map<bigint, Guess | undefined>();
  return (literal) => {
    if (!answers.has(literal)) answers.set(literal, search(literal));
    return answers.get(literal);
  };
}
