export { blake2f } from './blake2f.ts';
export {
  blsG1Add,
  blsG1Msm,
  blsG2Add,
  blsG2Msm,
  blsMapToG1,
  blsMapToG2,
  blsPairing,
  pointEvaluation,
} from './bls12-381.ts';
export { bn254Add, bn254Mul, bn254Pairing } from './bn254.ts';
export { identity, ripemd160, sha256 } from './hashes.ts';
export { modexpBerlin, modexpByzantium, modexpOsaka } from './modexp.ts';
export type { Precompiled } from './precompiled.ts';
export { ecrecover, p256Verify } from './signing.ts';
