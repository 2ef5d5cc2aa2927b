import { host } from '#host';
import { bytesToHex, hexToBytes } from '../../../base/bytes.ts';

export interface Precompiled {
  /** Cheap whatever lengths the input claims. */
  gas(input: Uint8Array): bigint;
  /**
   * Undefined is failure. Call it only once the gas is paid, since the gas is what bounds its work.
   */
  run(input: Uint8Array): Uint8Array | undefined;
}

/** Setting up a curve takes tens of milliseconds, which most runs never need. */
export function lazyModule<Module>(name: string): () => Module {
  let loaded: Module | undefined;
  return () => (loaded ??= host.load(name) as Module);
}

/** The big-endian number at `start`; bytes past the end of the input are zero. */
export function numberAt(input: Uint8Array, start: number, length = 32): bigint {
  const present = input.subarray(start, start + length);
  return present.length === 0
    ? 0n
    : BigInt(`0x${bytesToHex(present)}`) << BigInt(8 * (length - present.length));
}

/** The numbers side by side, big-endian, in `length` bytes each. */
export function encodeNumbers(values: readonly bigint[], length = 32): Uint8Array {
  return hexToBytes(values.map((value) => value.toString(16).padStart(2 * length, '0')).join(''));
}

/**
 * The libraries refuse an invalid point or signature by throwing. Load them outside, so that a
 * broken install stays an error.
 */
export function unlessInvalid<T>(decode: () => T): T | undefined {
  try {
    return decode();
  } catch {
    return undefined;
  }
}
