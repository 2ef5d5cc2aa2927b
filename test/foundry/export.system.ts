import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson } from '../command.ts';
import { forge } from './forge.ts';

const project = folderWith({});
cpSync(join(import.meta.dirname, 'faulty'), project, { recursive: true });
const alone = folderWith({ 'foundry.toml': '' });
const exported = join(alone, 'test');

const results = [
  ['prove', '--no-coverage'],
  ['test', '--only', 'Proofs.*', '--only', 'Linked.*'],
  ['fuzz', '--only', 'Campaign.*'],
].flatMap(
  (command) => kactJson([...command, project, '--export', exported, '--jobs', '1']).results,
);

/** For each exported test, the reason for which it fails, or `passes`. */
function endingsIn(folder) {
  const { stdout, stderr } = forge(['test', '--json', '--no-match-test', 'Fail|invariant'], folder);
  assert.ok(stdout.startsWith('{'), stdout + stderr);
  const suites = Object.entries<{ test_results: Record<string, { reason: string | null }> }>(
    JSON.parse(stdout),
  ).filter(([name]) => name.includes('Counterexample_'));
  return Object.fromEntries(
    suites.map(([name, suite]) => [
      name.split(':')[1],
      Object.values(suite.test_results)[0].reason ?? 'passes',
    ]),
  );
}

const expecting = (ending) =>
  Object.fromEntries(
    results.map(({ foundryTest, counterexample }) => [
      foundryTest.contract,
      ending(counterexample.failure),
    ]),
  );

test('every spec and test is refuted, and written to a file', () => {
  assert.equal(
    results.filter(({ foundryTest }) => !foundryTest?.text),
    [],
  );
  assert.is(readdirSync(exported).length, 21);
});

test('each fails under forge with no other file at hand', () => {
  const endings = Object.entries(endingsIn(alone)).map(([name, reason]) => [
    name,
    reason.replace(/( \(\w+ as exported: .*?\))+$/, ''),
  ]);
  assert.equal(
    Object.fromEntries(endings),
    expecting(({ statement }) => `fails: ${statement}`),
  );
});

test('each fails in the project, on the code that forge compiles', () => {
  cpSync(exported, join(project, 'test/exported'), { recursive: true });
  assert.equal(
    endingsIn(project),
    expecting(({ statement }) => `fails: ${statement}`),
  );
});

test('each passes once the code is fixed', () => {
  const source = join(project, 'src/Bank.sol');
  writeFileSync(
    source,
    readFileSync(source, 'utf8').replace(/^ +\w.*\/\* fix: (.*) \*\/$/gm, '$1'),
  );
  assert.equal(
    endingsIn(project),
    expecting(() => 'passes'),
  );
});

test.run();
