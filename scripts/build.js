// Bundles the command, the library and their workers into dist/, since Node loads a few files much faster
// than hundreds.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { buildGrammars } from './build-grammars.js';
import { buildPlayground } from './build-playground.js';

const { dependencies, optionalDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const packages = Object.keys({ ...dependencies, ...optionalDependencies });
/** Every run needs these at once, and Node takes a tenth of a second to find and scan them. */
const BUNDLED = [
  'commander',
  'dequal',
  'immutable',
  '@noble/hashes',
  'picomatch',
  'semver',
  'smol-toml',
];

rmSync('dist', { recursive: true, force: true });
const forNode = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: packages.filter((name) => !BUNDLED.includes(name)),
};
await build({
  ...forNode,
  entryPoints: [
    'src/index.ts',
    'src/lsp/analysis.worker.ts',
    'src/host/node/solc.worker.ts',
    'src/host/node/z3.worker.ts',
  ],
  entryNames: '[name]',
  outdir: 'dist',
  splitting: true,
  format: 'esm',
});
// What every run starts with is CommonJS, which Node loads sooner.
const asCommonJs = {
  ...forNode,
  entryNames: '[name]',
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
  define: { 'import.meta.url': '__filename' },
  supported: { 'dynamic-import': false },
};
await build({
  ...asCommonJs,
  entryPoints: [
    'src/cli/launch.ts',
    'src/cli/prover.worker.ts',
    'src/host/node/prover-process.worker.ts',
  ],
});
// src/host/node/cached-script.ts runs this one, and calls the function that it is.
await build({
  ...asCommonJs,
  entryPoints: ['src/cli/script.ts'],
  minifyWhitespace: true,
  lineLimit: 200,
  banner: { js: '(function (module, require, __filename) {' },
  footer: { js: '})' },
});
writeFileSync(
  'dist/kact.js',
  `#!/usr/bin/env node
import { createRequire } from 'node:module';
createRequire(import.meta.url)('./launch.cjs');
`,
  { mode: 0o755 },
);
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
