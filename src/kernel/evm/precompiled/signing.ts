import {
  encodeNumbers,
  lazyModule,
  numberAt,
  unlessInvalid,
  type Precompiled,
} from './precompiled.ts';

const koblitz = lazyModule<typeof import('@noble/curves/secp256k1.js')>(
  '@noble/curves/secp256k1.js',
);
const nist = lazyModule<typeof import('@noble/curves/nist.js')>('@noble/curves/nist.js');
const sha3 = lazyModule<typeof import('@noble/hashes/sha3.js')>('@noble/hashes/sha3.js');

export interface Signature {
  /** 27 or 28. */
  readonly v: bigint;
  readonly r: bigint;
  readonly s: bigint;
}

function addressOfPoint({ x, y }: { x: bigint; y: bigint }): bigint {
  return numberAt(sha3().keccak_256(encodeNumbers([x, y])), 12, 20);
}

/** `key` lies between 1 and the order of secp256k1, less one. */
export function addressOfKey(key: bigint): bigint {
  // The keys are no secrets, and a copy of the base point spares the table that constant time
  // needs.
  const { Point } = koblitz().secp256k1;
  return addressOfPoint(Point.fromAffine(Point.BASE.toAffine()).multiplyUnsafe(key).toAffine());
}

/** Deterministic (RFC 6979), with the low `s` that contracts demand. */
export function sign(key: bigint, digest: bigint): Signature {
  const bytes = koblitz().secp256k1.sign(encodeNumbers([digest]), encodeNumbers([key]), {
    prehash: false,
    format: 'recovered',
  });
  return { v: 27n + BigInt(bytes[0]), r: numberAt(bytes, 1), s: numberAt(bytes, 33) };
}

/** A bad signature is no failure: the call succeeds with no output. */
export const ecrecover: Precompiled = {
  gas: () => 3000n,
  run(input) {
    const [digest, v, r, s] = [0, 32, 64, 96].map((start) => numberAt(input, start));
    if (v !== 27n && v !== 28n) return new Uint8Array();
    const { secp256k1 } = koblitz();
    const signer = unlessInvalid(() =>
      new secp256k1.Signature(r, s, Number(v - 27n)).recoverPublicKey(encodeNumbers([digest])),
    );
    return encodeNumbers(signer ? [addressOfPoint(signer.toAffine())] : []);
  },
};

/** EIP-7951. As with `ecrecover`, anything invalid gives no output. */
export const p256Verify: Precompiled = {
  gas: () => 6900n,
  run(input) {
    if (input.length !== 160) return new Uint8Array();
    const publicKey = Uint8Array.of(4, ...input.subarray(96));
    const isValid = nist().p256.verify(input.subarray(32, 96), input.subarray(0, 32), publicKey, {
      prehash: false,
      lowS: false,
    });
    return encodeNumbers(isValid ? [1n] : []);
  },
};
