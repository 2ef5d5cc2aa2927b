import { createHash } from 'node:crypto';

const WORD = 2n ** 256n;
const EDGE_BITS = [0n, 5n, 7n, 8n, 16n, 32n, 64n, 128n, 160n, 248n, 255n, 256n];

/** The seeds of a property test. `SEEDS=100-900` tries others. */
export function seeds(count) {
  const [first, last = first] = process.env.SEEDS?.split('-').map(Number) ?? [0, count - 1];
  return Array.from({ length: last - first + 1 }, (_, i) => first + i);
}

export class Dice {
  private pool = Buffer.alloc(0);
  private draws = 0;

  constructor(private readonly seed) {}

  bytes(length) {
    if (this.pool.length < length)
      this.pool = createHash('shake256', { outputLength: 2048 + length })
        .update(`${this.seed} ${this.draws++}`)
        .digest();
    const taken = this.pool.subarray(0, length);
    this.pool = this.pool.subarray(length);
    return taken;
  }

  below = (limit) => this.bytes(4).readUInt32BE() % limit;
  oneIn = (count) => this.below(count) === 0;
  pick = (items) => items[this.below(items.length)];
  times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
  uniform = (size = 32) => BigInt(`0x${this.bytes(size).toString('hex')}`);

  /** Takes `[weight, maker]` pairs. */
  weighted(choices) {
    let left = this.below(choices.reduce((sum, [weight]) => sum + weight, 0));
    return choices.find(([weight]) => (left -= weight) < 0)[1]();
  }

  /** Mostly words at which arithmetic changes its ways. */
  word() {
    return this.weighted([
      [3, () => BigInt(this.below(4))],
      [2, () => BigInt(this.below(70))],
      [1, () => BigInt(this.below(300))],
      [3, () => (2n ** this.pick(EDGE_BITS) + BigInt(this.below(3) - 1)) % WORD],
      [1, () => WORD - BigInt(1 + this.below(40))],
      [1, () => this.uniform(1 + this.below(32))],
      [2, () => this.uniform()],
    ]);
  }
}
