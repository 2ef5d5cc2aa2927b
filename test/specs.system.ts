// Every spec that is shipped has the verdict that it says, which is `proved` unless an `// expect:` line stands above it.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { kactJson, ROOT, testFolder } from './command.ts';

for (const shelf of ['examples', 'act-specs']) {
  for (const name of readdirSync(join(ROOT, shelf)))
    testFolder(test, join(ROOT, shelf, name), ['--timeout', '600']);
}

test('a cost has a formula where a bool is overwritten, and where memory grows with the data', () => {
  const { results } = kactJson(['gas', 'act-specs/openzeppelin-erc721', '--timeout', '600'], ROOT);
  const costOf = (name) => results.find((result) => result.name === `Collectible.${name}`).gas;
  assert.equal(
    results.filter(({ verdict }) => verdict !== 'proved'),
    [],
  );
  assert.match(costOf('setApprovalForAll'), 'mod 256');
  assert.match(costOf('safeTransferFrom-data-to-contract'), '+ 9 * ((data.length + 31) / 32)');
});

test.run();
