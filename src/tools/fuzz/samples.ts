// Arguments as plain data: making them up, varying them, and making them simpler.
import { tupleOf } from '../../contract/abi-encoding.ts';
import type { AbiType, ValueType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { fromWord, listOf, rangeOf, UINT8, type Value } from '../../contract/values.ts';
import { Bytes } from '../../kernel/evm/index.ts';
import { bytesToInt, type Int, wordsToBytes } from '../../kernel/term/index.ts';
import type { Dictionary } from './dictionary.ts';
import type { Random } from './random.ts';

/** A number, or the items of a tuple or an array, or the bytes of `bytes` or `string`. */
export type Sample = bigint | readonly Sample[];

const isData = ({ kind }: AbiType): boolean => kind === 'bytes' || kind === 'string';
const hasAnyLength = (type: AbiType): boolean =>
  isData(type) || (type.kind === 'array' && type.length === undefined);
const itemType = (type: AbiType, index: number): AbiType =>
  type.kind === 'tuple' ? type.fields[index].type : type.kind === 'array' ? type.element : UINT8;

/** The lengths in it. */
export const shapeOf = (sample: Sample): string =>
  typeof sample === 'bigint' ? 'n' : `[${sample.map(shapeOf).join()}]`;

function wrapped({ kind, bits }: ValueType, number: bigint): bigint {
  return kind === 'int'
    ? BigInt.asIntN(bits, number)
    : BigInt.asUintN(kind === 'bool' ? 1 : bits, number);
}

/**
 * The sample with each number replaced, in order. Data counts as words, so that the solver meets
 * one unknown for 32 bytes.
 */
export function mapNumbers(
  type: AbiType,
  sample: Sample,
  image: (number: bigint, type: ValueType) => bigint,
): Sample {
  if (typeof sample === 'bigint') return image(sample, type as ValueType);
  if (!isData(type)) return sample.map((item, i) => mapNumbers(itemType(type, i), item, image));
  const words = wordsOf(sample).map(([word, size]) =>
    image(word, { kind: 'fixedBytes', bits: 8 * size }),
  );
  return [...wordsToBytes(sample.length, words)].map(BigInt);
}

function wordsOf(data: readonly Sample[]): [word: bigint, size: number][] {
  const bytes = Uint8Array.from(data, Number);
  const chunks = Array.from({ length: Math.ceil(bytes.length / 32) }, (_, i) =>
    bytes.subarray(32 * i, 32 * i + 32),
  );
  return chunks.map((chunk) => [bytesToInt(chunk), chunk.length]);
}

/** `image` meets the numbers in the order of `mapNumbers`. */
export function valueOf(
  type: AbiType,
  sample: Sample,
  image: (number: bigint, type: ValueType) => Int = (number) => number,
): Value {
  if (typeof sample === 'bigint') return image(sample, type as ValueType);
  if (isData(type))
    return Bytes.concat(
      ...wordsOf(sample).map(([word, size]) =>
        Bytes.ofInt(image(word, { kind: 'fixedBytes', bits: 8 * size }), size),
      ),
    );
  const items = sample.map((item, i) => valueOf(itemType(type, i), item, image));
  return type.kind === 'tuple' ? tupleOf(items, type.fields) : listOf(items);
}

export class Sampler {
  constructor(
    private readonly random: Random,
    private readonly dictionary: Dictionary,
    private readonly dictionaryWeight: number,
  ) {}

  /**
   * Sizes are spread evenly over the number of bits, so that small amounts are as likely as huge
   * ones.
   */
  number(type: ValueType): bigint {
    const { random, dictionary } = this;
    const { kind, bits } = type;
    if (kind === 'bool') return random.bits(1);
    if (kind === 'address')
      return random.percent(this.dictionaryWeight + 40)
        ? dictionary.address(random)
        : random.bits(random.percent(10) ? 5 : 160);
    if (random.percent(this.dictionaryWeight)) {
      const word = dictionary.word(random);
      if (kind === 'fixedBytes')
        return word >> BigInt(bits) === 0n ? word : (fromWord(type, word) as bigint);
      return wrapped(type, word + (random.percent(20) ? BigInt(random.below(3) - 1) : 0n));
    }
    const choice = random.below(100);
    if (choice < 8) return wrapped(type, BigInt(rangeOf(type).hi) + BigInt(random.below(5) - 2));
    const size =
      choice < 20
        ? 3
        : choice < 35 || kind === 'fixedBytes'
          ? bits
          : 1 + random.below(random.percent(50) ? Math.min(bits, 96) : bits);
    return wrapped(
      type,
      kind === 'int' && random.percent(50) ? -random.bits(size) : random.bits(size),
    );
  }

  private length(type: AbiType, nesting: number): number {
    const { random } = this;
    if (isData(type))
      return random.percent(30)
        ? random.pick([0, 1, 4, 20, 31, 32, 33, 64, 65])
        : random.below(random.percent(90) ? 40 : 300);
    return random.below(nesting > 1 || random.percent(70) ? 5 : random.percent(90) ? 20 : 257);
  }

  any(type: AbiType, nesting = 0): Sample {
    const { random } = this;
    if (isValueType(type)) return this.number(type);
    if (type.kind === 'tuple') return type.fields.map((field) => this.any(field.type, nesting));
    if (type.kind === 'array')
      return Array.from({ length: type.length ?? this.length(type, nesting + 1) }, () =>
        this.any(type.element, nesting + 1),
      );
    const text = Array.from({ length: this.length(type, nesting) }, () =>
      BigInt(32 + random.below(95)),
    );
    return type.kind === 'string' ? text : mapNumbers(type, text, (_, part) => this.number(part));
  }

  /** The sample with one small change. */
  varied(type: AbiType, sample: Sample): Sample {
    const { random } = this;
    if (typeof sample === 'bigint') {
      if (random.percent(50) || type.kind === 'address') return this.any(type);
      const flipped = sample ^ (1n << BigInt(random.below((type as ValueType).bits)));
      return wrapped(
        type as ValueType,
        random.pick([flipped, sample + BigInt(random.below(33) - 16), sample * 2n, sample / 2n]),
      );
    }
    if (sample.length === 0 || type.kind === 'string') return this.any(type);
    const at = random.below(sample.length);
    if (hasAnyLength(type) && random.percent(30))
      return random.percent(50)
        ? sample.toSpliced(at, 1)
        : sample.toSpliced(at, 0, random.pick(sample));
    return sample.with(at, this.varied(itemType(type, at), sample[at]));
  }
}

/** Takes out stretches of items, from long ones to single ones, as long as what is left will do. */
export function fewest<T>(
  items: readonly T[],
  willDo: (items: readonly T[]) => boolean,
): readonly T[] {
  for (let size = items.length; size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let end = items.length; end > 0; end -= size) {
      const rest = [...items.slice(0, Math.max(0, end - size)), ...items.slice(end)];
      if (willDo(rest)) items = rest;
    }
  }
  return items;
}

