// Where Solidity keeps a variable, by the rules of its manual, and how it is read and written there.
import { bytesOf, keccak, maskOf, numberOf, WORD } from '../chain/words.ts';
import { assume, Unsupported } from '../outcomes.ts';
import { encode, isBytes } from './abi.ts';

export const WHOLE_WORD = { kind: 'uint', bits: 256 };

export function slotsOf(type) {
  if (type.kind === 'struct') return type.slots;
  if (type.kind !== 'array' || type.length === undefined) return 1n;
  const perSlot = itemsPerSlot(type.element);
  return ((type.length + perSlot - 1n) / perSlot) * slotsOf(type.element);
}

const itemsPerSlot = (element) => ('bits' in element ? BigInt(Math.floor(256 / element.bits)) : 1n);

function valueOf({ kind, bits }, field) {
  assume(kind !== 'bool' || field <= 1n, 'a stored bool is dirty');
  return kind === 'int' ? BigInt.asIntN(bits, field) : field;
}

export class Place {
  constructor(
    readonly address: bigint,
    readonly slot: bigint,
    readonly type,
    readonly offset = 0,
  ) {}

  get mask() {
    return maskOf(this.type.bits ?? 256) << BigInt(8 * this.offset);
  }

  member(name) {
    if (name === 'length' && this.type.kind === 'array')
      return this.type.length ?? this.at(this.slot, { kind: 'length', bits: 256 });
    const field = this.type.members?.find((member) => member.name === name);
    return field && this.at(this.slot + field.slot, field.type, field.offset);
  }

  index(key) {
    const { type, slot } = this;
    if (type.kind === 'mapping')
      return this.at(
        keccak(isBytes(type.key) ? key : encode(type.key, key), bytesOf(slot)),
        type.value,
      );
    assume(key >= 0n && key < (type.length ?? WORD), 'an index is out of bounds');
    const start = type.length === undefined ? keccak(bytesOf(slot)) : slot;
    const perSlot = itemsPerSlot(type.element);
    const offset = (Number(key % perSlot) * (type.element.bits ?? 0)) / 8;
    return this.at(start + (key / perSlot) * slotsOf(type.element), type.element, offset);
  }

  read(state) {
    const word = state.slot(this.address, this.slot, this);
    if ('bits' in this.type)
      return valueOf(this.type, (word & this.mask) >> BigInt(8 * this.offset));
    if (!isBytes(this.type)) throw new Unsupported('a stored array or struct as a whole');
    assume(word % 2n === 0n && word % 256n < 64n, 'a stored string is long');
    return bytesOf(word).subarray(0, Number(word % 256n) / 2);
  }

  written(state, value) {
    assume(typeof value === 'bigint', 'only numbers are written');
    const others = state.slot(this.address, this.slot, this) & ~this.mask;
    return state.with(
      ['slot', this.address, this.slot],
      others | ((value << BigInt(8 * this.offset)) & this.mask),
    );
  }

  private at = (slot, type, offset = 0) => new Place(this.address, slot % WORD, type, offset);
}

/** A variable that lies in the code. */
export class Immutable {
  constructor(
    readonly address: bigint,
    readonly type,
    private readonly offsets,
  ) {}

  read(state) {
    assume(this.offsets.length > 0, 'the code never reads this immutable');
    const word = numberOf(state.code(this.address).subarray(this.offsets[0], this.offsets[0] + 32));
    const shift = this.type.kind === 'fixedBytes' ? 256 - this.type.bits : 0;
    return valueOf(this.type, (word >> BigInt(shift)) & maskOf(this.type.bits));
  }

  written(state, value) {
    const code = Buffer.from(state.code(this.address));
    for (const offset of this.offsets) code.set(encode(this.type, value), offset);
    return state.with(['code', this.address], code);
  }
}

export const isLocation = (value) => value instanceof Place || value instanceof Immutable;

/** Of several variables with one name, Solidity means that of the most derived contract, which comes last. */
export function variableOf(contract, address, name) {
  const immutable = contract.runtime.immutables.findLast((variable) => variable.name === name);
  if (immutable) return new Immutable(address, immutable.type, immutable.offsets);
  const field = contract.storage?.findLast((variable) => variable.name === name);
  return field && new Place(address, field.slot, field.type, field.offset);
}
