import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Datum } from '../../src/base/json.ts';
import { matchesForgeGlob } from '../../src/project/foundry/forge-patterns.ts';
import { matchesGlob } from '../../src/project/scan.ts';
import { readVersion } from '../../src/project/solc/build.ts';
import { selector } from '../../src/tasks/selection.ts';

const datum = (text) =>
  new Datum(text, () => ({ file: { path: 'settings', text }, start: 0, end: text.length }));

/** Each row is a glob, a name that it matches, and one that it does not. */
function check(matches, rows) {
  for (const [glob, taken, left] of rows)
    assert.equal([glob, matches(glob, taken), matches(glob, left)], [glob, true, false]);
}

test('a path in kact.json has stars, and no other sign', () => {
  check(matchesGlob, [
    ['src/*.sol', 'src/A.sol', 'src/deep/A.sol'],
    ['./src/', 'src/.hidden/A.sol', 'src2/A.sol'],
    ['src/**.sol', 'src/deep/A.sol', 'src/deep/A.act'],
    ['**/*.t.sol', '../beside/A.t.sol', 'A.sol'],
    ['src/[id]', 'src/[id]/A.sol', 'src/i/A.sol'],
    ['!(old)/*', '!(old)/A.sol', 'new/A.sol'],
  ]);
});

test("in forge's globs a star crosses folders", () => {
  check(
    (glob, name) => matchesForgeGlob(datum(glob), name),
    [
      ['test/*', 'test/deep/A.t.sol', 'src/A.sol'],
      ['./test/**/{A,B}.t.sol', 'test/B.t.sol', 'test/C.t.sol'],
      ['test/[!B].t.sol', 'test/A.t.sol', 'test/B.t.sol'],
      ['test/(old)/*', 'test/(old)/A.t.sol', 'test/old/A.t.sol'],
      ['.t.', 'test/A.t.sol', 'a.t.b/A.sol'],
    ],
  );
  assert.throws(() => matchesForgeGlob(datum('test/{A'), 'test/A'), /a glob/);
});

test('--only picks by name, with or without the contract', () => {
  check(
    (glob, name) => selector([glob])(name),
    [
      ['transfer*', 'Token.transferFrom', 'Token.safe-transfer'],
      ['Token.f(uint8[])', 'Token.f(uint8[])', 'Token.fuint8'],
      ['Token.f', 'test/A.t.sol:Token.f(uint8[])', 'test/A.t.sol:MyToken.f(uint8[])'],
      ['T?ken.*', 'Token.mint', 'Vault.mint'],
      ['*.k:3', 'lemmas/sums.k:3', 'lemmas/sums.k:31'],
    ],
  );
});

test('a version that cannot be compared is a located error', () => {
  assert.is(readVersion(datum('v0.8.24+commit.e11b9ed9')), '0.8.24');
  assert.throws(() => readVersion(datum('0.08.24')), /a compiler version/);
});

test.run();
