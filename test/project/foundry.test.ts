import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadProjectFiles } from '../../src/project/project.ts';
import { allRemappings } from '../../src/project/remappings.ts';
import { supportedSettings } from '../../src/project/solc/solc-versions.ts';
import { loadTests } from '../../src/tasks/tests.ts';
import { load, refusal, SPEC, withVariables, workspace } from './workspace.ts';

const TOML = `
[profile.default]
optimizer_runs = 7
gas_limit = 9223372036854775807
fuzz = { runs = 10, seed = "0x1" }
[invariant]
depth = 5
[profile.old]
evm-version = "paris"
[profile.old.fuzz]
runs = 20
`;
const SOURCES = {
  'lib/dep/src/Dep.sol': 'contract Dep { uint8 a; }',
  'src/A.sol':
    'import "dep/Dep.sol"; contract A is Dep { int8 public immutable cap = 1; uint8 b; }',
  'test/A.t.sol': 'import "src/A.sol"; contract ATest {}',
};

test('a profile lies over the default one', async () => {
  const root = workspace({ 'foundry.toml': TOML, 'a.act': SPEC });
  const { profileName, profile } = await withVariables(
    { FOUNDRY_PROFILE: 'old' },
    () => loadProjectFiles(root).foundry,
  );
  const { fuzz, invariant, evm_version: target, gas_limit: gas } = profile.record();
  assert.equal(
    [profileName, fuzz.runs, fuzz.seed, invariant.depth, target, gas],
    ['old', 20, '0x1', 5, 'paris', 2n ** 63n - 1n],
  );
});

test('keys are read in any case, a base file is extended, and invariants take what they lack from `[fuzz]`', () => {
  const root = workspace({
    'foundry.toml':
      '[profile.default]\nextends = "base.toml"\nviaIR = true\nlibs = ["b"]\n[fuzz]\nruns = 9\nmax-test-rejects = 2\n',
    'base.toml': '[profile.default]\nvia_ir = false\nlibs = ["a"]\n[invariant]\ndepth = 5\n',
    'a.act': SPEC,
  });
  const { via_ir: viaIR, libs, fuzz, invariant } = loadProjectFiles(root).foundry.profile.record();
  assert.equal(
    [viaIR, libs, fuzz.max_test_rejects, invariant.runs, invariant.depth],
    [true, ['a', 'b'], 2, 9, 5],
  );
});

test('settings that a compiler does not know are left out', () => {
  const settings = {
    viaIR: true,
    debug: { revertStrings: 'strip' },
    metadata: { bytecodeHash: 'none', appendCBOR: false },
  };
  const given = (solc) => JSON.parse(JSON.stringify(supportedSettings(settings, solc)));
  assert.equal(
    [given('0.5.16'), given('0.8.17').metadata, given('0.8.18')],
    [{ metadata: {} }, { bytecodeHash: 'none' }, settings],
  );
});

test('without a foundry.toml, written remappings win over detected ones, and nearer libraries over deeper', () => {
  const root = workspace({
    'lib/std/src/Test.sol': '',
    'lib/oz/contracts/Token.sol': '',
    'lib/oz/remappings.txt': '@oz/=contracts/\r\n',
    'lib/oz/lib/std/src/Test.sol': '',
    'lib/oz/lib/deep/Deep.sol': '',
    'lib/own/foundry.toml': '[profile.default]\nsrc = "./code/"',
    'lib/own/code/Own.sol': '',
  });
  assert.equal(allRemappings(root, ['oz=./mine', 'oz/=ignored/'], [`${root}/lib`]), [
    '@oz/=lib/oz/contracts/',
    'deep/=lib/oz/lib/deep/',
    'own/=lib/own/code/',
    'own/code/=lib/own/code/',
    'oz/=mine/',
    'std/=lib/std/src/',
    'std/src/=lib/std/src/',
  ]);
});

test('src and test are compiled with the profile, and scripts are not', async () => {
  const project = await load(
    workspace({ ...SOURCES, 'foundry.toml': TOML, 'script/Deploy.s.sol': 'broken' }),
    {
      profile: 'old',
    },
  );
  assert.equal(
    project.contracts.map(({ name, isOwn, evmVersion }) => [name, isOwn, evmVersion]),
    [
      ['Dep', false, 'paris'],
      ['A', true, 'paris'],
      ['ATest', true, 'paris'],
    ],
  );
});

const project = (toml, files = {}) =>
  workspace({ 'foundry.toml': `[profile.default]\n${toml}`, 'a.act': SPEC, ...files });

