// Real forge, which compiles with the solc package and downloads nothing.
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const PLATFORM = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
export const FORGE = createRequire(import.meta.url).resolve(
  `@foundry-rs/forge-${PLATFORM}/bin/forge`,
);

export function forge(args, cwd) {
  const env = {
    ...process.env,
    FOUNDRY_SOLC: join(import.meta.dirname, 'solc.js'),
    FOUNDRY_OFFLINE: 'true',
  };
  return spawnSync(FORGE, args, { cwd, env, encoding: 'utf8', maxBuffer: 1 << 28 });
}
