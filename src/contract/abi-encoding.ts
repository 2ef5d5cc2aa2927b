// The contract ABI over terms, for data of any length.
import {
  Bytes,
  type Path,
  type Source,
  Stuck,
  unknownSource,
  wordSource,
} from '../kernel/evm/index.ts';
import type { ClaimPath } from '../kernel/proof/index.ts';
import {
  add,
  addAll,
  all,
  and,
  any,
  apply,
  bitField,
  type Bool,
  div,
  eq,
  flag,
  forall,
  ge,
  gt,
  inRange,
  type Int,
  isConstant,
  isNode,
  isUnknown,
  ite,
  mod,
  mul,
  not,
  type Range,
  unsignedRange,
  variable,
  WORDS,
} from '../kernel/term/index.ts';
import { abiTypeName } from './abi.ts';
import { anyCountEncoding } from './any-count.ts';
import type { Abi, AbiType, Parameter } from './contract.ts';
import { isValueType } from './storage-layout.ts';
import {
  fromWord,
  isList,
  isTuple,
  kindOf,
  type List,
  MismatchError,
  rangeOf,
  toNumber,
  toWord,
  type Tuple,
  type Value,
} from './values.ts';

export const LENGTHS = unsignedRange(32);
/** An array longer than this is encoded as a function of the index. */
const MAX_LISTED = 256n;

export const tupleType = (fields: readonly Parameter[]): AbiType => ({ kind: 'tuple', fields });
export const tupleOf = (items: readonly Value[], fields: readonly Parameter[] = []): Tuple => ({
  kind: 'tuple',
  items,
  names: fields.map(({ name }) => name),
});

/** The number of words of a type, unless that depends on the value. */
export function staticWords(type: AbiType): number | undefined {
  if (isValueType(type)) return 1;
  if (type.kind === 'tuple') {
    const sizes = type.fields.map((field) => staticWords(field.type));
    return sizes.every((size) => size !== undefined) ? sizes.reduce((a, b) => a + b, 0) : undefined;
  }
  const each =
    type.kind === 'array' && type.length !== undefined ? staticWords(type.element) : undefined;
  return each === undefined ? undefined : each * (type as { length: number }).length;
}

/** What the unknowns of a value are called. Inside arrays they are functions of the indices. */
export class Label {
  constructor(
    private readonly name: string,
    private readonly indices: readonly Int[] = [],
  ) {}

  member(name: string | number): Label {
    return new Label(`${this.name}.${name}`, this.indices);
  }

  element(index: Int): Label {
    return new Label(`${this.name}[]`, [...this.indices, index]);
  }

  number(range: Range): Int {
    return this.indices.length === 0
      ? variable(this.name, range)
      : apply({ name: this.name, range }, this.indices);
  }

  /** The contents of `bytes`, and whatever follows them. */
  contents(): Source {
    return wordSource((index) =>
      apply({ name: `${this.name}.word`, range: WORDS }, [...this.indices, index]),
    );
  }
}

/** Any value of the type whose arrays and strings have the given lengths. */
export function labelledValue(type: AbiType, label: Label, lengths: Range): Value {
  if (isValueType(type)) return label.number(rangeOf(type));
  if (type.kind === 'tuple')
    return tupleOf(
      type.fields.map((field, i) =>
        labelledValue(field.type, label.member(field.name || i), lengths),
      ),
      type.fields,
    );
  const length =
    type.kind === 'array' && type.length !== undefined
      ? BigInt(type.length)
      : label.member('length').number(lengths);
  if (type.kind === 'array')
    return {
      kind: 'list',
      length,
      at: (index) => labelledValue(type.element, label.element(index), lengths),
    };
  return Bytes.window(label.contents(), 0n, length);
}

/** Any value of the type that a call can carry. */
export const unknownValue = (type: AbiType, name: string, indices: readonly Int[] = []): Value =>
  labelledValue(type, new Label(name, indices), LENGTHS);

/**
 * Any calldata. Arguments lie on word boundaries after the selector, so that is where the words are
 * cut.
 */
