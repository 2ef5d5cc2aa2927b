// kact's own reading of a Foundry project, against real forge. LAYOUTS sets how many layouts of libraries are generated.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { isKnownKey } from '../../src/project/foundry/forge-keys.ts';
import { loadProjectFiles } from '../../src/project/project.ts';
import { tidy } from '../../src/project/remappings.ts';
import { FORGE, forge } from '../foundry/forge.ts';
import {
  hexOf,
  load,
  refusal,
  slotsOf,
  SPEC,
  withVariables,
  workspace,
  write,
} from './workspace.ts';

const WITH_FORGE = { PATH: dirname(FORGE) + delimiter + process.env.PATH };
// The stand-in for solc is a script, which needs Node on PATH.
process.env.PATH += delimiter + workspace({});
symlinkSync(process.execPath, join(process.env.PATH.split(delimiter).at(-1), 'node'));

const project = (toml, files = {}) =>
  workspace({ 'foundry.toml': `[profile.default]\n${toml}`, 'a.act': SPEC, ...files });
const forgeConfig = (root) =>
  JSON.parse(spawnSync(FORGE, ['config', '--json'], { cwd: root, encoding: 'utf8' }).stdout);
const profileOf = (root) => loadProjectFiles(root).foundry.profile.record();

test('every key of forge is accounted for', () => {
  assert.equal(
    Object.keys(forgeConfig(project(''))).filter((key) => !isKnownKey(key)),
    [],
  );
});

test('remappings are those of forge, on generated layouts', () => {
  const name = fc.constantFrom('a', 'b', 'ab', '@c');
  const inner = fc.array(fc.constantFrom('src', 'src', 'contracts', 'test', 'utils', 'v1', 'lib'), {
    maxLength: 3,
  });
  const library = fc
    .tuple(
      fc.constantFrom('lib', 'lib', 'lib', 'node_modules'),
      fc.array(name, { minLength: 1, maxLength: 3 }),
    )
    .map(([top, names]) => `${top}/${names.join('/lib/')}`);
  const remapping = fc
    .tuple(
      fc.constantFrom('', '', '', 'src/:'),
      fc.constantFrom('a/', 'a', 'a/x/', '@c/d/', 'src/', 'e/', 'E.sol'),
      fc.constantFrom('lib/a/src/', './src', '../b/', 'lib/b/E.sol'),
    )
    .map(([context, prefix, target]) => `${context}${prefix}=${target}`);
  const remappings = fc.array(remapping, { maxLength: 2 });
  const toml = fc
    .tuple(
      fc.constantFrom(
        '',
        '',
        'src = "contracts"',
        'src = "utils"',
        'libs = ["lib"]',
        'auto_detect_remappings = false',
      ),
      remappings,
    )
    .map(
      ([setting, list]) => `[profile.default]\n${setting}\nremappings = ${JSON.stringify(list)}`,
    );
  const source = fc
    .tuple(library, inner)
    .map(([folder, below]) => [[folder, ...below, 'X.sol'].join('/'), '']);
  const file = fc.oneof(
    { arbitrary: source, weight: 6 },
    {
      arbitrary: fc.tuple(library, toml).map(([folder, text]) => [`${folder}/foundry.toml`, text]),
      weight: 2,
    },
    {
      arbitrary: fc
        .tuple(library, remappings)
        .map(([folder, list]) => [`${folder}/remappings.txt`, list.join('\n')]),
      weight: 1,
    },
  );
  fc.assert(
    fc.property(
      toml,
      fc.array(file, { minLength: 1, maxLength: 16, size: 'max' }),
      (own, files) => {
        const root = project('', { ...Object.fromEntries(files), 'foundry.toml': own });
        const [ours, theirs] = [profileOf(root), forgeConfig(root)].map((config) =>
          config.remappings.map(tidy).sort(),
        );
        assert.equal(ours, theirs, `${ours} against ${theirs}`);
      },
    ),
    { seed: 1, numRuns: Number(process.env.LAYOUTS ?? 40) },
  );
});

