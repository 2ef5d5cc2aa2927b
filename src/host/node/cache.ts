import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rm, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { deserialize, serialize } from 'node:v8';

const DIGEST_BYTES = 32;

/** Outside every project, so that a checkout cannot bring entries of its own. */
export function cacheFolder(): string {
  const { KACT_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  return resolve(KACT_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'kact'));
}

export function readCache<T>(shelf: string, key: string): T | undefined {
  try {
    const entry = readFileSync(join(cacheFolder(), shelf, key));
    const body = entry.subarray(DIGEST_BYTES);
    return digest(key, body).equals(entry.subarray(0, DIGEST_BYTES))
      ? (deserialize(body) as T)
      : undefined;
  } catch {
    return undefined;
  }
}

/** An unwritable or full disk only loses the entry. */
export function writeCache(shelf: string, key: string, value: unknown): void {
  const body = serialize(value);
  const path = join(cacheFolder(), shelf, key);
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, Buffer.concat([digest(key, body), body]));
    renameSync(draft, path);
  } catch {
    rm(draft, () => {});
  }
}

function digest(key: string, body: Uint8Array): Buffer {
  return createHash('sha256').update(key).update(body).digest();
}
