// Where a decoder finds each argument. It follows offsets wherever they lead, reads zeros past the
// end, and ignores the bits that a type does not use, so many encodings stand for the same
// arguments.
import { Bytes, type Path, type Source, Stuck, wordSource } from '../kernel/evm/index.ts';
import {
  add,
  all,
  type Bool,
  chop,
  div,
  eq,
  forall,
  type Int,
  isConstant,
  ite,
  mod,
  mul,
  POW256,
  type Range,
  sub,
  unsignedRange,
} from '../kernel/term/index.ts';
import { Label, type LengthChooser, staticWords } from './abi-encoding.ts';
import type { AbiType, Parameter, ValueType } from './contract.ts';
import { isValueType } from './storage-layout.ts';
import { rangeOf, toWord } from './values.ts';

const MAX_DYNAMIC_ELEMENTS = 4096n;
/** The last part of the name of a word's unused bits. */
export const DIRT = '#dirt';
/** A length that no read gets past. */
export const ENDLESS = 1n << 300n;

/**
 * The heads of a tuple or an array, or the contents of `bytes`, with the length that may stand
 * before them.
 */
export interface Region {
  /** Where the offsets lead. */
  readonly start: Int;
  readonly length?: Int;
  /** All that follows the length, without end. */
  readonly body: Source;
  /** How many bytes of that a well-formed encoding has. */
  readonly bodySize: Int;
  /**
   * Set for an array of elements of a fixed size. Word i is what a load at 32 * i past the length
   * gives, modulo 2^256.
   */
  readonly isCyclic?: boolean;
}

export interface Layout {
  /** In the order of a well-formed encoding. */
  readonly regions: readonly Region[];
  readonly offsets: readonly Int[];
  /**
   * That the offsets are those of the regions in a row, and no unused bit of a word is set. It says
   * nothing of padding.
   */
  readonly isRegular: Bool;
  /** Where the regions end if they stand in a row. */
  readonly end: Int;
}

export interface LayoutStyle {
  /** Where the first region starts. */
  readonly start: bigint;
  readonly lengths: Range;
  /** The bytes before each other region, where they stand in a row. */
  readonly gap: bigint;
  /** The offset of a value, given the one that puts it next in the row. */
  readonly offsetOf: (label: Label, inRow: Int) => Int;
  readonly countOf: LengthChooser;
}

interface Item {
  readonly type: AbiType;
  readonly label: Label;
}

/** A word, and the number that its unused bits hold. */
export interface RawWord {
  readonly word: Int;
  readonly dirt: Int;
}

/** Any word that is read as the labelled value. */
export function rawWord(type: ValueType, label: Label): RawWord {
  const value = label.number(rangeOf(type));
  if (type.kind === 'bool') {
    const dirt = label.member(DIRT).number({ lo: 0n, hi: POW256 - 2n });
    return { word: ite(eq(value, 1n), add(dirt, 1n), 0n), dirt };
  }
  if (type.bits === 256) return { word: toWord(type, value), dirt: 0n };
  const dirt = label.member(DIRT).number(unsignedRange(256 - type.bits));
  if (type.kind === 'fixedBytes') return { word: add(toWord(type, value), dirt), dirt };
  return { word: chop(add(value, mul(dirt, 1n << BigInt(type.bits)))), dirt };
}

const membersOf = (fields: readonly Parameter[], label: Label): Item[] =>
  fields.map(({ name, type }, i) => ({ type, label: label.member(name || i) }));

const elementsOf = (type: AbiType, count: number, label: Label): Item[] =>
  Array.from({ length: count }, (_, i) => ({ type, label: label.element(BigInt(i)) }));

/** The words of a value whose size is fixed. */
function rawWords({ type, label }: Item): RawWord[] {
  if (isValueType(type)) return [rawWord(type, label)];
  if (type.kind === 'tuple') return membersOf(type.fields, label).flatMap(rawWords);
  const { element, length } = type as AbiType & { kind: 'array' };
  return elementsOf(element, length!, label).flatMap(rawWords);
}

