// The cheatcodes are held to real forge: it must pass the tests that kact proves, and fail those that kact refutes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith } from '../command.ts';
import { forge } from './forge.ts';
import { expectationsIn } from './run-tests.ts';

const text = (file) => readFileSync(join(import.meta.dirname, 'suites', file), 'utf8');

test('forge gives the outcomes that are expected of kact', () => {
  const project = folderWith({ 'foundry.toml': '[profile.default]\nsrc = "."\n[fuzz]\nseed = "1"\n', 'Vm.sol': text('Vm.sol'), 'Forge.t.sol': text('Forge.t.sol') });
  const { stdout, stderr } = forge(['test', '--json'], project);
  assert.ok(stdout.startsWith('{'), stdout + stderr);
  const suites = Object.entries<{ test_results: Record<string, { status: string }> }>(JSON.parse(stdout));
  const outcomes = suites.flatMap(([id, { test_results }]) =>
    Object.entries(test_results).map(([name, { status }]) => [`${id.split(':')[1]}.${name.split('(')[0]}`, status === 'Success' ? 'proved' : 'refuted']));
  assert.equal(Object.fromEntries(outcomes), expectationsIn(text('Forge.t.sol')));
});

test.run();
