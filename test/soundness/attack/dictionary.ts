// The values that an attack tries: small ones, edges, the constants of code and spec, and differences between slots.
import { bytesOf, fits, keccak, WORD } from '../chain/words.ts';
import { isBytes, tupleOf } from '../oracle/abi.ts';

const [PUSH1, PUSH32] = [0x60, 0x7f];
const MAX_SLOTS = 16;

/** Operands of three bytes or more. Shorter ones are mostly jump targets. */
function pushedBy(code) {
  const operands = [];
  for (let pc = 0; pc < code.length; pc++) {
    if (code[pc] < PUSH1 || code[pc] > PUSH32) continue;
    const size = code[pc] - PUSH1 + 1;
    if (size > 2 && pc + size < code.length)
      operands.push(
        BigInt(`0x${Buffer.from(code.subarray(pc + 1, pc + 1 + size)).toString('hex')}`),
      );
    pc += size;
  }
  return operands;
}

/** The contract's own text. Its file may hold many others, whose constants would only dilute its own. */
function sourceOf(contract) {
  const [start, length] = contract.definition()?.src.split(':').map(Number) ?? [0, 0];
  return Buffer.from(contract.file.text).toString('utf8', start, start + length);
}

const distinct = (items) => [...new Set(items)];

export class Dictionary {
  readonly numbers: bigint[];
  /** Of the current run. */
  addresses: bigint[] = [];
  private readonly texts: string[];
  private readonly operands: bigint[];
  private readonly arrayStarts: bigint[];
  private readonly slots: bigint[] = [];
  private recent = new Map();
  private isModest = false;

  constructor(
    private readonly dice,
    contracts,
    specText,
  ) {
    const text = [specText, ...distinct(contracts.map(sourceOf))].join('\n').replace(/\/\/.*/g, '');
    this.numbers = distinct(['0', ...(text.match(/\b(0x[\da-f]+|\d+)\b/gi) ?? [])].map(BigInt));
    this.texts = distinct(['', ...[...text.matchAll(/"([^"\n]*)"/g)].map(([, body]) => body)]);
    this.operands = distinct([0n, ...contracts.flatMap(({ runtime }) => pushedBy(runtime.bytes))]);
    const arrays = contracts.flatMap(({ storage = [] }) =>
      storage.filter(({ type }) => type.kind === 'array' && !type.length),
    );
    this.arrayStarts = arrays.map(({ slot }) => keccak(bytesOf(slot)));
  }

  /** In some runs all numbers are small, so that calls with many conditions succeed. */
  startRun(addresses) {
    [this.addresses, this.recent, this.isModest] = [addresses, new Map(), this.dice.oneIn(3)];
  }

  /** A slot that the statement reads, and so one worth reaching by an index. */
  noteSlot(slot) {
    if (this.slots.length < MAX_SLOTS && !this.slots.includes(slot)) this.slots.push(slot);
  }

  /** Often a value that the run has already used for this type, so that keys coincide. */
  draw(type) {
    const key =
      type.kind === 'tuple'
        ? type.fields.map(({ name }) => name).join()
        : `${type.kind} ${type.bits}`;
    if (type.kind === 'array') return this.fresh(type);
    const used = this.recent.get(key) ?? [];
    if (used.length > 0 && this.dice.below(4) < (type.kind === 'tuple' ? 3 : 1))
      return this.dice.pick(used);
    const value = this.fresh(type);
    this.recent.set(key, [...used, value]);
    return value;
  }

  drawAll = (parameters) => parameters.map(({ type }) => this.draw(type));

  ether = () => BigInt(this.dice.pick([0, 1, this.dice.below(300), 1e18]));

  private fresh(type) {
    const { dice } = this;
    if (isBytes(type))
      return Buffer.from(
        dice.oneIn(2) ? dice.pick(this.texts) : dice.bytes(dice.pick([0, 1, 1, 2, 31, 32, 33])),
      );
    switch (type.kind) {
      case 'tuple':
        return tupleOf(this.drawAll(type.fields), type.fields);
      case 'array':
        return dice.times(type.length ?? dice.below(4), () => this.draw(type.element));
      case 'address':
        return dice.pick(this.addresses);
      case 'bool':
        return BigInt(dice.below(2));
      case 'length':
        return BigInt(dice.below(4));
      default: {
        const word = type.kind === 'int' && dice.oneIn(3) ? -this.word() : this.word();
        return fits(type, word)
          ? word
          : BigInt[type.kind === 'int' ? 'asIntN' : 'asUintN'](type.bits, word);
      }
    }
  }

  private word() {
    const { dice, slots, arrayStarts } = this;
    if (this.isModest) return BigInt(dice.below(dice.pick([2, 4, 30, 3000])));
    const canAim = slots.length > 0 && arrayStarts.length > 0;
    return dice.weighted([
      [3, () => BigInt(dice.below(3))],
      [4, () => dice.pick(this.numbers)],
      [2, () => dice.pick(this.numbers) + dice.pick([-1n, 1n])],
      [1, () => dice.pick(this.operands)],
      [4, () => dice.word()],
      [canAim ? 6 : 0, () => (dice.pick(slots) - dice.pick(arrayStarts) + WORD) % WORD],
    ]);
  }
}
