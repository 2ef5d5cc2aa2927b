import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import paths from 'node:path';
import { getSystemErrorMap, styleText } from 'node:util';
import type { Host } from '../../base/host.ts';
import { evictFromCache } from './cache-eviction.ts';
import { cacheFolder, readCache, writeCache } from './cache.ts';
import { files } from './files.ts';
import { startZ3 } from './z3.ts';

const require = createRequire(import.meta.url);

export const host: Host = {
  files,
  paths,
  cache: { read: readCache, write: writeCache, evict: evictFromCache, folder: cacheFolder },
  isDebugging: Boolean(process.env.KACT_DEBUG),
  sha256: (parts) =>
    parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex'),
  load: require,
  installFolder: () => paths.join(require.resolve('#built/kact.js'), '..', '..'),
  homeFolder: homedir,
  environment: () => process.env,
  styled: styleText,
  describeFailure(error) {
    const { errno, message } = error as NodeJS.ErrnoException;
    return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
  },
  startZ3,
};
