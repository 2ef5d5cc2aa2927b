// Bundles the command and each `*.worker.ts` into dist/, since Node loads a few files much faster than hundreds.
import { readdirSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { buildGrammars } from './build-grammars.js';

const entryPoints = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.worker.ts') || basename(file) === 'kact.ts')
  .map((file) => ({ in: `src/${file}`, out: basename(file, '.ts') }));

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints,
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
});
buildGrammars();
