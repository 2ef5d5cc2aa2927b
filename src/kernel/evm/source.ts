// Reading at offsets that are not known. The terms built here are exact, and collapse where the
// path settles the offset.
import {
  add,
  apply,
  bitField,
  clamp,
  div,
  eq,
  ge,
  type Int,
  isConstant,
  ite,
  le,
  LimitError,
  mod,
  mul,
  WORDS,
} from '../term/index.ts';
import type { Path } from './path.ts';

/** An endless sequence of bytes. */
export interface Source {
  /** The 32 bytes from an offset. Bytes at negative offsets may be anything. */
  wordAt(offset: Int, path: Path): Int;
}

export const ZEROS: Source = { wordAt: () => 0n };

/** The most words that a read at an unknown offset chooses among. */
const MAX_CANDIDATE_WORDS = 2048;

/** The high `count` bytes of one word, then the rest of another. */
function joined(high: Int, low: Int, count: number): Int {
  const lowBits = 8 * (32 - count);
  return add(
    mul(bitField(high, lowBits, 8 * count), 1n << BigInt(lowBits)),
    bitField(low, 0, lowBits),
  );
}

/**
 * A word whose first `count` bytes are those of `first` and whose others are those of `rest`;
 * `count` may be any integer.
 */
export function splice(first: () => Int, rest: () => Int, count: Int, path: Path): Int {
  count = path.simplify(count);
  if (path.holds(ge(count, 32n))) return first();
  if (path.holds(le(count, 0n))) return rest();
  const [high, low] = [first(), rest()];
  if (high === low) return high;
  if (isConstant(count)) return joined(high, low, Number(count));
  const residue = path.simplify(mod(count, 32n));
  let word = ite(le(count, 0n), low, high);
  for (let bytes = 1; bytes < 32; bytes++) {
    if (!isConstant(residue) || residue === BigInt(bytes))
      word = ite(path.simplify(eq(count, BigInt(bytes))), joined(high, low, bytes), word);
  }
  return word;
}

/** Bytes given word by word. */
export function wordSource(wordAtIndex: (index: Int, path: Path) => Int): Source {
  return {
    wordAt(offset, path) {
      const [index, residue] = [path.simplify(div(offset, 32n)), path.simplify(mod(offset, 32n))];
      const first = wordAtIndex(index, path);
      if (residue === 0n) return first;
      const second = wordAtIndex(add(index, 1n), path);
      const shifted = (bits: number): Int =>
        add(
          mul(bitField(first, 0, 256 - bits), 1n << BigInt(bits)),
          bitField(second, 256 - bits, bits),
        );
      if (isConstant(residue)) return shifted(8 * Number(residue));
      let word = first;
      for (let bytes = 1; bytes < 32; bytes++)
        word = ite(eq(residue, BigInt(bytes)), shifted(8 * bytes), word);
      return word;
    },
  };
}

/** `count` words, then zeros. */
export function listedSource(count: number, wordAtIndex: (index: number) => Int): Source {
  return wordSource((index, path) => {
    const { lo, hi } = path.range(index);
    const [first, last] = [
      Number(clamp(0n, { lo, hi: Infinity })),
      Math.min(count - 1, Number(hi)),
    ];
    if (last - first > MAX_CANDIDATE_WORDS)
      throw new LimitError(
        `a read at an unknown offset could fall on more than ${MAX_CANDIDATE_WORDS} words`,
      );
    let word: Int = 0n;
    for (let i = first; i <= last; i++) word = ite(eq(index, BigInt(i)), wordAtIndex(i), word);
    return word;
  });
}

/** Bytes about which nothing is known: word i is `name(i)`. */
export function unknownSource(name: string): Source {
  const symbol = { name, range: WORDS };
  return wordSource((index) => apply(symbol, [index]));
}
