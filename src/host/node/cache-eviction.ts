import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from './cache.ts';

const DAY_MS = 86_400_000;
const MAX_IDLE_DAYS = 30;
const MAX_BYTES = 2 ** 30;
/**
 * An entry, or a draft of one that a killed run left. Nothing else in the folder is ours to remove.
 */
const ENTRY = /^[\da-f]{64}(\.[\da-f-]+\.tmp)?$/;

function entriesIn(folder: string): { path: string; size: number; usedAt: number }[] {
  const shelves = readdirSync(folder, { withFileTypes: true }).filter((entry) =>
    entry.isDirectory(),
  );
  return shelves.flatMap((shelf) =>
    readdirSync(join(folder, shelf.name))
      .filter((name) => ENTRY.test(name))
      .flatMap((name) => {
        const path = join(folder, shelf.name, name);
        const stats = statSync(path, { throwIfNoEntry: false });
        return stats?.isFile()
          ? [{ path, size: stats.size, usedAt: Math.max(stats.atimeMs, stats.mtimeMs) }]
          : [];
      }),
  );
}

/**
 * Once a day, removes the entries that have long been unused, and then the least recently used
 * until the rest fit.
 */
export function evictFromCache(maxBytes = MAX_BYTES): void {
  const stamp = join(cacheFolder(), 'last-eviction');
  try {
    if (Date.now() - (statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0) < DAY_MS) return;
    writeFileSync(stamp, '');
    let bytes = 0;
    for (const { path, size, usedAt } of entriesIn(cacheFolder()).sort(
      (a, b) => b.usedAt - a.usedAt,
    )) {
      if ((bytes += size) > maxBytes || Date.now() - usedAt > MAX_IDLE_DAYS * DAY_MS)
        rmSync(path, { force: true });
    }
  } catch {
    // A cache that cannot be changed cannot grow either.
  }
}