test('variables, .env and the user’s foundry.toml have the order that they have in forge', async () => {
  const HOME = workspace({
    '.foundry/foundry.toml': '[profile.default]\nvia_ir = true\nblock_number = 3\ngas_price = 4',
  });
  const root = project(
    'block_number = 5\noptimizer_runs = 1\n[profile.CI]\nevm_version = "paris"\nblock_timestamp = 6',
    {
      '.env': [
        '# keys',
        'KEY="several\nlines"',
        "export FOUNDRY_PROFILE = 'ci' # the profile",
        'FOUNDRY_PROFILE=ignored',
        'FOUNDRY_OPTIMIZER_RUNS=2',
        'DAPP_BUILD_OPTIMIZE=1',
        'DAPP_TEST_TIMESTAMP=7',
        'FOUNDRY_LIBS=[x,y]',
        'FOUNDRY_FUZZ_RUNS=8',
      ].join('\r\n'),
    },
  );
  const variables = {
    HOME,
    FOUNDRY_OPTIMIZER_RUNS: '9',
    DAPP_BUILD_OPTIMIZE_RUNS: '10',
    FOUNDRY_REMAPPINGS: 'p/=q/\nr/=s/',
  };
  const keys = [
    'via_ir',
    'gas_price',
    'block_number',
    'evm_version',
    'optimizer',
    'optimizer_runs',
    'block_timestamp',
    'libs',
    'remappings',
  ];
  const read = (reader) => () => [...keys.map((key) => reader(root)[key]), reader(root).fuzz.runs];
  const expected = [true, 4, 5, 'paris', true, 9, 7, ['x', 'y'], ['p/=q/', 'r/=s/'], 8];
  assert.equal(await withVariables(variables, read(forgeConfig)), expected);
  assert.equal(await withVariables(variables, read(profileOf)), expected);
  assert.equal(await withVariables({ ...variables, ...WITH_FORGE }, read(profileOf)), expected);
});

test('what forge reads in an odd spelling is followed or refused', async () => {
  for (const toml of [
    '[PROFILE.ci]\n[profile.ci]',
    '[profile.Default]',
    'via_ir = true\nvia-ir = false',
  ])
    assert.match(await refusal(() => profileOf(project(toml))), /foundry\.toml:\d.*two spellings/);
  assert.match(
    await refusal(() => profileOf(project('[Global]\nblock_number = 4'))),
    /foundry\.toml:2:.*does not read \[global]/,
  );
  assert.match(
    await refusal(() => profileOf(project('', { '.env': 'foundry_via_ir=true' }))),
    /\.env:1:.*as FOUNDRY_VIA_IR/,
  );
  const root = workspace({
    'foundry.toml': '[Profile.fuzz]\nblock_number = 4\n[fuzz]\nruns = 7',
    '.env': 'FOUNDRY_PROFILE=fuzz',
    'a.act': SPEC,
  });
  for (const config of [profileOf(root), forgeConfig(root)])
    assert.equal([config.block_number, config.fuzz.runs], [4, 7]);
});

const SOURCES = {
  'lib/dep/src/Dep.sol': 'contract Dep { uint8 a; }',
  'src/L.sol': 'library L { function f() public {} }',
  'src/A.sol':
    'import "dep/Dep.sol"; import "./L.sol"; contract A is Dep { int8 public immutable cap = 1; uint8 b; function f() public { require(b > 0, "none"); L.f(); } }',
  'src/B.sol': 'contract B { function f(uint x) public pure returns (uint) { return x * 3; } }',
};
const LINKED = `libraries = ["src/L.sol:L:0x${'12'.repeat(20)}"]\n`;

function built(toml) {
  const root = project(toml, SOURCES);
  const { status, stderr } = forge(['build'], root);
  assert.is(status, 0, stderr);
  const codeOf = (name) =>
    JSON.parse(
      readFileSync(join(root, `out/${name}.sol/${name}.json`), 'utf8'),
    ).deployedBytecode.object.slice(2);
  return { root, codeOf };
}

