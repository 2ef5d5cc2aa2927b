// npm runs this after an install in the checkout, before packing, and in the clone of a git URL.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

// A global install from a git URL leaves the clone without the packages that the build needs.
if (!existsSync('node_modules/typescript')) run('npm ci --global=false --location=project --prefix . --include=dev --ignore-scripts --no-audit --no-fund');
run('node scripts/build.js');
run('node node_modules/typescript/bin/tsc -p scripts/tsconfig.declarations.json');
