// Data of known length is a list of pieces of words, so that a word that is stored and loaded again
// comes back as the same term.
import { bitField, type Int, isConstant, weightedSum } from '../term/index.ts';

/** Bytes `from` to `from + size` of a word, counted from its high end. */
export interface Piece {
  readonly word: Int;
  readonly from: number;
  readonly size: number;
}

/** The low `size` bytes of a word. */
export const lowBytes = (word: Int, size: number): Piece => ({ word, from: 32 - size, size });

export function pieceValue({ word, from, size }: Piece): Int {
  return size === 32 ? word : bitField(word, 8 * (32 - from - size), 8 * size);
}

/** The big-endian number that pieces spell. */
export function piecesValue(pieces: readonly Piece[]): Int {
  if (pieces.length === 1) return pieceValue(pieces[0]);
  let bits = 0;
  const weights = pieces
    .toReversed()
    .map(({ size }) => 1n << BigInt((bits += 8 * size) - 8 * size));
  return weightedSum(pieces.map(pieceValue), weights.reverse());
}

/**
 * Appends a piece, joined to the last one where they are neighbours in one word or small constants.
 */
export function appendPiece(pieces: Piece[], piece: Piece): void {
  const last = pieces.at(-1);
  if (last?.word === piece.word && last.from + last.size === piece.from) {
    pieces[pieces.length - 1] = { word: last.word, from: last.from, size: last.size + piece.size };
  } else if (
    last &&
    last.size + piece.size <= 32 &&
    isConstant(last.word) &&
    isConstant(piece.word)
  ) {
    const value =
      ((pieceValue(last) as bigint) << BigInt(8 * piece.size)) | (pieceValue(piece) as bigint);
    pieces[pieces.length - 1] = lowBytes(value, last.size + piece.size);
  } else pieces.push(piece);
}

/** Appends bytes `start` to `end` of some pieces. */
export function appendRange(
  into: Piece[],
  pieces: readonly Piece[],
  start: number,
  end: number,
): Piece[] {
  let position = 0;
  for (const piece of pieces) {
    if (position >= end) break;
    const [skipped, upTo] = [Math.max(0, start - position), Math.min(piece.size, end - position)];
    if (skipped < upTo)
      appendPiece(
        into,
        upTo - skipped === piece.size
          ? piece
          : { word: piece.word, from: piece.from + skipped, size: upTo - skipped },
      );
    position += piece.size;
  }
  return into;
}

/** Pieces regrouped into words; the last may be short. */
export function inWords(pieces: readonly Piece[]): Piece[][] {
  const words: Piece[][] = [];
  let room = 0;
  for (const { word, from, size } of pieces) {
    for (let taken = 0; taken < size;) {
      if (room === 0) [room] = [32, words.push([])];
      const part = Math.min(room, size - taken);
      appendPiece(words[words.length - 1], { word, from: from + taken, size: part });
      taken += part;
      room -= part;
    }
  }
  return words;
}
