import {
  add,
  addAll,
  all,
  and,
  type Bool,
  bytesToInt,
  div,
  eq,
  followedBy,
  forall,
  type Int,
  isConstant,
  keccak,
  keccakOf,
  le,
  LimitError,
  mul,
  sub,
  wordsToBytes,
} from '../term/index.ts';
import { STANDING } from './assumptions.ts';
import type { Path } from './path.ts';
import { appendPiece, appendRange, inWords, lowBytes, type Piece, piecesValue } from './pieces.ts';
import { listedSource, type Source, splice, ZEROS } from './source.ts';

/** A stretch of a source, whose length need not be known. */
interface Window {
  readonly source: Source;
  readonly offset: Int;
  readonly length: Int;
}

interface Run {
  readonly pieces: readonly Piece[];
  readonly length: bigint;
}

type Part = Window | Run;

/**
 * A source that is zero from `end` on and cuts its own slices, which need not know on which side of
 * `end` they lie.
 */
export interface EndingSource extends Source {
  readonly end: Int;
  slice(offset: Int, length: Int, path: Path): Bytes;
}

const endsWithItsSource = (part: Part): part is Window & { source: EndingSource } =>
  'source' in part && 'end' in part.source && part.source.end === add(part.offset, part.length);

/** The longest data that is handled word by word. */
export const MAX_LISTED_BYTES = 1n << 24n;

function asSource(part: Part): { source: Source; offset: Int } {
  if ('source' in part) return part;
  const words = inWords([...part.pieces, lowBytes(0n, 32)]);
  return {
    source: listedSource(Math.ceil(Number(part.length) / 32), (index) => piecesValue(words[index])),
    offset: 0n,
  };
}

function cut(part: Part, start: Int, length: Int): Part {
  if (start === 0n && length === part.length) return part;
  if ('pieces' in part && isConstant(start) && isConstant(length)) {
    return { pieces: appendRange([], part.pieces, Number(start), Number(start + length)), length };
  }
  const { source, offset } = asSource(part);
  return { source, offset: add(offset, start), length };
}

/**
 * Where `[start, start + length)` meets `[0, size)`: nowhere, between two terms, or unknown if the
 * path does not order the ends.
 */
export function overlap(
  start: Int,
  length: Int,
  size: Int,
  path: Path,
): { from: Int; to: Int } | 'none' | 'unknown' {
  const end = add(start, length);
  const inOrder = (a: Int, b: Int): boolean => path.holds(le(a, b));
  if (inOrder(size, start) || inOrder(end, 0n) || inOrder(size, 0n)) return 'none';
  const from = inOrder(0n, start) ? start : inOrder(start, 0n) ? 0n : undefined;
  const to = inOrder(end, size) ? end : inOrder(size, end) ? size : undefined;
  return from !== undefined && to !== undefined && inOrder(from, to) ? { from, to } : 'unknown';
}

/**
 * An immutable sequence of bytes, such as calldata or a call's output. Both its contents and its
 * length may be terms. The calldata of `transfer(to, value)` is four constant bytes and two
 * symbolic words, and loading at offset 36 gives the term `value` itself. As a source it goes on
 * with zeros.
 */
export class Bytes implements Source {
  static readonly empty = new Bytes([]);
  readonly length: Int;

  private constructor(private readonly parts: readonly Part[]) {
    this.length = parts.length === 1 ? parts[0].length : addAll(parts.map(({ length }) => length));
  }

  static ofPieces(pieces: readonly Piece[]): Bytes {
    return pieces.length === 0
      ? Bytes.empty
      : new Bytes([{ pieces, length: BigInt(pieces.reduce((sum, { size }) => sum + size, 0)) }]);
  }

  static ofWords(words: readonly Int[]): Bytes {
    return Bytes.ofPieces(words.map((word) => lowBytes(word, 32)));
  }

