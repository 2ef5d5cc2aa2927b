import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

/** What each folder of src/ may import, beside all that those may. docs/architecture.md has the same table. */
const IMPORTS = {
  base: [],
  host: ['base'],
  'kernel/term': ['base'],
  'kernel/logic': ['kernel/term'],
  'kernel/evm': ['kernel/logic'],
  'kernel/proof': ['kernel/evm'],
  contract: ['kernel/proof'],
  search: ['kernel/proof'],
  lang: ['contract', 'search'],
  tools: ['lang'],
  project: ['lang', 'host'],
  run: ['tools', 'host'],
  tasks: ['run', 'project'],
  report: ['tasks'],
  'index.ts': ['report'],
  lsp: ['index.ts'],
  cli: ['lsp'],
};
/** A table belongs to the layer that runs it. */
const TABLES = { simplify: 'kernel/logic', evm: 'kernel/evm', cheatcodes: 'lang' };
const ROOT = join(import.meta.dirname, '..');

function layerOf(path) {
  if (path.startsWith('rewrite-rules/')) return TABLES[path.split('/')[1]];
  return Object.keys(IMPORTS).find((layer) => `${path}/`.startsWith(`src/${layer}/`));
}

const reachableFrom = (layer) => [layer, ...IMPORTS[layer].flatMap(reachableFrom)];

const files = ['src', 'rewrite-rules']
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((file) => posix.join(top, ...file.split(sep))))
  .filter((file) => file.endsWith('.ts'));

function importsOf(file) {
  const found = readFileSync(join(ROOT, file), 'utf8').matchAll(/\b(?:from|import)\s*\(?\s*'(\.[^']*\.ts)'/g);
  return [...found].map(([, target]) => posix.join(posix.dirname(file), target));
}

test('every source file lies in a layer', () => {
  assert.equal(
    files.filter((file) => !layerOf(file)),
    [],
  );
});

test('a layer imports only those that its row allows', () => {
  const imports = files.flatMap((file) => importsOf(file).map((target) => [file, target]));
  assert.ok(imports.length > files.length);
  const forbidden = imports.filter(([file, target]) => !reachableFrom(layerOf(file)).includes(layerOf(target)));
  assert.equal(
    forbidden.map((pair) => pair.join(' -> ')),
    [],
  );
});

test.run();
