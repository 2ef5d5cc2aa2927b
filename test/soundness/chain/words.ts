// Words and bytes, without kact's terms.
import { keccak_256 } from '@noble/hashes/sha3.js';
import { wordBytes } from '../../evm/assembly.ts';

export const WORD = 2n ** 256n;
export const NO_BYTES = Buffer.alloc(0);

export const hex = (value) =>
  `0x${typeof value === 'bigint' ? value.toString(16) : Buffer.from(value).toString('hex')}`;
export const numberOf = (bytes) => (bytes.length === 0 ? 0n : BigInt(hex(bytes)));
export const bytesOf = (value, size = 32) => wordBytes(BigInt.asUintN(8 * size, value), size);
export const keccak = (...parts) => numberOf(keccak_256(Buffer.concat(parts)));
export const maskOf = (bits) => (1n << BigInt(bits)) - 1n;
export const fits = ({ kind, bits }, value) =>
  value ===
  (kind === 'int' ? BigInt.asIntN(bits, value) : BigInt.asUintN(kind === 'bool' ? 1 : bits, value));
