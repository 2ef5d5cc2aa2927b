#!/usr/bin/env node
// The solc package behind the two commands that forge gives a native compiler, so that forge downloads nothing.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
if (process.argv.includes('--version'))
  console.log(
    `solc, the solidity compiler commandline interface\nVersion: ${require('solc/package.json').version}+commit.00000000.Linux.g++`,
  );
else process.stdout.write(require('solc').compile(readFileSync(0, 'utf8')));