const areClean = (words: readonly RawWord[]): Bool => all(words.map(({ dirt }) => eq(dirt, 0n)));

class Placer {
  readonly regions: Region[] = [];
  readonly offsets: Int[] = [];
  readonly regularities: Bool[] = [];
  end: Int;

  constructor(
    private readonly style: LayoutStyle,
    private readonly path: Path,
  ) {
    this.end = style.start;
  }

  /** Heads, and then the regions that their offsets lead to. */
  placeSequence(items: readonly Item[], label: Label, start: Int, length?: Int): void {
    const prefix = length === undefined ? 0n : 32n;
    const [position, baseInRow] = [this.regions.length, add(this.end, prefix)];
    const bodySize = BigInt(
      32 * items.reduce((words, { type }) => words + (staticWords(type) ?? 1), 0),
    );
    this.end = add(baseInRow, bodySize);
    const heads = items.flatMap((item): Int[] => {
      if (staticWords(item.type) !== undefined) {
        const words = rawWords(item);
        this.regularities.push(areClean(words));
        return words.map(({ word }) => word);
      }
      this.end = add(this.end, this.style.gap);
      const inRow = sub(this.end, baseInRow);
      const offset = this.style.offsetOf(item.label, inRow);
      this.offsets.push(offset);
      this.regularities.push(eq(offset, inRow));
      this.placeDynamic(item, chop(add(add(start, prefix), offset)));
      return [offset];
    });
    const body = Bytes.concat(
      Bytes.ofWords(heads),
      Bytes.window(label.member('#rest').contents(), 0n, ENDLESS),
    );
    this.regions.splice(position, 0, { start, length, body, bodySize });
  }

  private placeDynamic({ type, label }: Item, start: Int): void {
    if (type.kind === 'tuple')
      return this.placeSequence(membersOf(type.fields, label), label, start);
    if (type.kind === 'array' && type.length !== undefined)
      return this.placeSequence(elementsOf(type.element, type.length, label), label, start);
    const length = this.path.simplify(label.member('length').number(this.style.lengths));
    if (type.kind !== 'array')
      return this.placeData({
        start,
        length,
        body: label.contents(),
        bodySize: mul(32n, div(add(length, 31n), 32n)),
      });
    const size = staticWords(type.element);
    if (size === undefined) {
      const count = isConstant(length) ? length : this.style.countOf(length, this.path);
      if (count > MAX_DYNAMIC_ELEMENTS)
        throw new Stuck(`an array of ${count} dynamic elements is too long to encode`);
      return this.placeSequence(
        elementsOf(type.element, Number(count), label),
        label,
        start,
        count,
      );
    }
    const wordsOf = (index: Int): RawWord[] =>
      rawWords({ type: type.element, label: label.element(index) });
    const body = wordSource((index) =>
      wordsOf(div(index, BigInt(size)))
        .map(({ word }) => word)
        .reduce((others, word, i) => ite(eq(mod(index, BigInt(size)), BigInt(i)), word, others)),
    );
    this.regularities.push(forall(length, (index) => areClean(wordsOf(index))));
    return this.placeData({
      start,
      length,
      body,
      bodySize: mul(BigInt(32 * size), length),
      isCyclic: true,
    });
  }

  private placeData(region: Region): void {
    this.regions.push(region);
    this.end = add(this.end, add(32n, region.bodySize));
  }
}

/** The layout of the values that `labelledValue` gives for the inputs' names. */
export function layoutOf(inputs: readonly Parameter[], style: LayoutStyle, path: Path): Layout {
  const placer = new Placer(style, path);
  const items = inputs.map(({ name, type }) => ({ type, label: new Label(name) }));
  placer.placeSequence(items, new Label('#calldata'), style.start);
  const { regions, offsets, regularities, end } = placer;
  return { regions, offsets, isRegular: all(regularities), end };
}
