import { encodeNumbers, lazyModule, numberAt, type Precompiled } from './precompiled.ts';

const sha2 = lazyModule<typeof import('@noble/hashes/sha2.js')>('@noble/hashes/sha2.js');
const legacy = lazyModule<typeof import('@noble/hashes/legacy.js')>('@noble/hashes/legacy.js');

export const sha256Of = (input: Uint8Array): Uint8Array => sha2().sha256(input);

const byWords = (base: number, perWord: number) => (input: Uint8Array) =>
  BigInt(base + perWord * Math.ceil(input.length / 32));

export const sha256: Precompiled = { gas: byWords(60, 12), run: sha256Of };

export const ripemd160: Precompiled = {
  gas: byWords(600, 120),
  run: (input) => encodeNumbers([numberAt(legacy().ripemd160(input), 0, 20)]),
};

export const identity: Precompiled = {
  gas: byWords(15, 3),
  run: (input) => Uint8Array.from(input),
};
