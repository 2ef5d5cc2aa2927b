// BLAKE2b's compression function (RFC 7693) with any number of rounds (EIP-152), which no hash
// library offers.
import { numberAt, type Precompiled } from './precompiled.ts';

const INPUT_LENGTH = 213;

const INITIAL_VECTOR = [
  0x6a09e667f3bcc908n,
  0xbb67ae8584caa73bn,
  0x3c6ef372fe94f82bn,
  0xa54ff53a5f1d36f1n,
  0x510e527fade682d1n,
  0x9b05688c2b3e6c1fn,
  0x1f83d9abfb41bd6bn,
  0x5be0cd19137e2179n,
];

const digits = (row: string): number[] => Array.from(row, (digit) => parseInt(digit, 16));

/** The order in which each round takes the message words. */
const SCHEDULE = [
  '0123456789abcdef',
  'ea489fd61c02b753',
  'b8c052fdae367194',
  '7931dcbe265a40f8',
  '905724afe1bc683d',
  '2c6a0b834d75fe19',
  'c51fed4a0763928b',
  'db7ec13950f4862a',
  '6fe9b308c2d714a5',
  'a2847615fb9e3cd0',
].map(digits);

/** The columns, then the diagonals, of the 4 by 4 state. */
const LANES = ['048c', '159d', '26ae', '37bf', '05af', '16bc', '278d', '349e'].map(digits);

/**
 * Words are pairs of 32-bit halves, low half first, since bigints are slow. Stores into `state`
 * wrap.
 */
function addInto(state: Uint32Array, to: number, words: Uint32Array, from: number): void {
  const low = state[2 * to] + words[2 * from];
  state[2 * to] = low;
  state[2 * to + 1] += words[2 * from + 1] + (low > 0xffffffff ? 1 : 0);
}

function xorAndRotate(state: Uint32Array, to: number, from: number, by: number): void {
  const swap = by >> 5;
  const low = state[2 * to + swap] ^ state[2 * from + swap];
  const high = state[2 * to + 1 - swap] ^ state[2 * from + 1 - swap];
  const bits = by & 31;
  state[2 * to] = (low >>> bits) | ((high << 1) << (31 - bits));
  state[2 * to + 1] = (high >>> bits) | ((low << 1) << (31 - bits));
}

function mix(
  state: Uint32Array,
  lane: readonly number[],
  message: Uint32Array,
  index: number,
  first: number,
  second: number,
): void {
  addInto(state, lane[0], state, lane[1]);
  addInto(state, lane[0], message, index);
  xorAndRotate(state, lane[3], lane[0], first);
  addInto(state, lane[2], state, lane[3]);
  xorAndRotate(state, lane[1], lane[2], second);
}

export const blake2f: Precompiled = {
  gas: (input) => (input.length === INPUT_LENGTH ? numberAt(input, 0, 4) : 0n),
  run(input) {
    if (input.length !== INPUT_LENGTH || input[212] > 1) return undefined;
    const bytes = new DataView(input.buffer, input.byteOffset);
    const words = (start: number, length: number): bigint[] =>
      Array.from({ length }, (_, i) => bytes.getBigUint64(start + 8 * i, true));
    const [rounds, hash, message, counter] = [
      bytes.getUint32(0),
      words(4, 8),
      words(68, 16),
      words(196, 2),
    ];
    const state = BigUint64Array.from([...hash, ...INITIAL_VECTOR]);
    state[12] ^= counter[0];
    state[13] ^= counter[1];
    if (input[212] === 1) state[14] = ~state[14];
    const [halves, messageHalves] = [state, BigUint64Array.from(message)].map(
      ({ buffer }) => new Uint32Array(buffer),
    );
    for (let round = 0; round < rounds; round++) {
      const order = SCHEDULE[round % SCHEDULE.length];
      for (let i = 0; i < LANES.length; i++) {
        mix(halves, LANES[i], messageHalves, order[2 * i], 32, 24);
        mix(halves, LANES[i], messageHalves, order[2 * i + 1], 16, 63);
      }
    }
    const output = new DataView(new ArrayBuffer(64));
    hash.forEach((word, i) => output.setBigUint64(8 * i, word ^ state[i] ^ state[i + 8], true));
    return new Uint8Array(output.buffer);
  },
};
