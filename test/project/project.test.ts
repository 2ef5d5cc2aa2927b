import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findProjects, loadProjectFiles } from '../../src/project/project.ts';
import { load, refusal, SPEC, workspace, write } from './workspace.ts';

const namesOf = (root, files) => files.map((file) => relative(root, file.path));
const projectsIn = (root) => findProjects(root).map((path) => relative(root, path));

test('specs and lemmas are found, and dependencies and output are not', () => {
  const ignored = ['node_modules/p', '.hidden', 'lib/dep/src', 'out', 'cache', 'drafts'].map(
    (folder) => [`${folder}/x.act`, SPEC],
  );
  const root = workspace({
    ...Object.fromEntries(ignored),
    'kact.json': { exclude: ['drafts'] },
    'a.act': SPEC,
    'specs/both.md': '# Title\r\n- ```Act\r\n  ```\r\n~~~ {.k}\r\n~~~',
    'README.md': '```action\n```\n```kotlin\n```',
    'lib/sums.k': '',
  });
  symlinkSync(root, join(root, 'specs', 'loop'));
  symlinkSync(join(root, 'gone'), join(root, 'dangling.act'));
  const files = loadProjectFiles(root);
  assert.equal(namesOf(root, files.specFiles), ['a.act', 'specs/both.md']);
  assert.equal(namesOf(root, files.lemmaFiles), ['lib/sums.k', 'specs/both.md']);
});

test('a file or a subfolder means its specs, within its project', () => {
  const root = workspace({
    'contracts/A.sol': '',
    'specs/a.act': SPEC,
    'specs/b.act': SPEC,
    'sums.k': '',
  });
  const one = loadProjectFiles(join(root, 'specs/a.act'));
  assert.equal(
    [
      one.root,
      ...[one.specFiles, one.otherSpecFiles, one.lemmaFiles].map((files) => namesOf(root, files)),
    ],
    [root, ['specs/a.act'], ['specs/b.act'], ['sums.k']],
  );
  for (const part of ['specs', 'contracts/A.sol'])
    assert.is(loadProjectFiles(join(root, part)).specFiles.length, 2);
});

test('folders are separate projects only where they clash or are configured', async () => {
  const root = workspace({
    'one/A.sol': 'contract A {}',
    'one/a.act': SPEC,
    'two/B.sol': 'contract B {}',
    'two/b.act': SPEC,
  });
  assert.equal(projectsIn(root), ['']);
  write(root, { 'two/A.sol': 'contract A {}', 'README.md': '```act\n```', 'sums/sums.k': '' });
  assert.equal(projectsIn(root), ['one', 'sums', 'two']);
  assert.match(
    await refusal(() => load(root)),
    /holds 3 separate projects. Name one of them: one, sums, two/,
  );
  assert.equal(projectsIn(workspace({ 'x/foundry.toml': '', 'y/z/kact.json': {} })), ['x', 'y/z']);
});

test('names: own contracts win, twins need an alias, and a typo gets a suggestion', async () => {
  const root = workspace({
    'a/Token.sol': 'import "dep/Dep.sol" as Dep; contract Token {} contract Vault {}',
    'b/Token.sol': 'contract Token {} interface Vault {}',
    'node_modules/dep/Dep.sol': 'contract Vault {} contract Oracle {}',
  });
  const project = await load(root);
  assert.equal(
    [project.contract('Vault').id, project.contract('Oracle').id],
    ['a/Token.sol:Vault', 'dep/Dep.sol:Oracle'],
  );
  assert.match(
    await refusal(() => project.contract('Token')),
    /spec\.act:1:1: error: `Token` could be a\/Token\.sol:Token or b\/Token\.sol:Token/,
  );
  assert.match(
    await refusal(() => project.contract('Valut')),
    /no contract `Valut`. Did you mean `Vault`\?/,
  );
  const aliased = await load(
    write(root, { 'kact.json': { contracts: { Token: 'b/Token.sol:Token' }, fork: 'Cancun' } }),
  );
  assert.equal([aliased.contract('Token').id, aliased.fork], ['b/Token.sol:Token', 'cancun']);
});

test('bad paths and bad kact.json are located errors', async () => {
  const root = workspace({ 'notes.txt': '' });
  assert.match(await refusal(() => load(join(root, 'none'))), /cannot read .*none: no such file/);
  assert.match(await refusal(() => load(root)), /holds no specs/);
  assert.match(await refusal(() => load(join(root, 'notes.txt'))), /cannot tell what/);
  const error = (text) => refusal(() => load(write(root, { 'a.act': SPEC, 'kact.json': text })));
  assert.match(
    await error('\uFEFF{\r\n  "optimiser": true\r\n}'),
    /kact\.json:2:3: error: unknown key `optimiser`. Did you mean `optimizer`\?/,
  );
  assert.match(
    await error('{ "viaIR": "yes" }'),
    /kact\.json:1:12: error: expected true or false in `viaIR`/,
  );
  assert.match(
    await error('{ "fork": "cancum" }'),
    /1:11: error: unknown EVM version `cancum`. Did you mean `cancun`\?/,
  );
  assert.match(await error('{ "sources": ["none"] }'), /1:15: error: cannot find `none`/);
  assert.match(
    await error('{ "solc": "0.8.20"\n "fork": 1 }'),
    /2:2: error: this is not valid JSON: comma expected/,
  );
  assert.match(await error('['.repeat(100_000)), /1:1: error: this is not valid JSON/);
});

test.run();
