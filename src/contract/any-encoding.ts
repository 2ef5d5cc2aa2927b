// All encodings of a call's arguments at once. Offsets, lengths, unused bits and the size are
// unknowns, and a read is answered by the region that its offset was computed from. Regions may
// overlap, but nothing is concluded from that, so this over-approximates: each real encoding is an
// instance, and an instance need not be real.
import { Bytes, type EndingSource, type Path, PROVED, type Source } from '../kernel/evm/index.ts';
import {
  add,
  and,
  apply,
  type Bool,
  chop,
  constantDivisor,
  eq,
  ge,
  inRange,
  type Int,
  intArgs,
  isNode,
  ite,
  le,
  lt,
  mod,
  occursIn,
  or,
  POW256,
  type Range,
  sub,
  subterms,
  variable,
  WORDS,
} from '../kernel/term/index.ts';
import type { LengthChooser } from './abi-encoding.ts';
import { DIRT, ENDLESS, layoutOf, type Region } from './abi-layout.ts';
import type { Parameter } from './contract.ts';

export interface Encoding {
  readonly data: Bytes;
  /** Holds of the encoding that the ABI prescribes, with any bytes after it. */
  readonly isWellFormed: Bool;
}

const [SIZE, OFFSET] = ['#calldata.size', '#offset'];
const MEANINGS = new Map([
  [OFFSET, 'calldataOffset'],
  [DIRT, 'unusedBits'],
]);

/**
 * The names in the conditions that stand for a part of the encoding which is no part of an
 * argument.
 */
export const encodingUnknownsIn = (conditions: readonly Bool[]): string[] =>
  subterms(conditions)
    .filter(({ op }) => op === 'variable' || op === 'apply')
    .map(({ symbol }) => symbol.name)
    .filter((name) => [SIZE, OFFSET, DIRT].some((ending) => name.endsWith(ending)));

/** How a message writes such a name. Any other is left as it is. */
export function shownEncodingName(name: string): string {
  if (name === SIZE) return 'msg.data.length';
  const dot = name.lastIndexOf('.');
  const meaning = MEANINGS.get(name.slice(dot + 1));
  return meaning ? `${meaning}(${name.slice(0, dot)})` : name;
}

/**
 * A read of `length` bytes at `position`, which is `distance` past the start of a view modulo
 * 2^256.
 */
interface Read {
  readonly position: Int;
  readonly distance: Int;
  readonly length: Int;
}

/** The bytes from `start` on, for the reads that it `answers`. */
interface View {
  readonly start: Int;
  readonly bytes: Source;
  readonly answers: (read: Read) => Bool;
}

const endless = (source: Source): Bytes =>
  source instanceof Bytes ? source : Bytes.window(source, 0n, ENDLESS);
const withoutWrap = (word: Int): Int =>
  isNode(word) && constantDivisor(word, 'mod') === POW256 ? intArgs(word)[0] : word;
const liesAfter = (start: Int, { position, distance }: Read): Bool =>
  and(ge(distance, 0n), eq(position, add(start, distance)));

/** Old decoders add to offsets modulo 2^256, so a body need not follow its length. */
function viewsOf({ start, length, body, isCyclic = false }: Region): View[] {
  if (length === undefined)
    return [{ start, bytes: body, answers: (read) => liesAfter(start, read) }];
  const bodyStart = chop(add(start, 32n));
  const staysBelowWrap = (read: Read): Bool =>
    !isCyclic || or(eq(read.length, 0n), le(add(add(read.position, read.length), 32n), POW256));
  const loadsElement = (read: Read): Bool =>
    isCyclic &&
    read.length === 32n &&
    and(inRange(read.position, WORDS), ge(read.distance, 0n), eq(mod(read.distance, 32n), 0n));
  return [
    {
      start,
      bytes: Bytes.ofInt(length),
      answers: (read) => and(eq(read.position, start), eq(read.length, 32n), eq(read.distance, 0n)),
    },
    {
      start: bodyStart,
      bytes: body,
      answers: (read) =>
        or(loadsElement(read), and(liesAfter(bodyStart, read), staysBelowWrap(read))),
    },
    {
      start,
      bytes: Bytes.concat(Bytes.ofInt(length), endless(body)),
      answers: (read) =>
        and(liesAfter(start, read), lt(add(start, 32n), POW256), staysBelowWrap(read)),
    },
  ];
}