export function unknownCalldata(name: string, path: Path): Bytes {
  if (path.decide(flag(`${name} is short`)))
    return Bytes.window(
      unknownSource(`${name}.start`),
      0n,
      variable(`${name}.size`, { lo: 0n, hi: 3n }),
    );
  return Bytes.concat(
    Bytes.ofInt(variable(`${name}.selector`, unsignedRange(32)), 4),
    unknownValue({ kind: 'bytes' }, name) as Bytes,
  );
}

export const selectorOf = (data: Bytes, path: Path): Int => bitField(data.load(0n, path), 224, 32);

export function selectsNoFunction({ functions }: Abi, data: Bytes, path: Path): Bool {
  return not(
    and(
      ge(data.length, 4n),
      any(functions.map(({ selector }) => eq(selectorOf(data, path), selector))),
    ),
  );
}

function mismatch(type: AbiType, value: Value): MismatchError {
  return new MismatchError(
    `expected ${abiTypeName(type)}, but this is ${isTuple(value) ? `a tuple of ${value.items.length}` : kindOf(value)}`,
  );
}

function asList(type: AbiType, value: Value): List {
  if (!isList(value)) throw mismatch(type, value);
  return value;
}

function fieldsOf(type: AbiType & { kind: 'tuple' }, value: Value): [AbiType, Value][] {
  if (!isTuple(value) || value.items.length !== type.fields.length) throw mismatch(type, value);
  return type.fields.map((field, i) => [field.type, value.items[i]]);
}

/**
 * Whether every number in the value lies in the range of its type. `encode` would wrap one that
 * does not.
 */
export function fits(type: AbiType, value: Value, path: Path): Bool {
  if (isValueType(type)) return inRange(toNumber(value, path, type.bits), rangeOf(type));
  if (type.kind === 'tuple')
    return all(fieldsOf(type, value).map(([fieldType, item]) => fits(fieldType, item, path)));
  if (type.kind !== 'array') {
    if (value instanceof Bytes) return true;
    throw mismatch(type, value);
  }
  const list = asList(type, value);
  return and(
    type.length === undefined || eq(list.length, BigInt(type.length)),
    forall(list.length, (i) => fits(type.element, list.at(i), path)),
  );
}

/** Chooses the length of an array whose elements vary in size, to encode them one by one. */
export type LengthChooser = (length: Int, path: Path) => bigint;

/** With `any`, the data stands for the encoding without being just that, which will do for an input. */
type Lengths = LengthChooser | 'any';

const byCases: LengthChooser = (length, path) =>
  path.constantOf(length, 'the length of an array of dynamic elements');

/** The most elements of varying size that are tried one by one, where the conditions allow more. */
const MAX_DYNAMIC_ELEMENTS = 3n;

/** An array that the conditions keep this short is encoded for each of its lengths. */
const FEW_ELEMENTS = 32n;

export const boundedLength: LengthChooser = (length, path) => {
  if (path.range(length).hi > FEW_ELEMENTS && path.decide(gt(length, MAX_DYNAMIC_ELEMENTS))) {
    (path as ClaimPath).stopAtBound(
      `an array of dynamic elements was followed up to length ${MAX_DYNAMIC_ELEMENTS}`,
    );
  }
  return path.constantOf(length, 'the length of an array of dynamic elements');
};

function encodeSequence(
  items: readonly (readonly [AbiType, Value])[],
  path: Path,
  lengthOf: Lengths,
): Bytes {
  const encoded = items.map(([type, value]) => ({
    data: encode(type, value, path, lengthOf),
    isInline: staticWords(type) !== undefined,
  }));
  let offset = addAll(encoded.map(({ data, isInline }) => (isInline ? data.length : 32n)));
  const heads = encoded.map(({ data, isInline }) => {
    if (isInline) return data;
    const head = Bytes.ofInt(offset);
    offset = add(offset, data.length);
    return head;
  });
  return Bytes.concat(
    ...heads,
    ...encoded.filter(({ isInline }) => !isInline).map(({ data }) => data),
  );
}

