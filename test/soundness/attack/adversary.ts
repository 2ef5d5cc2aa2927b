// Chooses calls, and how they are made: the encoding, the gas, the warmth and the sender. It knows only ABIs.
import { AMPLE_GAS } from '../chain/chain.ts';
import { hex, NO_BYTES } from '../chain/words.ts';
import { CANONICAL, encodeCall, isDynamic } from '../oracle/abi.ts';
import { HOSTILE } from './hostile-code.ts';

export const PEOPLE = [0xa11cen, 0xb0b00n];

export const show = (value) =>
  Array.isArray(value)
    ? `[${value.map(show).join(', ')}]`
    : typeof value === 'bigint' && value < 10_000n
      ? `${value}`
      : hex(value);

export class Adversary {
  constructor(
    private readonly world,
    /** The most gas that each selector has used, over all runs. */
    private readonly costs: Map<string, bigint>,
  ) {}

  /** With an account's code a sender is a contract, which may make several calls in one transaction. */
  anySender = () => this.world.dice.pick([...PEOPLE, ...HOSTILE]);

  /** Another encoding of the same arguments. `mayBeRefused` if a decoder is free to reject it. */
  oddEncoding(entry, args) {
    const { dice } = this.world;
    const filler = (size) => Buffer.from(dice.oneIn(2) ? Buffer.alloc(size) : dice.bytes(size));
    const styled = (style) => ({
      data: encodeCall(entry, args, { ...CANONICAL, ...style }),
      mayBeRefused: true,
    });
    const hasTail = entry.inputs.some(({ type }) => isDynamic(type));
    const hasHighBits = entry.inputs.some(({ type }) => type.bits < 256);
    return dice.weighted([
      [
        2,
        () => ({
          data: Buffer.concat([encodeCall(entry, args), filler(dice.pick([1, 20, 32, 64]))]),
          mayBeRefused: false,
        }),
      ],
      [hasTail ? 4 : 0, () => styled({ gap: () => filler(dice.pick([32, 64, 96])) })],
      [hasTail ? 1 : 0, () => styled({ padding: filler })],
      [hasHighBits ? 1 : 0, () => styled({ highBits: () => dice.uniform(2) })],
    ]);
  }

  anyCall(to = this.anyAccount(), isAllowed = (_name) => true) {
    const { dice, dictionary } = this.world;
    const { name, abi } = this.world.contractAt(to);
    const allowed = abi.functions.filter((entry) => isAllowed(entry.name));
    const changing = allowed.filter(({ mutability }) => mutability.endsWith('payable'));
    const takesRawCalls = isAllowed('fallback') && isAllowed('receive');
    if (
      allowed.length === 0 ||
      (takesRawCalls && dice.oneIn(abi.hasFallback || abi.hasReceive ? 8 : 40))
    ) {
      const data = dice.oneIn(2) ? NO_BYTES : Buffer.from(dice.bytes(dice.pick([1, 3, 36])));
      return { to, data, value: dictionary.ether(), says: `${name} with raw data` };
    }
    const entry = dice.pick(changing.length > 0 && !dice.oneIn(12) ? changing : allowed);
    const args = dictionary.drawAll(entry.inputs);
    const data = dice.oneIn(5) ? this.oddEncoding(entry, args).data : encodeCall(entry, args);
    return {
      to,
      data,
      value: this.valueFor(entry),
      says: `${name}.${entry.name}(${args.map(show).join(', ')})`,
    };
  }

  valueFor = ({ mutability }) => (mutability === 'payable' ? this.world.dictionary.ether() : 0n);

  /** Sometimes less than this function has needed before. */
  anyGas(data) {
    const { dice } = this.world;
    const cost = this.costs.get(hex(data.subarray(0, 4)));
    return cost && dice.oneIn(4) ? (cost * BigInt(30 + dice.below(75))) / 100n : AMPLE_GAS;
  }

  noteCost(data, gasUsed) {
    const selector = hex(data.subarray(0, 4));
    if (gasUsed > (this.costs.get(selector) ?? 0n)) this.costs.set(selector, gasUsed);
  }

  private anyAccount() {
    const { dice, accounts, subject } = this.world;
    return accounts.has(subject) && dice.oneIn(2) ? subject : dice.pick([...accounts.keys()]);
  }
}
