import { hexToBytes } from '../../base/bytes.ts';
import {
  ADDRESSES,
  apply,
  bitField,
  type Int,
  keccakBytes,
  type Symbol,
  wordsToBytes,
} from '../term/index.ts';
import { Bytes } from './bytes.ts';
import type { Path } from './path.ts';

/** RLP of `[creator, nonce]`, which is always a short list. */
function encodeCreation(creator: bigint, nonce: bigint): Uint8Array {
  const digits = nonce === 0n ? '' : nonce.toString(16);
  const nonceBytes = hexToBytes(digits.padStart(digits.length + (digits.length % 2), '0'));
  const item =
    nonce > 0n && nonce < 0x80n ? [...nonceBytes] : [0x80 + nonceBytes.length, ...nonceBytes];
  return Uint8Array.of(0xc0 + 21 + item.length, 0x80 + 20, ...wordsToBytes(20, [creator]), ...item);
}

export const toAddress = (word: Int): Int => bitField(word, 0, 160);

const NEW_ADDRESS: Symbol = {
  name: '#newAddr',
  range: ADDRESSES,
  compute: ([creator, nonce]) =>
    toAddress(
      keccakBytes(encodeCreation(BigInt.asUintN(160, creator), BigInt.asUintN(64, nonce))),
    ) as bigint,
};

export const createdAddress = (creator: Int, nonce: Int): Int =>
  apply(NEW_ADDRESS, [creator, nonce]);

export function saltedAddress(creator: Int, salt: Int, initCodeHash: Int, path: Path): Int {
  return toAddress(
    Bytes.concat(
      Bytes.ofInt(0xffn, 1),
      Bytes.ofInt(creator, 20),
      Bytes.ofWords([salt, initCodeHash]),
    ).hash(path),
  );
}
