import { hexToBytes } from '../../base/bytes.ts';
import { samePreimage } from '../logic/rewrite/index.ts';
import {
  ADDRESSES,
  all,
  apply,
  bitField,
  type Bool,
  bytesToInt,
  eq,
  hasOp,
  type Int,
  intArgs,
  isConstant,
  keccak,
  knownHashBehind,
  type Node,
  type Preimage,
  preimageOf,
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

/** The address that is made from up to 32 bytes. `isSameAddress` then knows where it is from. */
export const addressFrom = (data: Uint8Array): bigint =>
  toAddress(keccak(data.length, [bytesToInt(data)])) as bigint;

const NEW_ADDRESS: Symbol = {
  name: '#newAddr',
  range: ADDRESSES,
  compute: ([creator, nonce]) =>
    addressFrom(encodeCreation(BigInt.asUintN(160, creator), BigInt.asUintN(64, nonce))),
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

/** What an address is the hash of: a creator with its nonce, or other bytes. */
type Origin = { readonly creation: readonly Int[] } | Preimage;

/** The bytes of `encodeCreation`, up to the nonce. */
const [LIST_START, NONCE_START] = [2, 22];
const SALTED_SIZE = 85;

function originOfConstant(address: bigint): Origin | undefined {
  const known = knownHashBehind(address);
  if (!known) return undefined;
  const data = wordsToBytes(known.size, known.words as bigint[]);
  const item = data.subarray(NONCE_START);
  const creation = [
    bytesToInt(data.subarray(LIST_START, NONCE_START)),
    bytesToInt(item[0] < 0x80 ? item : item.subarray(1)),
  ];
  return createdAddress(creation[0], creation[1]) === address ? { creation } : known;
}

function originOf(address: Int): Origin | undefined {
  if (isConstant(address)) return originOfConstant(address);
  const args = intArgs(address);
  if (address.op === 'apply' && address.symbol.name === NEW_ADDRESS.name) return { creation: args };
  const [hash] = args;
  const isSalted =
    hasOp(hash ?? 0n, 'keccak') &&
    toAddress(hash) === address &&
    preimageOf(hash as Node).size === SALTED_SIZE;
  return isSalted ? preimageOf(hash as Node) : undefined;
}

/**
 * When two addresses are one, given that those made from hashes are as distinct as the hashes.
 * Nothing unless it is known how both were made: a literal may be any address that is yet to come.
 */
export function isSameAddress(a: Int, b: Int): Bool | undefined {
  const [first, second] = [originOf(a), originOf(b)];
  if (!first || !second) return undefined;
  if ('creation' in first && 'creation' in second)
    return all(first.creation.map((part, i) => eq(part, second.creation[i])));
  return !('creation' in first) && !('creation' in second) && samePreimage(first, second);
}
