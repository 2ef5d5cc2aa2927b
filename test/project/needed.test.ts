// Which files are compiled, seen through a native compiler that notes what it is asked for.
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadSpecs } from '../../src/tasks/specs.ts';
import { loadTests } from '../../src/tasks/tests.ts';
import { load, refusal, withVariables, workspace, write } from './workspace.ts';

const PROGRAM = '.svm/0.8.2/solc-0.8.2';
const HOME = workspace({
  [PROGRAM]: `#!/bin/sh
    if [ "$1" = --version ]; then echo 'Version: 0.8.2+commit.0'; exit; fi
    (cat; echo) >> asked; echo '{}'`,
});
chmodSync(join(HOME, PROGRAM), 0o755);

/** For each run of the compiler, the files that it was to make code for. */
async function compiledBy(action) {
  const log = join(HOME, PROGRAM, '../asked');
  writeFileSync(log, '');
  await withVariables({ HOME }, action);
  const inputs = readFileSync(log, 'utf8').split('\n').filter(Boolean);
  return inputs.map((input) =>
    Object.entries(JSON.parse(input).settings.outputSelection)
      .flatMap(([name, outputs]) => (outputs['*'] ? name : []))
      .join(' '),
  );
}

let projects = 0;
/** No two share their settings, and so their code. */
const project = (files = {}) =>
  workspace({
    'foundry.toml': `[profile.default]\nsolc = "0.8.2"\noptimizer_runs = ${++projects}`,
    'src/A.sol': 'contract A {}',
    'src/B.sol': 'contract B { error Late(); }',
    'src/Broken.sol': 'pragma solidity 0.7.0; import "./Gone.sol"; contract Broken {}',
    'test/Base.sol': 'abstract contract Base { function test_shared() public {} }',
    'test/A.t.sol': 'import "../src/A.sol"; contract ATest { function test_a() public {} }',
    'test/B.t.sol': 'import "./Base.sol"; contract BTest is Base { string s = "B.sol:B"; }',
    ...files,
  });

test('tests need their imports, their namesakes and the files that their strings name', async () => {
  const compiledFor = (only, files?) => compiledBy(() => loadTests(project(files), {}, only));
  assert.equal(await compiledFor(['test_a']), ['src/A.sol test/A.t.sol']);
  assert.equal(await compiledFor(['BT*.test_shared']), ['src/B.sol test/B.t.sol test/Base.sol']);
  assert.equal(
    await compiledFor(['test/A.t.sol:ATest.test_a()'], { 'test/C.t.sol': 'contract ATest {}' }),
    ['src/A.sol test/A.t.sol test/C.t.sol'],
  );
});

test('specs need the contracts and errors that they name', async () => {
  const compiledFor = (spec) => compiledBy(() => loadSpecs(project({ 'a.act': spec }), {}));
  assert.equal(await compiledFor('behaviour f of A\ninterface f()\n'), ['src/A.sol']);
  assert.equal(await compiledFor('// Late\nbehaviour f of A\ninterface f()\n'), [
    'src/A.sol src/B.sol',
  ]);
  assert.match(
    await refusal(() => compiledFor('behaviour f of Broken\ninterface f()\n')),
    /cannot find the import "\.\/Gone\.sol"/,
  );
});

test('an edit compiles the file and its importers, and no other', async () => {
  const root = project();
  const compiled = () => compiledBy(() => loadTests(root, {}));
  assert.equal(await compiled(), ['src/A.sol src/B.sol test/A.t.sol test/B.t.sol test/Base.sol']);
  assert.equal(await compiled(), []);
  write(root, { 'src/A.sol': 'contract A { uint x; }' });
  assert.equal(await compiled(), ['src/A.sol test/A.t.sol']);
});

test('a package that holds another compiler than it says is refused', async () => {
  const root = workspace({
    'A.sol': 'pragma solidity 0.6.1;',
    'node_modules/solc/package.json': { name: 'solc', version: '0.6.1' },
    'node_modules/solc/soljson.js': `var Module = { _solidity_version: 1, cwrap: () => () => '0.5.0+commit' };`,
  });
  assert.match(await refusal(() => load(root)), /solc 0\.6\.1 .* its soljson\.js is solc 0\.5\.0/);
});

test.run();
