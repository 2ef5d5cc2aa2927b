import { utf8ToBytes } from '../../base/bytes.ts';
import { bitLength, keccakBytes, type Range } from '../../kernel/term/index.ts';

/** A seeded stream of numbers, by the generator sfc32. */
export class Random {
  private readonly state = new Int32Array(4);

  constructor(seed: number) {
    this.state.set([0x9e3779b9, 0x243f6a88, seed, 1]);
    for (let i = 0; i < 12; i++) this.next();
  }

  static named(seed: bigint, name: string): Random {
    return new Random(Number(BigInt.asUintN(32, keccakBytes(utf8ToBytes(`${seed} ${name}`)))));
  }

  /** 32 bits. */
  next(): number {
    const { state } = this;
    const result = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return result >>> 0;
  }

  below(count: number): number {
    return Math.floor((this.next() / 2 ** 32) * count);
  }

  percent(chance: number): boolean {
    return this.below(100) < chance;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  bits(count: number): bigint {
    let value = 0n;
    for (let have = 0; have < count; have += 32) value = (value << 32n) | BigInt(this.next());
    return BigInt.asUintN(count, value);
  }

  within({ lo, hi }: Range): bigint {
    const count = BigInt(hi) - BigInt(lo) + 1n;
    return BigInt(lo) + (this.bits(bitLength(count) + 32) % count);
  }
}
