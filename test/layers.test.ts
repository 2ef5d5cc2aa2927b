import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const LAYERS = [
  'source',
  'term',
  'rewrite',
  'smt',
  'evm',
  'prove',
  'solidity',
  'act',
  'lemma',
  'foundry',
  'project',
  'trace',
  'run',
  'report',
  'index.ts',
  'cli lsp',
];
/** A table belongs to the layer that runs it. */
const TABLES = { simplify: 'rewrite', evm: 'evm', cheatcodes: 'foundry' };
const ROOT = join(import.meta.dirname, '..');

function rank(path) {
  const [top, folder] = path.split('/');
  const layer = { src: folder, 'rewrite-rules': TABLES[folder] }[top];
  return LAYERS.findIndex((names) => names.split(' ').includes(layer));
}

const files = ['src', 'rewrite-rules']
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((file) => posix.join(top, ...file.split(sep))))
  .filter((file) => file.endsWith('.ts'));

test('every source file lies in a layer', () => {
  assert.equal(
    files.filter((file) => rank(file) < 0),
    [],
  );
});

test('imports point only to the same layer or an earlier one', () => {
  const imports = files.flatMap((file) =>
    [...readFileSync(join(ROOT, file), 'utf8').matchAll(/\b(?:from|import)\s*\(?\s*'(\.[^']*\.ts)'/g)].map(([, target]) => [
      file,
      posix.join(posix.dirname(file), target),
    ]),
  );
  assert.ok(imports.length > files.length);
  assert.equal(
    imports.filter(([file, target]) => rank(target) < 0 || rank(target) > rank(file)).map((pair) => pair.join(' -> ')),
    [],
  );
});

test.run();
