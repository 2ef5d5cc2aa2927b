// Bytes as text and back, the same on every host.
export { bytesToHex, concatBytes, hexToBytes } from '@noble/hashes/utils.js';

const MAX_ARGUMENTS = 8192;
const encoder = new TextEncoder();
/** A byte order mark in data is kept as a character. */
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export const utf8ToBytes = (text: string): Uint8Array => encoder.encode(text);
export const bytesToUtf8 = (bytes: Uint8Array): string => decoder.decode(bytes);

/**
 * One character for each byte. The standard's decoder of this name is Windows-1252, which moves
 * some.
 */
export function bytesToLatin1(bytes: Uint8Array): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += MAX_ARGUMENTS)
    text += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + MAX_ARGUMENTS));
  return text;
}

export const bytesToBase64 = (bytes: Uint8Array): string => btoa(bytesToLatin1(bytes));

/** Cut or filled with zeros at the end. */
export function resized(bytes: Uint8Array, size: number): Uint8Array {
  const result = new Uint8Array(size);
  result.set(bytes.subarray(0, size));
  return result;
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a === b || a.length !== b.length) return a === b;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export function indexOfBytes(whole: Uint8Array, part: Uint8Array): number {
  for (let start = 0; start + part.length <= whole.length; start++) {
    let matched = 0;
    while (matched < part.length && whole[start + matched] === part[matched]) matched++;
    if (matched === part.length) return start;
  }
  return -1;
}
