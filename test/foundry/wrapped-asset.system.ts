import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson, ROOT } from '../command.ts';
import { forge } from './forge.ts';

const FUZZ = ['fuzz', '--seed', '1', '--jobs', '1'];
const PROVE = ['prove', '--no-coverage', '--jobs', '1'];

function exampleWith(from = '', to = '') {
  const folder = folderWith({});
  cpSync(join(ROOT, 'examples/wrapped-asset'), folder, { recursive: true });
  const source = join(folder, 'src/WrappedAsset.sol');
  writeFileSync(source, readFileSync(source, 'utf8').replace(from, to));
  return folder;
}

const verdictsOf = (args) => kactJson(args).results.map(({ verdict }) => verdict);

test('the example passes under kact and under forge, and is proved', () => {
  const folder = exampleWith();
  assert.equal(verdictsOf([...FUZZ, folder]), Array(3).fill('passed'));
  assert.equal(verdictsOf([...PROVE, folder]), Array(6).fill('proved'));
  writeFileSync(join(folder, 'foundry.toml'), '[invariant]\nruns = 8\ndepth = 64\n');
  assert.match(forge(['test'], folder).stdout, '3 passed; 0 failed');
});

for (const [fault, from, to, invariant, spec] of [
  [
    'wrapping is free',
    'asset.transferFrom(msg.sender, address(this), amount);',
    '',
    'invariant_fullyBacked',
    'fully-backed',
  ],
  [
    'allowances are not spent',
    'allowance[from][msg.sender] -= amount;',
    '',
    'invariant_noUnauthorisedTransfer',
    'no-unauthorised-transfer',
  ],
  [
    'a pause has no limit',
    ' && duration <= MAX_PAUSE',
    '',
    'invariant_pauseExpires',
    'pause-is-limited',
  ],
]) {
  test(`fuzzing and proving both find that ${fault}, and forge agrees`, () => {
    const folder = exampleWith(from, to);
    const exporting = [folder, '--export', join(folder, 'test/found')];
    assert.equal(verdictsOf([...FUZZ, '--runs', '32', '--only', invariant, ...exporting]), [
      'refuted',
    ]);
    assert.equal(verdictsOf([...PROVE, '--only', spec, ...exporting]), ['refuted']);
    assert.is(
      forge(['test', '--match-test', 'test_counterexample'], folder)
        .stdout.split('Failing tests')[0]
        .match(/\[FAIL: fails: /g)?.length,
      2,
    );
  });
}

test.run();
