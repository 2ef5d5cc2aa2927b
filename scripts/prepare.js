// npm runs this after an install in the checkout, before packing, and in the clone of a git URL.
import { execSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

const run = (command, cwd) => execSync(command, { cwd, stdio: ['ignore', 2, 2] });
const install = (flag, cwd) =>
  run(
    `npm ci ${flag} --global=false --location=project --prefix . --ignore-scripts --no-audit --no-fund`,
    cwd,
  );

// npm prepares a clone with an install of its own, and this runs both within that one and after it.
// With --global that install is global too: the clone gets no packages, and a link to it replaces
// the folder that npm is filling with kact's dependencies.
const isClone = basename(process.cwd()).startsWith('git-clone');
const isGlobal =
  isClone &&
  (process.env.npm_config_global === 'true' || process.env.npm_config_location === 'global');
const target = isGlobal && join(execSync('npm root --global', { encoding: 'utf8' }).trim(), 'kact');

if (target && existsSync(target) && realpathSync(target) === realpathSync('.')) {
  unlinkSync(target);
  mkdirSync(target);
}
if (!(isClone && process.env._PACOTE_NO_PREPARE_)) {
  if (!existsSync('node_modules/typescript')) install('--include=dev');
  run('node scripts/build.js');
  run('node node_modules/typescript/bin/tsc -p scripts/tsconfig.declarations.json');
  if (target) {
    for (const file of ['package.json', 'package-lock.json'])
      copyFileSync(file, join(target, file));
    install('--omit=dev', target);
  }
}
