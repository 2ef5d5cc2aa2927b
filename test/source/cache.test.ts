import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cached, cacheKey } from '../../src/base/cache.ts';
import { readCache, writeCache } from '../../src/host/node/cache.ts';

const folder = mkdtempSync(join(tmpdir(), 'kact-cache-'));
test.before.each(() => void (process.env.KACT_CACHE_DIR = folder));
test.after(() => rmSync(folder, { recursive: true }));

test('a value is computed once and comes back whole', () => {
  const value = { big: 2n ** 255n, names: new Map([['é', 1]]) };
  assert.equal(
    cached('shelf', 'once', () => value),
    value,
  );
  assert.equal(
    cached('shelf', 'once', () => assert.unreachable()),
    value,
  );
});

test('keys tell where one part ends', () => {
  assert.is.not(cacheKey('ab', 'c'), cacheKey('a', 'bc'));
});

test('a changed, cut or misplaced entry is a miss', () => {
  writeCache('shelf', 'a', 'proved');
  const path = join(folder, 'shelf', 'a');
  copyFileSync(path, join(folder, 'shelf', 'b'));
  assert.is(readCache('shelf', 'b'), undefined);
  const entry = readFileSync(path);
  for (const damaged of [entry.with(-1, 0x78), entry.subarray(0, 35), '']) {
    writeFileSync(path, damaged);
    assert.is(readCache('shelf', 'a'), undefined);
  }
});

test('an unwritable cache is a miss', () => {
  writeFileSync(join(folder, 'file'), '');
  process.env.KACT_CACHE_DIR = join(folder, 'file');
  assert.is(
    cached('shelf', 'key', () => 1),
    1,
  );
  assert.is(
    cached('shelf', 'key', () => 2),
    2,
  );
});

test.run();
