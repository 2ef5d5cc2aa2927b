// Programs that are not kact's own: forge, a native solc, and npm.
import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { InputError } from '../../base/input-error.ts';
import type { Processes } from '../../base/processes.ts';

const RUN_SECONDS = 60;
const INSTALL_SECONDS = 300;
const NPM_FLAGS = '--prefix . --ignore-scripts --no-audit --no-fund --loglevel error'.split(' ');

export const run: Processes['run'] = (program, args, cwd, variables) => {
  const { stdout, stderr, status, error } = spawnSync(program, args, {
    cwd,
    env: { ...process.env, ...variables, NO_COLOR: '1' },
    encoding: 'utf8',
    timeout: 1000 * RUN_SECONDS,
    maxBuffer: 2 ** 26,
  });
  if (status === 0) return { stdout };
  // To go on without its answer would let the machine's load decide what is compiled.
  if ((error as NodeJS.ErrnoException | undefined)?.code === 'ETIMEDOUT')
    throw new InputError(`${program} did not answer within ${RUN_SECONDS} s`);
  const errors = error?.message ?? stderr.trim();
  return { stdout: '', errors, complaint: errors.split('\n').at(-1) };
};

/** Installs beside the final place and then renames, so that no run sees half a package. */
export async function installSolc(version: string, home: string): Promise<void> {
  const isInstalled = (): boolean => existsSync(join(home, 'node_modules', 'solc', 'soljson.js'));
  mkdirSync(dirname(home), { recursive: true });
  const draft = mkdtempSync(join(dirname(home), '.draft-'));
  try {
    await promisify(execFile)('npm', ['install', `solc@${version}`, ...NPM_FLAGS], {
      cwd: draft,
      timeout: 1000 * INSTALL_SECONDS,
      shell: process.platform === 'win32',
    });
    if (!isInstalled()) {
      rmSync(home, { recursive: true, force: true });
      renameSync(draft, home);
    }
  } catch (error) {
    if (!isInstalled()) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
