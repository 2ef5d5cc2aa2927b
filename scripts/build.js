// Bundles the command and each `*.worker.ts` into dist/, since Node loads a few files much faster
// than hundreds.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { buildGrammars } from './build-grammars.js';
import { buildPlayground } from './build-playground.js';

const entryPoints = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter(
    (file) => file.endsWith('.worker.ts') || basename(file) === 'kact.ts' || file === 'index.ts',
  )
  .map((file) => ({ in: `src/${file}`, out: basename(file, '.ts') }));

const { dependencies, optionalDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const packages = Object.keys({ ...dependencies, ...optionalDependencies });
/** Every prover needs these at once, and Node takes a tenth of a second to find and scan them. */
const BUNDLED = ['dequal', 'immutable', '@noble/hashes', 'picomatch', 'semver'];

rmSync('dist', { recursive: true, force: true });
const forNode = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: packages.filter((name) => !BUNDLED.includes(name)),
};
await build({ ...forNode, entryPoints, outdir: 'dist', splitting: true, format: 'esm' });
// src/host/node/cached-script.ts runs this one. It gives it `moduleUrl`, and no `import()`.
await build({
  ...forNode,
  entryPoints: ['src/cli/prover-script.ts'],
  outfile: 'dist/prover-script.cjs',
  format: 'cjs',
  define: { 'import.meta.url': 'moduleUrl' },
  supported: { 'dynamic-import': false },
});
await build({
  entryPoints: ['src/report/page/page.ts', 'src/report/page/page.css'],
  outdir: 'dist',
  bundle: true,
  minify: true,
  target: 'es2023',
});
buildGrammars();

// Cached verdicts belong to one build: its code, rule tables, grammars and shipped lemmas.
const hash = createHash('sha256');
for (const folder of ['dist', 'lemmas'].filter((name) => readdirSync('.').includes(name))) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  for (const file of files.map(({ parentPath, name }) => `${parentPath}/${name}`).sort())
    hash.update(readFileSync(file));
}
writeFileSync('dist/build-id.json', JSON.stringify(hash.digest('hex')));

await buildPlayground();
