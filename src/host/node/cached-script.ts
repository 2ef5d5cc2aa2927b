// Runs a CommonJS bundle with the bytecode that V8 made of it in an earlier run.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';
import { readCache, writeCache } from './cache.ts';

const require = createRequire(import.meta.url);

export interface CachedScript<Exports> {
  readonly exports: Exports;
  /** V8 compiles a function when it is first called, so call this once the usual work is done. */
  keep(): void;
}

/** Each `use` has its own entry, since each calls other functions. */
export function loadScript<Exports>(name: string, use: string): CachedScript<Exports> {
  const filename = require.resolve(`#built/${name}`);
  // V8 checks its own version and flags, but of the text only the length.
  const identity = [require('#built/build-id.json'), process.versions.v8, process.arch, name, use];
  const key = createHash('sha256').update(JSON.stringify(identity)).digest('hex');
  const cachedData = readCache<Uint8Array>('scripts', key);
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  const module = { exports: {} as Exports };
  (script.runInThisContext() as (...given: unknown[]) => void)(module, require, filename);
  let isKept = script.cachedDataRejected === false;
  return {
    exports: module.exports,
    keep() {
      if (!isKept) writeCache('scripts', key, script.createCachedData());
      isKept = true;
    },
  };
}