  /** The low `size` bytes of a word. */
  static ofInt(word: Int, size = 32): Bytes {
    return size === 0 ? Bytes.empty : Bytes.ofPieces([lowBytes(word, size)]);
  }

  static of(data: Uint8Array): Bytes {
    const chunks = Array.from({ length: Math.ceil(data.length / 32) }, (_, i) =>
      data.subarray(32 * i, 32 * i + 32),
    );
    return Bytes.ofPieces(chunks.map((chunk) => lowBytes(bytesToInt(chunk), chunk.length)));
  }

  static window(source: Source, offset: Int, length: Int): Bytes {
    return length === 0n ? Bytes.empty : new Bytes([{ source, offset, length }]);
  }

  static zeros(length: Int): Bytes {
    return isConstant(length) && length <= 32n
      ? Bytes.ofInt(0n, Number(length))
      : Bytes.window(ZEROS, 0n, length);
  }

  static concat(...sequences: Bytes[]): Bytes {
    return Bytes.ofParts(sequences.flatMap(({ parts }) => parts));
  }

  private static ofParts(parts: readonly Part[]): Bytes {
    const joined: Part[] = [];
    for (const part of parts) {
      const last = joined.at(-1);
      if (part.length === 0n) continue;
      if (last && 'pieces' in last && 'pieces' in part) {
        const pieces = [...last.pieces];
        for (const piece of part.pieces) appendPiece(pieces, piece);
        joined[joined.length - 1] = { pieces, length: last.length + part.length };
      } else if (
        last &&
        'source' in last &&
        'source' in part &&
        last.source === part.source &&
        add(last.offset, last.length) === part.offset
      ) {
        joined[joined.length - 1] = { ...last, length: add(last.length, part.length) };
      } else joined.push(part);
    }
    return new Bytes(joined);
  }

  /** `length` bytes from an offset that is not negative, with zeros past the end. */
  slice(offset: Int, length: Int, path: Path): Bytes {
    const taken: Part[] = [];
    let [start, missing] = [path.simplify(offset), path.simplify(length)];
    for (const part of this.parts) {
      if (missing === 0n) break;
      const size = path.simplify(part.length);
      if (part === this.parts.at(-1) && endsWithItsSource(part) && path.holds(le(0n, start)))
        return Bytes.concat(
          Bytes.ofParts(taken),
          part.source.slice(add(part.offset, start), missing, path),
        );
      const shared = overlap(start, missing, size, path);
      if (shared === 'unknown') return Bytes.window(this, offset, length);
      if (shared === 'none') start = sub(start, size);
      else {
        const count = sub(shared.to, shared.from);
        const piece = cut(part, shared.from, count);
        // Looking through a window on other bytes keeps equal data equal in form, which hashes of
        // it need.
        taken.push(
          ...('source' in piece && piece.source instanceof Bytes
            ? piece.source.slice(piece.offset, count, path).parts
            : [piece]),
        );
        [start, missing] = [0n, sub(missing, count)];
      }
    }
    return Bytes.ofParts([...taken, ...Bytes.zeros(missing).parts]);
  }

  wordAt(offset: Int, path: Path): Int {
    const from = (index: number, start: Int): Int => {
      if (index === this.parts.length) return 0n;
      const part = this.parts[index];
      const own = (): Int => {
        if ('pieces' in part && isConstant(start)) {
          const first = Math.max(Number(start), -32);
          return piecesValue(
            appendRange(
              [],
              [lowBytes(0n, 32), ...part.pieces, lowBytes(0n, 32)],
              first + 32,
              first + 64,
            ),
          );
        }
        const { source, offset: base } = asSource(part);
        return source.wordAt(path.simplify(add(base, start)), path);
      };
      return splice(
        own,
        () => from(index + 1, path.simplify(sub(start, part.length))),
        sub(part.length, start),
        path,
      );
    };
    return from(0, path.simplify(offset));
  }