test('each file gets the code that forge gives it, metadata included', async () => {
  const { root, codeOf } = built(
    `${LINKED}optimizer_runs = 7\nuse_literal_content = true\nrevert_strings = "strip"\n` +
      'additional_compiler_profiles = [{ name = "fast", via_ir = true, optimizer_runs = 999 }]\n' +
      'compilation_restrictions = [{ paths = "src/B.*", min_optimizer_runs = 500, version = ">=0.8.20, <0.9" }]',
  );
  for (const variables of [{}, WITH_FORGE]) {
    const { contract } = await withVariables(variables, () => load(root));
    assert.equal(
      ['A', 'B'].map((name) => hexOf(contract(name).runtime)),
      ['A', 'B'].map(codeOf),
    );
  }
});

test('out/ is used only while its sources and all settings that bear on code are current', async () => {
  const { root, codeOf } = built(`${LINKED}remappings = ["spare/=lib/dep/"]`);
  const artifact = readFileSync(join(root, 'out/A.sol/A.json'), 'utf8');
  const marked = `${codeOf('A').slice(0, -30)}${'ab'.repeat(4)}${codeOf('A').slice(-22)}`;
  write(root, { 'out/A.sol/A.json': artifact.replaceAll(codeOf('A'), marked) });
  const toml = readFileSync(join(root, 'foundry.toml'), 'utf8');
  const contractAfter = async (changes) =>
    (await load(write(root, { ...SOURCES, 'foundry.toml': toml, ...changes }))).contract('A');

  const fresh = await contractAfter({});
  assert.equal(
    [hexOf(fresh.runtime), slotsOf(fresh), fresh.runtime.immutables[0].name],
    [marked, 'a@0.0 b@0.1', 'cap'],
  );
  assert.is(
    slotsOf(await contractAfter({ 'lib/dep/src/Dep.sol': 'contract Dep { uint a; }' })),
    'a@0.0 b@1.0',
  );
  const added = [
    'cbor_metadata = false',
    'bytecode_hash = "none"',
    'use_literal_content = true',
    'optimizer = false\noptimizer_runs = 1',
    'revert_strings = "strip"',
  ];
  for (const changed of [
    ...added.map((line) => `${toml}\n${line}`),
    toml.replace(/remappings.*/, ''),
    toml.replace('0x12', '0x13'),
  ])
    assert.is.not(
      hexOf((await contractAfter({ 'foundry.toml': changed })).runtime),
      marked,
      changed,
    );
});

test('an installed forge has the last word, and says which keys it ignores', async () => {
  const bin = workspace({
    forge: `#!/bin/sh\necho '{"remappings": ["x/=y/"], "isolate": true, "new_backend": true}'`,
  });
  chmodSync(join(bin, 'forge'), 0o755);
  await withVariables({ PATH: bin }, async () => {
    const { foundry, notices } = await load(project('colour = 1'));
    assert.equal(
      [foundry.profile.get('remappings').value, foundry.profile.get('isolate').value],
      [['x/=y/'], true],
    );
    assert.match(notices[0], /not read: colour/);
    assert.match(
      await refusal(() => load(project('new_backend = true'))),
      /foundry\.toml:2:1: error: `new_backend` is no key/,
    );
  });
});

test('no program that a checkout brings is run', async () => {
  const script = '#!/bin/sh\n: > "$HOME/ran"';
  const root = project('solc = "./bin/solc"', {
    'bin/solc': script,
    'bin/forge': script,
    'lib/x/foundry.toml': '[profile.default]\nsolc = "./bin/solc"',
    'src/A.sol': 'contract A {}',
  });
  for (const name of ['solc', 'forge']) chmodSync(join(root, 'bin', name), 0o755);
  const PATH = join(root, 'bin') + delimiter + WITH_FORGE.PATH;
  assert.match(
    await withVariables({ PATH }, () => refusal(() => load(root))),
    /foundry\.toml:2:1: error: kact does not run/,
  );
  assert.not(existsSync(join(process.env.HOME, 'ran')));
});

test.run();
