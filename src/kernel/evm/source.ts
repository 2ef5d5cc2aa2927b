// Reading at offsets that are not known. The terms built here are exact, and collapse where the
// path settles the offset.
import {
  across,
  add,
  apply,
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
  spliced,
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
  const residue = path.simplify(mod(count, 32n));
  if (isConstant(count) || !isConstant(residue)) return spliced(high, low, count);
  const whole = ite(le(count, 0n), low, high);
  return residue === 0n
    ? whole
    : ite(path.simplify(eq(count, residue)), spliced(high, low, residue), whole);
}

/** Bytes given word by word. */
export function wordSource(wordAtIndex: (index: Int, path: Path) => Int): Source {
  return {
    wordAt(offset, path) {
      const [index, residue] = [path.simplify(div(offset, 32n)), path.simplify(mod(offset, 32n))];
      const first = wordAtIndex(index, path);
      if (residue === 0n) return first;
      const second = wordAtIndex(add(index, 1n), path);
      return first === 0n && second === 0n ? 0n : across(first, second, residue);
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