/** What a view would give for a read, and when that is right. */
interface Answer {
  readonly view: View;
  readonly distance: Int;
  readonly isRight: Bool;
}

class AnyEncoding implements EndingSource {
  constructor(
    private readonly heads: View,
    /** Inner values first. */
    private readonly views: readonly View[],
    private readonly offsets: readonly Int[],
    readonly end: Int,
  ) {}

  /** Those of the views whose start the position was computed from. */
  private answersOf(views: readonly View[], position: Int, length: Int, path: Path): Answer[] {
    const hasOffset = (distance: Int): boolean =>
      this.offsets.some((offset) => isNode(offset) && occursIn(offset, distance));
    return views.flatMap((view) => {
      const start = path.simplify(view.start);
      const difference = sub(position, start);
      const distance = hasOffset(difference)
        ? sub(withoutWrap(position), withoutWrap(start))
        : difference;
      const isRight =
        !hasOffset(distance) && path.simplify(view.answers({ position, distance, length }));
      return isRight === false ? [] : [{ view, distance, isRight }];
    });
  }

  wordAt(offset: Int, path: Path): Int {
    const position = path.simplify(offset);
    const answers = this.answersOf([...this.views, this.heads], position, 32n, path);
    const wordOf = ({ view, distance }: Answer): Int => view.bytes.wordAt(distance, path);
    const sure = answers.find(({ isRight }) => path.holds(isRight));
    if (sure) return wordOf(sure);
    const anyWord: Int = apply({ name: '#calldata.at', range: WORDS }, [position]);
    return answers.reduceRight(
      (otherwise, answer) => ite(answer.isRight, wordOf(answer), otherwise),
      anyWord,
    );
  }

  /** A copy of a value keeps the value's form, which comparisons and hashes of it need. */
  slice(offset: Int, length: Int, path: Path): Bytes {
    const position = path.simplify(offset);
    if (path.simplify(le(this.end, position)) === true) return Bytes.zeros(length);
    const sure = this.answersOf(this.views, position, length, path).find(({ isRight }) =>
      path.holds(isRight),
    );
    if (!sure) return Bytes.window(this, position, length);
    const { bytes } = sure.view;
    return bytes instanceof Bytes
      ? bytes.slice(sure.distance, length, path)
      : Bytes.window(bytes, sure.distance, length);
  }
}

/**
 * The selector, if any, and then the inputs as `labelledValue` gives them with any word for a
 * length.
 */
export function anyEncoding(
  selector: Bytes,
  inputs: readonly Parameter[],
  sizes: Range,
  countOf: LengthChooser,
  path: Path,
): Encoding {
  const start = selector.length as bigint;
  const size = variable(SIZE, { ...sizes, lo: start });
  const { regions, offsets, isRegular, end } = layoutOf(
    inputs,
    {
      start,
      lengths: WORDS,
      gap: 0n,
      offsetOf: (label) => label.member(OFFSET).number(WORDS),
      countOf,
    },
    path,
  );
  for (const { start: at, length = 0n } of regions)
    path.assume(or(eq(length, 0n), lt(at, size)), PROVED.protocol);
  const [first, ...others] = regions;
  const heads: View = {
    start: 0n,
    bytes: Bytes.concat(selector, endless(first.body)),
    answers: () => true,
  };
  const source = new AnyEncoding(heads, others.toReversed().flatMap(viewsOf), offsets, size);
  return {
    data: Bytes.window(source, 0n, size),
    isWellFormed: and(isRegular, ge(size, end), inRange(end, sizes)),
  };
}
