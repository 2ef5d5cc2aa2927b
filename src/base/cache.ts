import { host } from '#host';
import { utf8ToBytes } from './bytes.ts';

/** Give it all that the value depends on, the version of the code that computes it included. */
export function cacheKey(...parts: readonly (string | Uint8Array)[]): string {
  const encoded = parts.map((part) => (typeof part === 'string' ? utf8ToBytes(part) : part));
  return host.sha256(encoded.flatMap((bytes) => [utf8ToBytes(`${bytes.length}:`), bytes]));
}

export function cached<T>(shelf: string, key: string, compute: () => T): T {
  const stored = host.cache.read<T>(shelf, key);
  if (stored !== undefined) return stored;
  const value = compute();
  host.cache.write(shelf, key, value);
  return value;
}