function encodeElements(
  element: AbiType,
  list: List,
  length: Int,
  path: Path,
  lengthOf: Lengths,
): Bytes {
  const size = staticWords(element);
  const isOpen = isNode(length) && isUnknown(length) && path.range(length).hi > FEW_ELEMENTS;
  if (size === undefined && lengthOf === 'any' && isOpen)
    return anyCountEncoding(
      length,
      (index, reader) => encode(element, list.at(index), reader, lengthOf),
      path,
    );
  if (size === undefined || (isConstant(length) && length <= MAX_LISTED)) {
    const count = isConstant(length)
      ? length
      : (lengthOf === 'any' ? boundedLength : lengthOf)(length, path);
    if (count > 4096n)
      throw new Stuck(`an array of ${count} dynamic elements is too long to encode`);
    return encodeSequence(
      Array.from({ length: Number(count) }, (_, i) => [element, list.at(BigInt(i))]),
      path,
      lengthOf,
    );
  }
  const source = wordSource((index, reader) => {
    const words = encode(element, list.at(div(index, BigInt(size))), reader).words(reader)!;
    return words.reduce((others, word, i) =>
      ite(eq(mod(index, BigInt(size)), BigInt(i)), word, others),
    );
  });
  return Bytes.window(source, 0n, mul(BigInt(32 * size), length));
}

export function encode(
  type: AbiType,
  value: Value,
  path: Path,
  lengthOf: Lengths = byCases,
): Bytes {
  if (isValueType(type))
    return Bytes.ofInt(path.simplify(toWord(type, toNumber(value, path, type.bits))));
  if (type.kind === 'tuple') return encodeSequence(fieldsOf(type, value), path, lengthOf);
  if (type.kind === 'array') {
    const list = asList(type, value);
    if (type.length !== undefined)
      return encodeElements(type.element, list, BigInt(type.length), path, lengthOf);
    const elements = encodeElements(type.element, list, path.simplify(list.length), path, lengthOf);
    return Bytes.concat(Bytes.ofInt(path.simplify(list.length)), elements);
  }
  if (!(value instanceof Bytes)) throw mismatch(type, value);
  const length = path.simplify(value.length);
  const padded = mul(32n, div(add(length, 31n), 32n));
  return Bytes.concat(
    Bytes.ofInt(length),
    isConstant(length) ? value.slice(0n, padded, path) : Bytes.window(value, 0n, padded),
  );
}

export function encodeCall(
  selector: bigint,
  inputs: readonly Parameter[],
  args: readonly Value[],
  path: Path,
  lengthOf?: Lengths,
): Bytes {
  return Bytes.concat(
    Bytes.ofInt(selector, 4),
    encode(tupleType(inputs), tupleOf(args), path, lengthOf),
  );
}

/**
 * The value at `start`, read as a lenient decoder would. Only encoding it again shows that the data
 * was well formed.
 */
export function decode(type: AbiType, data: Bytes, path: Path, start: Int = 0n): Value {
  const wordAt = (offset: Int): Int => path.simplify(data.load(offset, path));
  const item = (itemType: AbiType, base: Int, head: Int): Value => {
    const offset = staticWords(itemType) === undefined ? wordAt(add(base, head)) : head;
    return decode(itemType, data, path, add(base, offset));
  };
  const headSize = (itemType: AbiType): bigint => BigInt(32 * (staticWords(itemType) ?? 1));
  if (isValueType(type)) return path.simplify(fromWord(type, wordAt(start)));
  if (type.kind === 'tuple') {
    let head = 0n;
    const items = type.fields.map((field) => {
      const value = item(field.type, start, head);
      head += headSize(field.type);
      return value;
    });
    return tupleOf(items, type.fields);
  }
  if (type.kind !== 'array') return data.slice(add(start, 32n), wordAt(start), path);
  const [length, base] =
    type.length === undefined ? [wordAt(start), add(start, 32n)] : [BigInt(type.length), start];
  return {
    kind: 'list',
    length,
    at: (index) => item(type.element, base, mul(index, headSize(type.element))),
  };
}
