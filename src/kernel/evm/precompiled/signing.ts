import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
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

export type CurveName = 'secp256k1' | 'p256';

const pointsOf = (curve: CurveName): ReturnType<typeof nist>['p256']['Point'] =>
  (curve === 'p256' ? nist().p256 : koblitz().secp256k1).Point;

/** `key` lies between 1 and the order of the curve, less one. */
export function publicKeyOf(key: bigint, curve: CurveName = 'secp256k1'): { x: bigint; y: bigint } {
  // The keys are no secrets, and a copy of the base point spares the table that constant time
  // needs.
  const Point = pointsOf(curve);
  return Point.fromAffine(Point.BASE.toAffine()).multiplyUnsafe(key).toAffine();
}

export const addressOfKey = (key: bigint): bigint => addressOfPoint(publicKeyOf(key));

/**
 * RFC 6979, but as forge has it: the digest is not reduced first. A candidate that is out of
 * range is passed over.
 */
function nonceFor(key: bigint, digest: bigint, order: bigint): bigint {
  const seed = encodeNumbers([key, digest]);
  let secret: Uint8Array = new Uint8Array(32);
  let value: Uint8Array = new Uint8Array(32).fill(1);
  for (const round of [0, 1]) {
    secret = hmac(sha256, secret, Uint8Array.of(...value, round, ...seed));
    value = hmac(sha256, secret, value);
  }
  for (;;) {
    value = hmac(sha256, secret, value);
    if (numberAt(value, 0) < order) return numberAt(value, 0);
    secret = hmac(sha256, secret, Uint8Array.of(...value, 0));
    value = hmac(sha256, secret, value);
  }
}

/** Deterministic, with the low `s` that contracts demand. */
export function sign(key: bigint, digest: bigint, curve: CurveName = 'secp256k1'): Signature {
  const { BASE, Fn: scalars } = pointsOf(curve);
  const nonce = nonceFor(key, digest, scalars.ORDER);
  const { x, y } = BASE.multiply(nonce).toAffine();
  const r = scalars.create(x);
  const s = scalars.div(scalars.create(digest + r * key), nonce);
  const parity = y & 1n;
  return s > scalars.ORDER / 2n
    ? { v: 28n - parity, r, s: scalars.neg(s) }
    : { v: 27n + parity, r, s };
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
