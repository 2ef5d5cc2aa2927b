import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import paths from 'node:path';
import { getSystemErrorMap } from 'node:util';
import type { Host } from '../../base/host.ts';
import { readCache, writeCache } from './cache.ts';
import { files } from './files.ts';
import { startZ3 } from './z3.ts';

const require = createRequire(import.meta.url);

export const host: Host = {
  files,
  paths,
  cache: { read: readCache, write: writeCache },
  isDebugging: Boolean(process.env.KACT_DEBUG),
  sha256: (parts) =>
    parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex'),
  load: require,
  installFolder: () => paths.join(require.resolve('#built/kact.js'), '..', '..'),
  describeFailure(error) {
    const { errno, message } = error as NodeJS.ErrnoException;
    return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
  },
  startZ3,
};
