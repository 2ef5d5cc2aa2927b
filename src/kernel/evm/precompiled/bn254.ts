// EIP-196 and EIP-197, at the prices of EIP-1108.
import {
  addPoints,
  checkPairing,
  pairingCurve,
  sumProducts,
  type PairingCurve,
} from './pairing-curve.ts';
import { lazyModule, type Precompiled } from './precompiled.ts';

const library = lazyModule<typeof import('@noble/curves/bn254.js')>('@noble/curves/bn254.js');
const curve = (): PairingCurve => pairingCurve(library().bn254, 32, ['c1', 'c0']);

export const bn254Add: Precompiled = {
  gas: () => 150n,
  run: (input) => addPoints(curve().g1, input),
};

export const bn254Mul: Precompiled = {
  gas: () => 6000n,
  run: (input) => sumProducts(curve().g1, input, 1),
};

export const bn254Pairing: Precompiled = {
  gas: (input) => 45000n + 34000n * (BigInt(input.length) / 192n),
  run: (input) => checkPairing(curve(), input),
};
