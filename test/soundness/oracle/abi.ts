// The contract ABI on concrete values: numbers, Buffers and arrays. A tuple is an array with `fields`.
import { bytesOf, fits, NO_BYTES, numberOf } from '../chain/words.ts';
import { assume } from '../outcomes.ts';

export const tupleType = (fields) => ({ kind: 'tuple', fields });
export const isBytes = ({ kind }) => kind === 'bytes' || kind === 'string';
export const tupleOf = (items, fields) =>
  Object.assign(items, { fields: fields.map(({ name }) => name) });

const itemTypes = (type, count) =>
  type.kind === 'tuple'
    ? type.fields.map((field) => field.type)
    : Array.from({ length: count }, () => type.element);

export function isDynamic(type) {
  if (type.kind === 'array') return type.length === undefined || isDynamic(type.element);
  return type.kind === 'tuple' ? type.fields.some((field) => isDynamic(field.type)) : isBytes(type);
}

function headSize(type) {
  if (isDynamic(type) || 'bits' in type) return 32;
  return itemTypes(type, type.length).reduce((size, item) => size + headSize(item), 0);
}

/** The freedoms of an encoder: what lies before a tail, what pads bytes, and the unused high bits of a word. */
export const CANONICAL = {
  gap: () => NO_BYTES,
  padding: (size) => Buffer.alloc(size),
  highBits: () => 0n,
};

function encodeWord(type, value, style) {
  if (value instanceof Uint8Array) return Buffer.concat([value], 32);
  assume(fits(type, value), 'a value does not fit its type');
  if (type.kind === 'fixedBytes') return bytesOf(value << BigInt(256 - type.bits));
  const isUnsigned = type.kind === 'uint' || type.kind === 'address';
  return bytesOf(isUnsigned ? value | (style.highBits() << BigInt(type.bits)) : value);
}

export function encode(type, value, style = CANONICAL) {
  if ('bits' in type) return encodeWord(type, value, style);
  const length = bytesOf(BigInt(value.length));
  if (isBytes(type)) return Buffer.concat([length, value, style.padding(-value.length & 31)]);

  const types = itemTypes(type, value.length);
  const [heads, tails] = [[], []];
  let end = types.reduce((size, item) => size + headSize(item), 0);
  for (const [i, item] of types.entries()) {
    const encoded = encode(item, value[i], style);
    if (!isDynamic(item)) {
      heads.push(encoded);
      continue;
    }
    const gap = style.gap();
    heads.push(bytesOf(BigInt(end + gap.length)));
    tails.push(gap, encoded);
    end += gap.length + encoded.length;
  }
  const hasLength = type.kind === 'array' && type.length === undefined;
  return Buffer.concat([hasLength ? length : NO_BYTES, ...heads, ...tails]);
}

export const encodeCall = ({ selector, inputs }, args, style = CANONICAL) =>
  Buffer.concat([
    selector === undefined ? NO_BYTES : bytesOf(selector, 4),
    encode(tupleType(inputs), args, style),
  ]);

/** Discards the run if the data is malformed. */
export function decode(type, data, start = 0) {
  const wordAt = (position) => {
    assume(position + 32 <= data.length, 'the data is too short');
    return numberOf(data.subarray(position, position + 32));
  };
  if ('bits' in type) {
    const word = wordAt(start);
    if (type.kind === 'fixedBytes') return word >> BigInt(256 - type.bits);
    const value = type.kind === 'int' ? BigInt.asIntN(256, word) : word;
    assume(fits(type, value), 'a word is dirty');
    return value;
  }
  const hasLength = type.kind !== 'tuple' && type.length === undefined;
  const [count, base] = hasLength ? [Number(wordAt(start)), start + 32] : [type.length ?? 0, start];
  assume(base + count <= data.length, 'the data is too short');
  if (isBytes(type)) return Buffer.from(data.subarray(base, base + count));

  let head = base;
  const items = itemTypes(type, count).map((item) => {
    const position = isDynamic(item) ? base + Number(wordAt(head)) : head;
    head += headSize(item);
    return decode(item, data, position);
  });
  return type.kind === 'tuple' ? tupleOf(items, type.fields) : items;
}

/** The ABI type of a type as a spec writes it, or nothing for the name of a struct, an enum or a contract. */
export function typeNamed(syntax) {
  if (syntax.kind === 'array') {
    const element = typeNamed(syntax.element);
    return element && { kind: 'array', element, length: syntax.length };
  }
  if (syntax.kind === 'tuple')
    return tupleType(
      syntax.fields.map(({ name, type }) => ({ name: name?.name, type: typeNamed(type) })),
    );
  const [, kind, size] = /^(uint|int|bytes|address|bool|string)(\d*)$/.exec(syntax.name) ?? [];
  if (kind === 'bytes' && size) return { kind: 'fixedBytes', bits: 8 * Number(size) };
  if (kind === 'bytes' || kind === 'string') return { kind };
  return kind && { kind, bits: { address: 160, bool: 8 }[kind] ?? Number(size || 256) };
}
