import { createRequire } from 'node:module';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadProjectFiles } from '../../src/project/project.ts';
import { allRemappings } from '../../src/project/remappings.ts';
import { supportedSettings } from '../../src/solidity/solc-versions.ts';
import { hexOf, load, refusal, slotsOf, solcOutput, SPEC, workspace, write } from './workspace.ts';

const { version } = createRequire(import.meta.url)('solc/package.json');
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
  'src/A.sol': 'import "dep/Dep.sol"; contract A is Dep { int8 public immutable cap = 1; uint8 b; }',
  'test/A.t.sol': 'import "src/A.sol"; contract ATest {}',
};

test('a profile lies over the default one', () => {
  const root = workspace({ 'foundry.toml': TOML, 'a.act': SPEC });
  process.env.FOUNDRY_PROFILE = 'old';
  const { profileName, profile } = loadProjectFiles(root).foundry;
  delete process.env.FOUNDRY_PROFILE;
  const { fuzz, invariant, evm_version: target, gas_limit: gas } = profile.record();
  assert.equal([profileName, fuzz.runs, fuzz.seed, invariant.depth, target, gas], ['old', 20, '0x1', 5, 'paris', 2n ** 63n - 1n]);
});

test('keys are read in any case, a base file is extended, and invariants take what they lack from `[fuzz]`', () => {
  const root = workspace({
    'foundry.toml':
      '[profile.default]\nextends = "base.toml"\nviaIR = true\nlibs = ["b"]\n[fuzz]\nruns = 9\nmax-test-rejects = 2\n',
    'base.toml': '[profile.default]\nvia_ir = false\nlibs = ["a"]\n[invariant]\ndepth = 5\n',
    'a.act': SPEC,
  });
  const { via_ir: viaIR, libs, fuzz, invariant } = loadProjectFiles(root).foundry.profile.record();
  assert.equal([viaIR, libs, fuzz.max_test_rejects, invariant.runs, invariant.depth], [true, ['a', 'b'], 2, 9, 5]);
});

test('settings that a compiler does not know are left out', () => {
  const settings = { viaIR: true, debug: { revertStrings: 'strip' }, metadata: { bytecodeHash: 'none', appendCBOR: false } };
  const given = (solc) => JSON.parse(JSON.stringify(supportedSettings(settings, solc)));
  assert.equal(
    [given('0.5.16'), given('0.8.17').metadata, given('0.8.18')],
    [{ metadata: {} }, { bytecodeHash: 'none' }, settings],
  );
});

test('written remappings win over detected ones, and nearer libraries over deeper', () => {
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
  const project = await load(workspace({ ...SOURCES, 'foundry.toml': TOML, 'script/Deploy.s.sol': 'broken' }), {
    profile: 'old',
  });
  assert.equal(
    project.contracts.map(({ name, isOwn, evmVersion }) => [name, isOwn, evmVersion]),
    [
      ['Dep', false, 'paris'],
      ['A', true, 'paris'],
      ['ATest', true, 'paris'],
    ],
  );
});

test('out/ is used only while its sources and settings are current', async () => {
  // Leaving the metadata out of the code marks it as that of out/.
  const settings = {
    optimizer: { enabled: true, runs: 7 },
    evmVersion: 'osaka',
    remappings: ['dep/=lib/dep/src/'],
    metadata: { appendCBOR: false },
  };
  const { output } = await solcOutput(version, SOURCES, settings);
  const files = { 'out/build-info/id.json': { source_id_to_path: Object.fromEntries(Object.keys(SOURCES).entries()) } };
  for (const [source, contracts] of Object.entries(output.contracts)) {
    const [[name, { abi, evm, metadata }]] = Object.entries(contracts);
    files[`out/${source.split('/').at(-1)}/${name}.json`] = { abi, ...evm, rawMetadata: metadata };
  }
  const built = output.contracts['src/A.sol'].A.evm.deployedBytecode.object;
  const contractAfter = async (changes) =>
    (await load(write(workspace({ ...SOURCES, ...files, 'foundry.toml': TOML }), changes))).contract('A');

  const fresh = await contractAfter({});
  assert.equal([hexOf(fresh.runtime), slotsOf(fresh), fresh.runtime.immutables[0].name], [built, 'a@0.0 b@0.1', 'cap']);
  assert.is(slotsOf(await contractAfter({ 'lib/dep/src/Dep.sol': 'contract Dep { uint a; }' })), 'a@0.0 b@1.0');
  assert.is(slotsOf(await contractAfter({ 'remappings.txt': 'dep/=lib/new/', 'lib/new/Dep.sol': 'contract Dep {}' })), 'b@0.0');
  assert.is.not(hexOf((await contractAfter({ 'foundry.toml': TOML.replace('= 7', '= 8') })).runtime), built);
});

test('faults in foundry.toml and remappings.txt are located', async () => {
  const error = (files) => refusal(() => load(workspace({ 'a.act': SPEC, 'foundry.toml': '', ...files })));
  assert.match(
    await error({ 'foundry.toml': '[profile.default]\r\nsrc = = 1' }),
    /foundry\.toml:2:7: error: this is not valid TOML/,
  );
  assert.match(
    await error({ 'foundry.toml': '[profile.default]\nvia_ir = 3' }),
    /foundry\.toml:2:1: error: expected true or false in `via_ir`/,
  );
  assert.match(await error({ 'remappings.txt': 'a/=b/\nnonsense' }), /remappings\.txt:2:1: error: expected a remapping/);
});

test.run();
