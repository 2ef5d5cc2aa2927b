import {
  add,
  div,
  eq,
  greatest,
  type Int,
  isConstant,
  ite,
  least,
  max,
  sub,
} from '../term/index.ts';
import { Bytes, MAX_LISTED_BYTES, overlap } from './bytes.ts';
import type { Path } from './path.ts';
import { appendRange, inWords, lowBytes, type Piece, piecesValue } from './pieces.ts';
import { listedSource, type Source, splice } from './source.ts';

/** An aligned word: whole, in pieces, or never written. */
type Cell = Int | Piece[] | undefined;

/** A write whose place or length is not a constant, or which may lie on top of one. */
interface Layer {
  readonly offset: Int;
  readonly data: Bytes;
  readonly below: Layer | undefined;
  /**
   * For this and the layers right below it that lie at constant places: where they all lie, so that
   * a read can skip them at once.
   */
  readonly stretch?: {
    readonly start: bigint;
    readonly end: bigint;
    readonly below: Layer | undefined;
  };
}

function layerOn(below: Layer | undefined, offset: Int, data: Bytes, length: Int): Layer {
  if (!isConstant(offset) || !isConstant(length)) return { offset, data, below };
  const stretch = below?.stretch ?? { start: offset, end: offset, below };
  return {
    offset,
    data,
    below,
    stretch: {
      start: least(stretch.start, offset),
      end: greatest(stretch.end, offset + length),
      below: stretch.below,
    },
  };
}

/** Cells end here; what lies beyond is kept in layers. */
const CELLS_END = 1n << 30n;

const cellPieces = (cell: Cell): readonly Piece[] =>
  Array.isArray(cell) ? cell : [lowBytes(cell ?? 0n, 32)];
const cellValue = (cell: Cell): Int => (Array.isArray(cell) ? piecesValue(cell) : (cell ?? 0n));

/**
 * A frame's memory: cells at known offsets, under layers of writes at unknown ones. An `MSTORE` at
 * 0x40 sets a cell, which costs a read nothing. One at `0x80 + 32 * i` adds a layer, and a later
 * read that it may overlap becomes a conditional term.
 */
export class Memory {
  private cells: Cell[] = [];
  private top: Layer | undefined;
  /** No layer reaches below this offset. */
  private layersStart = CELLS_END;
  private activeWords: Int = 0n;
  /** Accesses that `activeWords` does not count yet, since few runs ever ask for it. */
  private uncounted: { offset: Int; length: Int }[] = [];

  clone(): Memory {
    const copy = Object.assign(new Memory(), this);
    copy.cells = this.cells.slice();
    copy.uncounted = this.uncounted.slice();
    return copy;
  }

  /** Memory that holds a source's bytes and has grown to the given number of words. */
  static over(source: Source, activeWords: Int): Memory {
    return Object.assign(new Memory(), {
      top: { offset: 0n, data: Bytes.window(source, 0n, 1n << 256n) },
      layersStart: 0n,
      activeWords,
    });
  }

  /** Whether an access surely makes memory no larger. */
  covers(offset: Int, length: Int): boolean {
    return (
      isConstant(offset) &&
      isConstant(length) &&
      isConstant(this.activeWords) &&
      offset + length <= 32n * this.activeWords
    );
  }

  touch(offset: Int, length: Int): void {
    if (isConstant(offset) && isConstant(length) && isConstant(this.activeWords))
      this.activeWords = grown(this.activeWords, offset, length);
    else this.uncounted.push({ offset, length });
  }

  /** `words` counts all accesses so far. */
  growTo(words: Int): void {
    [this.activeWords, this.uncounted] = [words, []];
  }

  size(): Int {
    for (const { offset, length } of this.uncounted.splice(0))
      this.activeWords = grown(this.activeWords, offset, length);
    return this.activeWords;
  }

  /** Where this memory may differ from one that it was cloned from. */
  areasWrittenSince(earlier: Memory): (readonly [offset: Int, length: Int])[] {
    const areas = this.cells.flatMap((cell, i): [Int, Int][] =>
      cell === earlier.cells[i] ? [] : [[BigInt(32 * i), 32n]],
    );
    for (let layer = this.top; layer && layer !== earlier.top; layer = layer.below)
      areas.push([layer.offset, layer.data.length]);
    return areas;
  }

  /**
   * Two memories that differ only in words at known places as one, or nothing. Word 2 is Solidity's
   * free pointer.
   */
  mergedWith(other: Memory, pick: (mine: Int, theirs: Int) => Int): Memory | undefined {
    if (
      this.top !== other.top ||
      this.layersStart !== other.layersStart ||
      cellValue(this.cells[2]) !== cellValue(other.cells[2])
    )
      return undefined;
    const merged = this.clone();
    for (const cells of [this.cells, other.cells]) {
      cells.forEach(
        (_, i) =>
          this.cells[i] === other.cells[i] ||
          (merged.cells[i] = pick(cellValue(this.cells[i]), cellValue(other.cells[i]))),
      );
    }
    return Object.assign(merged, { activeWords: pick(this.size(), other.size()), uncounted: [] });
  }

