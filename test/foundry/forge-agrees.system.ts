// The cheatcodes are held to real forge: it must pass the tests that kact proves, and fail those that kact refutes.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson } from '../command.ts';
import { forge } from './forge.ts';
import { expectationsIn } from './run-tests.ts';

const text = (...path) => readFileSync(join(import.meta.dirname, ...path), 'utf8');

function forgeVerdicts(files) {
  const { stdout, stderr } = forge(['test', '--json'], folderWith(files));
  assert.ok(stdout.startsWith('{'), stdout + stderr);
  const suites = Object.entries<{ test_results: Record<string, { status: string }> }>(
    JSON.parse(stdout),
  );
  return Object.fromEntries(
    suites.flatMap(([id, { test_results }]) =>
      Object.entries(test_results).map(([name, { status }]) => [
        `${id.split(':')[1]}.${name.split('(')[0]}`,
        status === 'Success' ? 'proved' : 'refuted',
      ]),
    ),
  );
}

test('forge gives the outcomes that are expected of kact', () => {
  const files = {
    'foundry.toml': '[profile.default]\nsrc = "."\n[fuzz]\nseed = "1"\n',
    'Vm.sol': text('suites/Vm.sol'),
    'Forge.t.sol': text('suites/Forge.t.sol'),
  };
  assert.equal(forgeVerdicts(files), expectationsIn(files['Forge.t.sol']));
});

const CORNERS = {
  ...Object.fromEntries(
    readdirSync(join(import.meta.dirname, 'corners')).map((name) => [name, text('corners', name)]),
  ),
  '.env': 'KACT_LIMIT=4\n',
};
const expected = expectationsIn(Object.values(CORNERS).join('\n'));
const expectedWith = (from, to) =>
  Object.fromEntries(
    Object.entries(expected).map(([name, verdict]) => [name, verdict === from ? to : verdict]),
  );
const kactVerdicts = (...args) =>
  Object.fromEntries(
    kactJson([...args, '--jobs', '1'], folderWith(CORNERS)).results.map(({ name, verdict }) => [
      name,
      verdict,
    ]),
  );

test('forge fails the corner cases that kact refutes or leaves open', () =>
  assert.equal(forgeVerdicts(CORNERS), expectedWith('unknown', 'refuted')));
test('kact proves the corner cases that forge passes', () =>
  assert.equal(kactVerdicts('test'), expected));
test('the fuzzer passes them too', () =>
  assert.equal(
    kactVerdicts('fuzz', '--seed', '1', '--runs', '20'),
    // It makes no calls that `beforeTestSetup` lists.
    { ...expectedWith('proved', 'passed'), 'SetUpListed.test_chainIdLapses': 'unknown' },
  ));

test.run();
