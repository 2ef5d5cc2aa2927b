import { type Code, immediateSize } from '../../kernel/evm/index.ts';
import { bytesToInt } from '../../kernel/term/index.ts';
import type { Random } from './random.ts';

const MAX_RECENT = 64;

/**
 * Numbers that the code knows: lasting ones from its text and its set-up, and recent ones from the
 * run in progress.
 */
export class Dictionary {
  private readonly seen = new Set<bigint>([0n]);
  private readonly words: bigint[] = [0n];
  private readonly addresses: bigint[] = [];
  private recent: bigint[] = [];
  private noted = 0;
  isSettingUp = true;

  add(word: bigint): void {
    if (this.seen.has(word)) return;
    this.seen.add(word);
    this.words.push(word);
    if (word >> 128n !== 0n && word >> 160n === 0n) this.addresses.push(word);
  }

  addAddress(address: bigint): void {
    this.add(address);
    if (!this.addresses.includes(address)) this.addresses.push(address);
  }

  /** Leaves out the targets of jumps, which are most of what code pushes. */
  addPushesOf(code: Code): void {
    const { opcodes } = code;
    for (let pc = 0, size = 0; pc < opcodes.length; pc += 1 + size) {
      size = immediateSize(opcodes[pc]);
      const word = size === 0 ? 0n : bytesToInt(opcodes.subarray(pc + 1, pc + 1 + size));
      if (size !== 2 || !code.isJumpTarget(word)) this.add(word);
    }
  }

  /** A value that was stored, logged or passed. */
  note(word: bigint): void {
    if (this.isSettingUp) this.add(word);
    else this.recent[this.noted++ % MAX_RECENT] = word;
  }

  startRun(): void {
    [this.recent, this.noted, this.isSettingUp] = [[], 0, false];
  }

  word(random: Random): bigint {
    return random.pick(this.recent.length > 0 && random.percent(40) ? this.recent : this.words);
  }

  address(random: Random): bigint {
    return random.percent(80)
      ? random.pick(this.addresses)
      : BigInt.asUintN(160, this.word(random));
  }
}
