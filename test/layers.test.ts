import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const ROOT = join(import.meta.dirname, '..');
const MAY_USE_NODE = /^src\/(host\/node|lsp|cli)\//;
const USE_OF_NODE = /'node:|\bBuffer\b|\bprocess\.[a-z]|\bNodeJS\./;
/** The time limit itself, the time that a result shows, and the upkeep of processes. */
const MAY_READ_CLOCK =
  /^src\/(host\/node|cli|lsp|report)\/|^src\/(base\/work|kernel\/logic\/budget|tasks\/task|verify\/parts|run\/pool)\.ts$/;
const READ_OF_CLOCK =
  /\b(performance|Date)\.now\b|\bclock\(\)|\bnew Date\b|\bcpuUsage\b|\bhrtime\b/;

const textOf = (file) => readFileSync(join(ROOT, file), 'utf8');
const namesIn = (cell) =>
  [...cell.matchAll(/`(.+?)`/g)].map(([, name]) =>
    name.startsWith('rewrite-rules') ? name : `src/${name}`,
  );

/** The rows of the table in docs/architecture.md. */
const LAYERS = /^\| Folder \| Imports .*\n.*\n((?:\|.*\n)+)/m
  .exec(textOf('docs/architecture.md'))[1]
  .trim()
  .split('\n')
  .map((row) => row.split('|').map(namesIn))
  .map(([, folders, imports]) => ({ folders, imports }));

const layerOf = (path) =>
  LAYERS.find(({ folders }) => folders.some((folder) => `${path}/`.startsWith(`${folder}/`)));
const reachableFrom = (layer) => [layer, ...layer.imports.map(layerOf).flatMap(reachableFrom)];

const files = ['src', 'rewrite-rules']
  .flatMap((top) =>
    readdirSync(join(ROOT, top), { recursive: true }).map((file) =>
      posix.join(top, ...file.split(sep)),
    ),
  )
  .filter((file) => file.endsWith('.ts'));

function importsOf(file) {
  const text = textOf(file);
  const found = text.matchAll(/\b(?:from|import)\s*\(?\s*'(\.[^']*\.ts)'/g);
  return [...found].map(([, target]) => posix.join(posix.dirname(file), target));
}

/** A circle for each import that leads back to a file on the way to it. `#host` stands for both hosts. */
function circles() {
  const [found, finished] = [[], new Set()];
  const visit = (file, way) => {
    if (way.includes(file)) found.push([...way.slice(way.indexOf(file)), file]);
    if (way.includes(file) || finished.has(file)) return;
    const hosts = [...textOf(file).matchAll(/from '#host(\/\w+)?'/g)].flatMap(
      ([, part = '/index']) =>
        ['node', 'browser'].map((platform) => `src/host/${platform}${part}.ts`),
    );
    for (const target of [...importsOf(file), ...hosts]) visit(target, [...way, file]);
    finished.add(file);
  };
  for (const file of files) visit(file, []);
  return found;
}

test('every source file lies in a layer', () => {
  const strays = files.filter((file) => !layerOf(file));
  assert.equal(strays, []);
});

test('a layer imports only those that its row allows', () => {
  const imports = files.flatMap((file) => importsOf(file).map((target) => [file, target]));
  assert.ok(imports.length > files.length);
  const forbidden = imports.filter(
    ([file, target]) => !reachableFrom(layerOf(file)).includes(layerOf(target)),
  );
  assert.equal(forbidden, []);
});

test('imports make no circle', () => {
  assert.equal(circles(), []);
});

test('Node is used only where it must be', () => {
  const forbidden = files.filter(
    (file) => !MAY_USE_NODE.test(file) && USE_OF_NODE.test(textOf(file)),
  );
  assert.equal(forbidden, []);
});

test('no choice of the prover can read the clock', () => {
  const forbidden = files.filter(
    (file) => !MAY_READ_CLOCK.test(file) && READ_OF_CLOCK.test(textOf(file)),
  );
  assert.equal(forbidden, []);
});

test.run();
