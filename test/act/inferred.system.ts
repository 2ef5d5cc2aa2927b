// Loops in every kind of spec, each true statement beside one that is subtly false.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson, ROOT, testFolder } from '../command.ts';

testFolder(test, join(import.meta.dirname, 'inferred'));

test('the batch transfer needs no limit on its receivers', () => {
  const example = join(ROOT, 'examples/batch-transfer');
  const unlimited = readdirSync(example)
    .filter((file) => /\.(sol|act)$/.test(file))
    .map((file) => [
      file,
      readFileSync(join(example, file), 'utf8').replaceAll(
        / && count <= 20| +receivers.length <= 20\n/g,
        '',
      ),
    ]);
  assert.not.match(unlimited.join(), '<= 20');
  const { results } = kactJson(['prove', '--jobs', '1'], folderWith(Object.fromEntries(unlimited)));
  assert.equal(
    results.map(({ verdict }) => verdict),
    ['refuted', 'proved'],
  );
});

test.run();