/** Tries a few round numbers, then halves the distance to zero. */
export function smallest(number: bigint, willDo: (number: bigint) => boolean): bigint {
  if (number < 0n) return -smallest(-number, (other) => willDo(-other));
  const round = [0n, 1n, 2n, 3n, 4n].find((other) => other >= number || willDo(other));
  if (round !== undefined) return round;
  let fails = 4n;
  for (let bits = 4n; 1n << bits < number; bits *= 2n) {
    if (willDo(1n << bits)) number = 1n << bits;
    else fails = 1n << bits;
  }
  // A value that has to be exact shows at once, and is not worth a search.
  if (![number - 1n, number / 2n, number - 60n].some((other) => other > fails && willDo(other)))
    return number;
  while (number - fails > 1n) {
    const middle = (number + fails) / 2n;
    if (willDo(middle)) number = middle;
    else fails = middle;
  }
  return number;
}

export function simplest(
  type: AbiType,
  sample: Sample,
  willDo: (sample: Sample) => boolean,
): Sample {
  if (type.kind === 'address') return sample;
  if (type.kind === 'fixedBytes') return willDo(0n) ? 0n : sample;
  if (typeof sample === 'bigint') return smallest(sample, willDo);
  let items = hasAnyLength(type) ? fewest(sample, willDo) : sample;
  if (isData(type)) return items;
  for (const i of items.keys())
    items = items.with(
      i,
      simplest(itemType(type, i), items[i], (item) => willDo(items.with(i, item))),
    );
  return items;
}
