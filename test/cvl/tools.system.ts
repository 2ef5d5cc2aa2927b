import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { analyse } from '../../src/lsp/analysis.ts';
import { folderWith, kactJson } from '../command.ts';

const folder = folderWith({
  'Meter.sol': `pragma solidity ^0.8.0;
contract Meter {
    uint256 public up;
    uint256 public down;
    function tick() external {
        up = 1;
        down = 1;
    }
}`,
  'confs/Meter.conf': '{ files: ["Meter.sol"], verify: "Meter:specs/Meter.spec" }',
  'specs/Meter.spec':
    'import "shared.spec";\nrule ticks(env e) { tick(e); assert up(e) == one(); }',
  'specs/shared.spec': 'definition one returns uint256 = 1;',
});

const edited = (name, text) => {
  const path = join(folder, 'specs', name);
  return analyse({ path, text, overlay: new Map([[path, text]]) });
};

test('a spec stands for the configuration that verifies it', () => {
  const { results } = kactJson(['prove', join(folder, 'specs/Meter.spec')]);
  assert.equal(
    results.map(({ verdict }) => verdict),
    ['proved'],
  );
});

test('rules catch the mutants of what they speak of, and miss the others', () => {
  const { mutants } = kactJson(['mutate', join(folder, 'confs/Meter.conf'), '--jobs', '1']);
  const fatesAt = (line) =>
    new Set(mutants.filter(({ location }) => location.line === line).map(({ fate }) => fate));
  assert.equal([...fatesAt(6)], ['caught']);
  assert.equal([...fatesAt(7)], ['missed']);
});

test('the editor shows the fault of each rule', async () => {
  const { faults, jobs } = await edited(
    'Meter.spec',
    'rule a(env e) { tock(e); }\nrule b { assert 1; }',
  );
  assert.equal(
    faults.map(({ place }) => place.range.start.line),
    [0, 1],
  );
  assert.equal(jobs, []);
});

test('an imported spec is checked through one that imports it', async () => {
  const { faults } = await edited('shared.spec', 'definition one returns uint256 = true;');
  assert.match(faults[0].message, 'expected uint256');
});

test('the built-in rules fail for just the functions at fault', () => {
  const { results } = kactJson(['prove', join(import.meta.dirname, 'Till'), '--jobs', '1']);
  const faults = results.map(({ parts }) =>
    parts
      .filter(({ verdict }) => verdict !== 'proved')
      .map(({ name, verdict }) => `${name} ${verdict}`),
  );
  assert.equal(faults, [['payEarly(address) refuted'], ['lend(address) refuted']]);
});

test.run();
