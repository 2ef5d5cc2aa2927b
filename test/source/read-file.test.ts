import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readSourceFile } from '../../src/base/read-file.ts';

const folder = mkdtempSync(join(tmpdir(), 'kact-read-'));
const path = join(folder, 'my spec.act');
test.after(() => rmSync(folder, { recursive: true }));

test('drops the BOM and keeps the rest', () => {
  writeFileSync(path, '\uFEFFcafé\r\n');
  assert.equal(readSourceFile(path), { path, text: 'café\r\n' });
});

test('refuses a missing file, a folder and a file past the limit', () => {
  assert.throws(() => readSourceFile(join(folder, 'none')), /cannot read .*none: no such file/);
  assert.throws(() => readSourceFile(folder), /not a file/);
  truncateSync(path, 17 * 2 ** 20);
  assert.throws(() => readSourceFile(path), /limit of 16 MB/);
});

test.run();