  /**
   * The word at an offset that is not negative. Unlike `wordAt` it puts a word that straddles parts
   * back together.
   */
  load(offset: Int, path: Path): Int {
    return piecesValue(this.slice(offset, 32n, path).pieces(path)!);
  }

  /** Nothing if the length is not a constant on this path, or is too large. */
  pieces(path: Path): readonly Piece[] | undefined {
    const [first] = this.parts;
    if (this.parts.length === 1 && 'pieces' in first) return first.pieces;
    const total = path.simplify(this.length);
    if (!isConstant(total) || total > MAX_LISTED_BYTES) return undefined;
    const hasFixedParts = this.parts.every(({ length }) => isConstant(path.simplify(length)));
    const pieces: Piece[] = [];
    for (const part of hasFixedParts ? this.parts : [{ source: this, offset: 0n, length: total }]) {
      if ('pieces' in part) part.pieces.forEach((piece) => appendPiece(pieces, piece));
      else {
        const size = Number(path.simplify(part.length));
        for (let at = 0; at < size; at += 32) {
          const word = path.simplify(part.source.wordAt(add(part.offset, BigInt(at)), path));
          appendPiece(pieces, { word, from: 0, size: Math.min(32, size - at) });
        }
      }
    }
    return pieces;
  }

  /** The pieces before the first part whose length may be unknown. */
  leadingPieces(): readonly Piece[] {
    const [first] = this.parts;
    return first && 'pieces' in first ? first.pieces : [];
  }

  /**
   * The data cut into words, the last holding only the bytes that are left; nothing if the length
   * is not a constant.
   */
  words(path: Path): Int[] | undefined {
    const pieces = this.pieces(path);
    return pieces && inWords(pieces).map((word) => path.simplify(piecesValue(word)));
  }

  /** Nothing unless every byte is a constant. */
  toArray(path: Path): Uint8Array | undefined {
    const words = this.words(path);
    return words?.every(isConstant)
      ? wordsToBytes(Number(path.simplify(this.length)), words)
      : undefined;
  }

  hash(path: Path): Int {
    const [words, length] = [this.words(path), path.simplify(this.length)];
    if (!words?.every(isConstant)) path.relyOn(STANDING.keccak);
    if (words) return keccak(Number(length), words);
    if (isConstant(length))
      throw new LimitError(`hashed data is longer than ${MAX_LISTED_BYTES} bytes`);
    const last = this.parts.at(-1)!;
    if (!('pieces' in last) || last.length !== 32n)
      return keccakOf(length, (index) => this.runningOn(index, path));
    // As in the slot of a mapping's entry, the last word is kept whole, so that it can be compared.
    const [key, word] = [new Bytes(this.parts.slice(0, -1)), piecesValue(last.pieces)];
    return keccakOf(length, (index) =>
      followedBy(key.runningOn(index, path), word, sub(sub(length, 32n), mul(32n, index))),
    );
  }

  /** A word by its index, for a reader that stops at the end, so that the last part may run on. */
  private runningOn(index: Int, path: Path): Int {
    const endless = { ...asSource(this.parts.at(-1)!), length: 1n << 300n };
    return new Bytes(this.parts.with(-1, endless)).wordAt(mul(32n, index), path);
  }

  equals(other: Bytes, path: Path): Bool {
    const sameLength = path.simplify(eq(this.length, other.length));
    if (sameLength === false) return false;
    const [mine, theirs] = sameLength === true ? [this.words(path), other.words(path)] : [];
    if (mine && theirs) return all(mine.map((word, i) => eq(word, theirs[i])));
    const lengths = [this.length, other.length].map((length) => path.simplify(length));
    const count = div(add(lengths.find(isConstant) ?? lengths[0], 31n), 32n);
    return and(
      sameLength,
      forall(count, (index) =>
        eq(this.wordAt(mul(32n, index), path), other.wordAt(mul(32n, index), path)),
      ),
    );
  }
}