  load(offset: Int, path: Path): Int {
    if (isConstant(offset) && offset + 32n <= this.layersStart && (offset & 31n) === 0n)
      return cellValue(this.cells[Number(offset) >> 5]);
    const { lo, hi } = path.range(offset);
    // A look-up in a short table is one of a few plain loads.
    if (
      typeof lo === 'bigint' &&
      lo >= 0n &&
      lo < hi &&
      hi < lo + 32n &&
      hi <= this.layersStart - 32n
    ) {
      let word = this.load(BigInt(hi), path);
      for (let at = BigInt(hi) - 1n; at >= lo; at--)
        word = ite(eq(offset, at), this.load(at, path), word);
      return word;
    }
    return piecesValue(this.read(offset, 32n, path).pieces(path)!);
  }

  read(offset: Int, length: Int, path: Path): Bytes {
    const isBelowLayers =
      isConstant(offset) && isConstant(length) && offset + length <= this.layersStart;
    return this.readThrough(isBelowLayers ? undefined : this.top, offset, length, path);
  }

  private readThrough(top: Layer | undefined, offset: Int, length: Int, path: Path): Bytes {
    [offset, length] = [path.simplify(offset), path.simplify(length)];
    if (length === 0n) return Bytes.empty;
    for (let layer = top; layer; layer = layer.below) {
      const { stretch } = layer;
      if (
        stretch &&
        isConstant(offset) &&
        isConstant(length) &&
        (offset >= stretch.end || offset + length <= stretch.start)
      ) {
        return this.readThrough(stretch.below, offset, length, path);
      }
      const start = sub(offset, layer.offset);
      const shared = overlap(start, length, layer.data.length, path);
      if (shared === 'none') continue;
      if (shared === 'unknown') return Bytes.window(this.snapshot(layer), offset, length);
      return Bytes.concat(
        this.readThrough(layer.below, offset, sub(shared.from, start), path),
        layer.data.slice(shared.from, sub(shared.to, shared.from), path),
        this.readThrough(
          layer.below,
          add(layer.offset, shared.to),
          sub(add(start, length), shared.to),
          path,
        ),
      );
    }
    const written = BigInt(32 * this.cells.length);
    if (path.range(offset).lo >= written) return Bytes.zeros(length);
    if (!isConstant(offset) || !isConstant(length) || length > MAX_LISTED_BYTES)
      return Bytes.window(this.snapshot(undefined), offset, length);
    const [start, end] = [Number(offset), Number(offset + length)];
    const pieces: Piece[] = [];
    for (let at = start & ~31; at < end; at += 32)
      appendRange(pieces, cellPieces(this.cells[at >> 5]), start - at, end - at);
    return Bytes.ofPieces(pieces);
  }

  /** The memory as it is now, from a layer down. */
  private snapshot(top: Layer | undefined): Source {
    const cells = this.cells.slice();
    const bottom = listedSource(cells.length, (index) => cellValue(cells[index]));
    const wordAt = (layer: Layer | undefined, offset: Int, path: Path): Int => {
      if (!layer) return bottom.wordAt(offset, path);
      let below: Int | undefined;
      const older = (): Int => (below ??= wordAt(layer.below, offset, path));
      const before = sub(layer.offset, offset);
      const upToItsEnd = (): Int =>
        splice(older, () => layer.data.wordAt(sub(offset, layer.offset), path), before, path);
      return splice(upToItsEnd, older, add(before, layer.data.length), path);
    };
    return { wordAt: (offset, path) => wordAt(top, offset, path) };
  }

  store(offset: Int, word: Int, path: Path): void {
    if (isConstant(offset) && offset + 32n <= this.layersStart && (offset & 31n) === 0n)
      this.cells[Number(offset) >> 5] = word;
    else this.write(offset, Bytes.ofInt(word), path);
  }

  write(offset: Int, data: Bytes, path: Path): void {
    const length = path.simplify(data.length);
    if (length === 0n) return;
    const pieces =
      isConstant(offset) && isConstant(length) && offset + length <= this.layersStart
        ? data.pieces(path)
        : undefined;
    if (!pieces) {
      this.top = layerOn(this.top, offset, data, length);
      const { lo } = path.range(offset);
      this.layersStart = lo > 0n ? BigInt(least(lo, this.layersStart)) : 0n;
      return;
    }
    const [start, end] = [Number(offset), Number(offset) + Number(length)];
    const head = appendRange([], cellPieces(this.cells[start >> 5]), 0, start & 31);
    const tail =
      (end & 31) === 0 ? [] : appendRange([], cellPieces(this.cells[end >> 5]), end & 31, 32);
    inWords([...head, ...pieces, ...tail]).forEach(
      (word, i) => (this.cells[(start >> 5) + i] = word.length === 1 ? word[0].word : word),
    );
  }
}

const wordsUpTo = (offset: Int, length: Int): Int => div(add(add(offset, length), 31n), 32n);

/** The number of active words after an access. One of no bytes touches nothing, wherever it is. */
function grown(activeWords: Int, offset: Int, length: Int): Int {
  return length === 0n
    ? activeWords
    : ite(eq(length, 0n), activeWords, max(activeWords, wordsUpTo(offset, length)));
}

/**
 * The same without cases, where the path orders the two ends. Maxima of maxima double in size with
 * each access.
 */
export function grownOn(path: Path, activeWords: Int, offset: Int, length: Int): Int {
  const words = path.simplify(grown(activeWords, offset, length));
  if (isConstant(words) || words === activeWords) return words;
  return (
    [activeWords, path.simplify(wordsUpTo(offset, length))].find((end) =>
      path.holds(eq(words, end)),
    ) ?? words
  );
}