test('a setting that kact does not follow is refused, wherever it stands', async () => {
  const error = (toml, files, variables = {}) =>
    withVariables(variables, () => refusal(() => load(project(toml, files))));
  assert.match(
    await error('extra_args = ["--x"]'),
    /foundry\.toml:2:1: error: kact cannot follow this `extra_args`/,
  );
  assert.match(
    await error('optimiser = true'),
    /foundry\.toml:2:1: error: `optimiser` is no key.*Did you mean `optimizer`/,
  );
  assert.match(
    await error('', { 'foundry.toml': 'via_ir = true' }),
    /belongs under \[profile\.default\]/,
  );
  assert.match(
    await error('', { '.env': 'A=1\nFOUNDRY_VIA_IR=yes' }),
    /\.env:2:1: error: expected true or false/,
  );
  assert.match(
    await error('', { '.env': 'FOUNDRY_PROFILE=${WHICH}' }),
    /\.env:1:1: error: kact does not substitute/,
  );
  assert.match(
    await error('', { '.env': 'A=two words\nFOUNDRY_PROFILE=ci' }),
    /\.env:2:1: error: forge stops reading this file at line 1/,
  );
  assert.match(
    await error('', {}, { FOUNDRY_EXTRA_ARGS: '[--x]' }),
    /environment:1:1: error: kact cannot follow/,
  );

  const files = { 'test/T.t.sol': 'contract T { function test_a() public {} }' };
  const root = project('enable_tx_gas_limit = true', files);
  assert.is((await load(root)).contract('T').name, 'T');
  assert.match(
    await refusal(() => loadTests(root, {})),
    /:2:1: error: .*`enable_tx_gas_limit`, which bears on how tests run/,
  );
});

test('skips and filters are read as forge reads them', async () => {
  const root = project(
    'skip = ["Broken", "*/old/*.sol"]\nmatch_test = "(?i)TEST_[ab]"\nno_match_path = "test/{X,Y}?.t.sol"',
    {
      'test/Broken.t.sol': 'broken',
      'src/deep/old/Old.sol': 'broken',
      'test/X1.t.sol': 'contract X { function test_a() public {} }',
      'test/lib/pkg/src/T.t.sol':
        'contract T { function test_a() public {} function test_c() public {} }',
    },
  );
  assert.equal(
    (await loadTests(root, {})).tests.map(({ name }) => name),
    ['T.test_a'],
  );
});

test('with no version set, one compiler serves all files if it can', async () => {
  const files = {
    'src/A.sol': 'pragma solidity >=0.4.0; contract A {}',
    'script/S.sol': 'pragma solidity 0.5.16;',
  };
  assert.is((await load(project('', files))).contract('A').solcVersion, '0.5.16');
});

test('with no version set, it is the newest that forge has installed', async () => {
  const HOME = workspace({ '.svm/0.5.16/solc-0.5.16': '', '.svm/0.4.24/solc-0.4.24': '' });
  const root = project('', { 'src/A.sol': 'pragma solidity >=0.4.0; contract A {}' });
  assert.is((await withVariables({ HOME }, () => load(root))).contract('A').solcVersion, '0.5.16');
});

test('a tie between two libraries that matters is told', async () => {
  const library = (name) => ({
    [`lib/${name}/foundry.toml`]: '',
    [`lib/${name}/lib/dep/src/V.sol`]: `contract V { uint ${name}; }`,
  });
  const { notices, contract } = await load(
    project('', { ...library('one'), ...library('two'), 'src/A.sol': 'import "dep/V.sol";' }),
  );
  assert.match(
    notices[0],
    new RegExp(`^dep/ could be lib/${contract('V').storage[0].name}/lib/dep/src or lib/(one|two)/`),
  );
});

test('faults in foundry.toml and remappings.txt are located', async () => {
  const error = (files) =>
    refusal(() => load(workspace({ 'a.act': SPEC, 'foundry.toml': '', ...files })));
  assert.match(
    await error({ 'foundry.toml': '[profile.default]\r\nsrc = = 1' }),
    /foundry\.toml:2:7: error: this is not valid TOML/,
  );
  assert.match(
    await error({ 'foundry.toml': '[profile.default]\nvia_ir = 3' }),
    /foundry\.toml:2:1: error: expected true or false in `via_ir`/,
  );
  assert.match(
    await error({ 'remappings.txt': 'a/=b/\nnonsense' }),
    /remappings\.txt:2:1: error: expected a remapping/,
  );
});

test.run();
