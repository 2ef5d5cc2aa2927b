// Compilers turn hashed slots into literals: that of `balances[address(0)]`, or
// `keccak256("owner")`. Once its preimage is found, such a literal is that hash again. The hash is
// computed, so a wrong guess is harmless, and a miss only leaves a question open.
import { utf8ToBytes } from '../../base/bytes.ts';
import { once } from '../../base/once.ts';
import {
  HASH_GAP,
  hasOp,
  type Int,
  intArgs,
  isConstant,
  keccak,
  knownHashNear,
  linear,
  preimageOf,
  wordsToHex,
} from '../term/index.ts';
import { type Guess, guessNear, textGuesses, upTo, wordsGuess } from './hash-guesses.ts';
import type { Memory } from './memory.ts';
import type { Path } from './path.ts';

/** Finds the hash that a literal slot lies near. */
export type SlotGuesser = (literal: bigint) => Guess | undefined;

/** Small numbers, and the customary address for burning. */
const USUAL_KEYS = [...upTo(5), 0xdeadn];
const USUAL_SLOTS = upTo(32);
/** The texts behind the slots of ERC-1967, ERC-1822, and OpenZeppelin's guards and initializer. */
const STANDARD_TEXTS = [
  ...['implementation', 'admin', 'beacon', 'rollback'].map((name) => `eip1967.proxy.${name}`),
  'PROXIABLE',
  ...['ReentrancyGuard', 'Initializable'].map((name) => `openzeppelin.storage.${name}`),
];

const usualGuesses = once(() => [
  ...STANDARD_TEXTS.flatMap((text) => textGuesses(utf8ToBytes(text))),
  ...USUAL_SLOTS.flatMap((slot) => [
    wordsGuess([slot]),
    ...USUAL_KEYS.map((key) => wordsGuess([key, slot])),
  ]),
]);

let projectGuesser: SlotGuesser | undefined;

/** Lets `work` find the preimages that only a project's sources and layouts tell. */
export function withSlotGuesser<T>(guesser: SlotGuesser | undefined, work: () => T): T {
  const outer = projectGuesser;
  projectGuesser = guesser;
  try {
    return work();
  } finally {
    projectGuesser = outer;
  }
}

/**
 * Whether a literal is known not to lie near a hash: above its low 64 bits it has 96 equal bits in
 * a row. Finding such a hash is about as hard as finding two that lie near each other.
 */
export const isTooRegularForHash = (literal: bigint): boolean =>
  literal < 1n << 160n || /0{24}|f{24}/.test(wordsToHex(32, [literal]).slice(0, 48));

/** Whether a literal may be a hash, or lie near one, whose preimage is not known. */
const isUnexplained = (literal: bigint): boolean =>
  literal >= HASH_GAP && !knownHashNear(literal) && !isTooRegularForHash(literal);

function learn(guess: Guess | undefined): void {
  for (let step = guess; step; step = step.parent) keccak(step.size, step.words);
}

/** The slot of the mapping or array that a known hash may belong to. */
function parentOf(literal: bigint): bigint | undefined {
  const known = knownHashNear(literal);
  return known && known.size % 32 === 0 ? (known.words.at(-1) as bigint | undefined) : undefined;
}

/** Whether the way to a slot begins at a literal that may itself be an entry of anything. */
export function restsOnUnexplained(slot: bigint): boolean {
  const parent = parentOf(slot);
  return parent === undefined ? isUnexplained(slot) : restsOnUnexplained(parent);
}

function unfoldLiteral(literal: bigint): void {
  if (isUnexplained(literal))
    learn(guessNear(literal, usualGuesses()) ?? projectGuesser?.(literal));
  const parent = parentOf(literal);
  if (parent !== undefined) unfoldLiteral(parent);
}

/**
 * Makes the hashes known that the literals in a slot stand for, those of the mappings and arrays
 * that it lies in too.
 */
export function unfoldHashes(slot: Int): void {
  if (isConstant(slot)) return unfoldLiteral(slot);
  const { atoms, constant } = linear(slot);
  unfoldLiteral(constant);
  for (const atom of atoms) {
    if (atom.op === 'keccak') unfoldHashes(preimageOf(atom).words.at(-1)!);
    else if (hasOp(atom, 'mod')) unfoldHashes(intArgs(atom)[0]);
  }
}

/**
 * The same for the slot of an instruction. The optimizer leaves what it hashed in memory, unless
 * the next access overwrites it.
 */
export function unfoldSlot(slot: Int, memory: Memory, path: Path): void {
  if (isConstant(slot) && isUnexplained(slot)) {
    const scratch = [0n, 32n].map((offset) => path.simplify(memory.load(offset, path)));
    const preimages = [scratch, scratch.slice(0, 1)].filter((words) => words.every(isConstant));
    const guesses = preimages.map((words) => wordsGuess(words));
    learn(guessNear(slot, guesses));
  }
  unfoldHashes(slot);
}
