// Bundles the playground's own files into dist/play. `kact play` adds the lessons, solc and Z3.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const ADDED_PACKAGES = ['node_modules/solc', 'node_modules/z3-solver'];
const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const PREFACE = `The playground is a part of kact, and holds the packages below. soljson.js is the Solidity compiler, which is
under the GNU General Public License, version 3. Its source is at https://github.com/ethereum/solidity.`;

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version}\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : license}`;
}

export async function buildPlayground() {
  const { metafile } = await build({
    entryPoints: [
      ...['index.html', 'page.ts', 'page.css'].map((name) => `src/play/page/${name}`),
      ...['prover.ts', 'compiler.ts'].map((name) => `src/play/workers/${name}`),
    ],
    entryNames: '[name]',
    outdir: 'dist/play',
    loader: { '.html': 'copy' },
    bundle: true,
    minifyWhitespace: true,
    metafile: true,
    platform: 'browser',
    target: 'es2023',
  });
  const bundled = Object.keys(metafile.inputs).flatMap(
    (path) => PACKAGE_FOLDER.exec(path)?.[0] ?? [],
  );
  const folders = [...new Set(['.', ...ADDED_PACKAGES, ...bundled])];
  writeFileSync(
    'dist/play/licences.txt',
    [PREFACE, ...folders.map(licenceOf)].join(`\n\n${'-'.repeat(80)}\n`),
  );
}
