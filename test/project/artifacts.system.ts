import { readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { InputError } from '../../src/base/input-error.ts';
import { linkedLibrary } from '../../src/contract/deployed-code.ts';
import {
  hexOf,
  load,
  refusal,
  slotsOf,
  solcOutput,
  withPackages,
  workspace,
  write,
} from './workspace.ts';

const { version } = createRequire(import.meta.url)('solc/package.json');
const SOURCES = {
  'contracts/A.sol':
    'import "./Base.sol";\ncontract A is Base { uint8 b; function get() external view returns (uint8) { return b; } }',
  'contracts/Base.sol': 'contract Base { uint8 a; }\n',
  'contracts/Capped.sol': 'contract Capped { uint public immutable cap = block.number; }',
};
const EDITED = { 'contracts/Base.sol': 'contract Base { uint a; }\n' };
const SETTINGS = { optimizer: { enabled: true, runs: 7 }, evmVersion: 'paris' };
const { input, output: withLayouts } = await solcOutput(version, SOURCES, SETTINGS);
const output = JSON.parse(
  JSON.stringify(withLayouts, (key, value) => (key === 'storageLayout' ? undefined : value)),
);
const A = withLayouts.contracts['contracts/A.sol'].A;
const [creation, runtime] = [A.evm.bytecode.object, A.evm.deployedBytecode.object];

test('bare bytecode beside its ABI, in each spelling', async () => {
  const spellings = [
    { 'A.bin-runtime': runtime, 'A.bin': creation, 'A.abi': A.abi },
    { 'A.hex': `\uFEFF0x${runtime.toUpperCase()}\r\n`, 'A.abi.json': A.abi },
    { 'A.bin': creation, 'A.abi': A.abi },
    { 'A.json': { abi: A.abi, deployedBytecode: `0x${runtime}` } },
  ];
  for (const files of spellings) {
    const contract = (await load(workspace(files))).contract('A');
    assert.equal(
      [hexOf(contract.runtime), contract.abi.functions[0].signature, contract.storage],
      [runtime, 'get()', undefined],
    );
    assert.is(contract.creation && hexOf(contract.creation), files['A.bin']);
  }
  const named = workspace({
    'A.json': { abi: A.abi, deployedBytecode: runtime, storageLayout: A.storageLayout },
  });
  assert.is(slotsOf((await load(join(named, 'A.json'))).contract('A')), 'a@0.0 b@0.1');
});

test('code that is not what runs on the chain is refused', async () => {
  const { abi, evm } = output.contracts['contracts/Capped.sol'].Capped;
  assert.match(
    await refusal(() => load(workspace({ 'C.bin': evm.bytecode.object, 'C.abi': abi }))),
    /C\.bin may be creation code/,
  );
  const blank = await load(
    workspace({
      'C.bin': evm.bytecode.object,
      'C.bin-runtime': evm.deployedBytecode.object,
      'C.abi': abi,
    }),
  );
  assert.match(await refusal(() => blank.contract('C').runtime), /has immutables/);
  assert.match(
    await refusal(() => load(workspace({ 'C.hex': '0x6001zz', 'C.abi': abi }))),
    /C\.hex:1:7: error: expected bytecode/,
  );
});

test('creation code is not taken for deployed code, whatever its constructor does', async () => {
  const bodies = [
    'n = new uint[](size).length;',
    'n = msg.data.length;',
    'n = size; if (msg.sig == this.n.selector) n = 1;',
  ];
  const source = bodies
    .map((body, i) => `contract C${i} { uint public n; constructor(uint size) { ${body} } }`)
    .join('');
  for (const { abi, evm } of Object.values(
    (await solcOutput(version, { 'C.sol': source })).output.contracts['C.sol'],
  )) {
    const contract = (
      await load(workspace({ 'C.bin': evm.bytecode.object, 'C.abi': abi }))
    ).contract('C');
    assert.is(hexOf(contract.runtime), evm.deployedBytecode.object);
  }
  assert.match(
    await refusal(() => load(workspace({ 'A.bin-runtime': creation, 'A.abi': A.abi }))),
    /is creation code, though/,
  );
  assert.match(
    await refusal(() => load(workspace({ 'A.bin': runtime, 'A.hex': '6001', 'A.abi': A.abi }))),
    /different code/,
  );
});

test('a factory is deployed code, though it holds creation code', async () => {
  const source =
    'contract C {} contract F { function make() external returns (C) { return new C(); } }';
  for (const settings of [{}, { ...SETTINGS, viaIR: true }]) {
    const { abi, evm } = (await solcOutput(version, { 'F.sol': source }, settings)).output
      .contracts['F.sol'].F;
    const factory = (
      await load(workspace({ 'F.bin': evm.deployedBytecode.object, 'F.abi': abi }))
    ).contract('F');
    assert.is(hexOf(factory.runtime), evm.deployedBytecode.object);
  }
});

test('immutables that are left blank are refused, unless the artifact says that there are none', async () => {
  const source = `contract C { uint immutable cap = block.number;
    function a() external pure { assembly { invalid() } } function b() external view returns (uint) { return c(); }
    function c() internal view returns (uint) { return cap; } }`;
  const { abi, evm } = (await solcOutput(version, { 'C.sol': source })).output.contracts['C.sol'].C;
  const deployedBytecode = evm.deployedBytecode.object;
  const runtimeIn = async (files) => hexOf((await load(workspace(files))).contract('C').runtime);
  for (const files of [
    { 'C.bin-runtime': deployedBytecode, 'C.abi': abi },
    { 'C.json': { abi, deployedBytecode } },
  ])
    assert.match(await refusal(() => runtimeIn(files)), /has immutables/);
  assert.is(
    await runtimeIn({ 'C.json': { abi, deployedBytecode, immutableReferences: {} } }),
    deployedBytecode,
  );
});

test('a link leads to the library of its own build', async () => {
  const buildOf = async (value) => {
    const source = `library L { function f() external pure returns (uint) { return ${value}; } }
      contract U${value} { function f() external pure returns (uint) { return L.f(); } }`;
    return (await solcOutput(version, { 'L.sol': source })).output;
  };
  const builds = { 'v1.json': await buildOf(1), 'v2.json': await buildOf(2) };
  const { contracts, contract } = await load(
    workspace({ ...builds, 'kact.json': { artifacts: Object.keys(builds) } }),
  );
  for (const value of [1, 2]) {
    const user = contract(`U${value}`);
    const library = linkedLibrary(user.runtime.links[0].library, user, contracts);
    assert.is(
      hexOf(library.runtime),
      builds[`v${value}.json`].contracts['L.sol'].L.evm.deployedBytecode.object,
    );
  }
});

test('a source wins over bytecode that cannot be tied to it, unless the bytecode is named', async () => {
  const root = workspace({ ...SOURCES, 'A.hex': '6001', 'A.abi': A.abi });
  const project = await load(root);
  assert.is(project.contract('A').id, 'contracts/A.sol:A');
  assert.match(project.notices[0], /A is compiled from its source/);
  assert.is(
    hexOf((await load(write(root, { 'kact.json': { artifacts: 'A.hex' } }))).contract('A').runtime),
    '6001',
  );
});

function hardhatFiles(major) {
  const prefix = major === 3 ? 'project/' : '';
  const marked = (value) =>
    JSON.parse(JSON.stringify(value).replaceAll('"contracts/', `"${prefix}contracts/`));
  const info = { solcVersion: version, input: marked(input) };
  const files = {
    'hardhat.config.js': `throw new Error("never run"); module.exports = { solidity: { version: "${version}", settings } };`,
    ...SOURCES,
  };
  if (major === 2) files['artifacts/build-info/id.json'] = { ...info, output };
  else
    Object.assign(files, {
      'artifacts/build-info/id.json': info,
      'artifacts/build-info/id.output.json': { output: marked(output) },
    });
  for (const [source, contracts] of Object.entries(output.contracts)) {
    const [name] = Object.keys(contracts);
    files[`artifacts/${source}/${name}.json`] = {
      contractName: name,
      ...(major === 3 && { buildInfoId: 'id' }),
    };
    if (major === 2)
      files[`artifacts/${source}/${name}.dbg.json`] = { buildInfo: '../../build-info/id.json' };
  }
  return files;
}

for (const major of [2, 3]) {
  test(`Hardhat ${major}: fresh artifacts are used, stale ones are rebuilt and orphans dropped`, async () => {
    const root = workspace(hardhatFiles(major));
    write(root, { 'contracts/Base.sol': SOURCES['contracts/Base.sol'].replace('\n', '\r\n') });
    const fresh = await load(root);
    assert.equal(
      [fresh.kind, fresh.notices, hexOf(fresh.contract('A').runtime)],
      ['hardhat', [], runtime],
    );
    assert.equal(
      [slotsOf(fresh.contract('A')), fresh.contract('Capped').runtime.immutables[0].name],
      ['a@0.0 b@0.1', 'cap'],
    );

    rmSync(join(root, 'contracts/Capped.sol'));
    const pruned = await load(root);
    assert.equal([pruned.contracts.map(({ name }) => name), pruned.notices], [['A', 'Base'], []]);

    const stale = await load(write(root, { ...EDITED, 'contracts/New.sol': 'contract New {}' }));
    assert.match(
      stale.notices[0],
      /contracts\/Base\.sol has changed since artifacts\/build-info\/id\.json/,
    );
    assert.equal(
      [
        slotsOf(stale.contract('A')),
        stale.contract('A').evmVersion,
        stale.contract('New').evmVersion,
      ],
      ['a@0.0 b@1.0', 'paris', 'paris'],
    );

    rmSync(join(root, 'contracts'), { recursive: true });
    assert.is(hexOf((await load(root)).contract('A').runtime), runtime);
  });
}

test('Hardhat: what its configuration plainly states is followed, and artifacts that contradict it are refused', async () => {
  const config = (solidity) => ({
    'hardhat.config.js': `// version: "0.4.24"\nmodule.exports = { solidity: ${solidity} };`,
  });
  const built = (solidity) => load(workspace({ ...hardhatFiles(2), ...config(solidity) }));
  for (const solidity of [
    `"${version}"`,
    `{ version: "${version}", settings: { viaIR: isOn } }`,
    '{ version: chosen }',
  ])
    assert.is(hexOf((await built(solidity)).contract('A').runtime), runtime);
  assert.match(
    await refusal(() => built('"0.8.1"')),
    /hardhat\.config\.js:2:\d+: error: the artifacts were built with 0\./,
  );
  assert.match(
    await refusal(() => built(`{ version: "${version}", settings: { viaIR: true } }`)),
    /built with false here/,
  );

  const stated = config(
    '{ version: "0.5.16", settings: { optimizer: { enabled: true, runs: 1_000 } } }',
  );
  const { solcVersion, settings } = (
    await load(workspace({ 'contracts/B.sol': 'contract B {}', ...stated }))
  ).contract('B');
  assert.equal([solcVersion, settings.optimizer], ['0.5.16', { enabled: true, runs: 1000 }]);
});

test('Hardhat: without artifacts, settings are read in full or refused', async () => {
  const config = (members) => ({
    'hardhat.config.js': `require("solidity-coverage");\nmodule.exports = { ${members} };`,
  });
  const compiled = async (members, others = {}) =>
    (
      await load(workspace({ 'contracts/B.sol': 'contract B {}', ...config(members), ...others }))
    ).contract('B');
  const optimized = `solidity: { version: "${version}", settings: { optimizer: { enabled: true, runs: 7 } } }`;
  const { settings, evmVersion } = await compiled(
    `...first, ${optimized}, networks: { ...shared }`,
  );
  assert.equal([settings.optimizer, evmVersion], [{ enabled: true, runs: 7 }, 'paris']);
  assert.is.not(
    (await compiled(optimized, { 'package.json': { type: 'module' } })).evmVersion,
    'paris',
  );
  assert.is((await compiled('solidity: "0.5.16"')).evmVersion, 'istanbul');
  for (const members of [
    `${optimized}, ...later`,
    'solidity: chosen',
    `solidity: { version: "${version}", ...shared }`,
    `solidity: { version: "${version}", settings: { viaIR: isOn } }`,
    `solidity: { compilers: [{ version: "${version}" }], settings: { viaIR: true } }`,
    `solidity: { version: "${version}", optimizer: { enabled: true } }`,
    `solidity: { version: "${version}", settings: { optimizer: { viaIR: true } } }`,
    `solidity: { version: "${version}", settings: { debug: { revertStrings: "strip" } } }`,
    `solidity: { compilers: [{ version: "0.5.16" }, { version: "${version}", settings: { viaIR: true } }] }`,
  ])
    assert.match(
      await refusal(() => compiled(members)),
      /hardhat\.config\.js:2:\d+: error: kact cannot read the settings/,
    );

  const outdated = { ...hardhatFiles(2), ...config('solidity: "0.8.1", networks: { ...shared }') };
  assert.match(await refusal(() => load(workspace(outdated))), /the artifacts were built with 0\./);
});

test('Hardhat: a file without a current artifact gets the compiler that Hardhat would choose, or is refused', async () => {
  const loaded = (solidity, files) =>
    load(
      workspace({
        ...hardhatFiles(2),
        'hardhat.config.js': `module.exports = { solidity: ${solidity} };`,
        ...files,
      }),
    );
  const added = { 'contracts/New.sol': 'pragma solidity >=0.5.0; contract New {}' };
  const repinned = { 'contracts/Base.sol': 'pragma solidity >=0.5.0; contract Base { uint8 a; }' };
  const overridden = `{ compilers: [{ version: "${version}" }], overrides: { "contracts/New.sol": { version: "0.5.16" } } }`;
  for (const solidity of [overridden, `{ compilers: [{ version: "${version}" }, other] }`])
    for (const files of [added, repinned])
      assert.match(
        await refusal(() => loaded(solidity, files)),
        /contracts\/\w+\.sol has no current artifact/,
      );
  assert.is(slotsOf((await loaded(overridden, EDITED)).contract('A')), 'a@0.0 b@1.0');

  const both = `{ compilers: [{ version: "0.5.16" }, { version: "${version}" }] }`;
  const old = {
    'contracts/Old.sol': 'pragma solidity ^0.5.0; import "./New.sol"; contract Old {}',
  };
  const mixed = await loaded(both, { ...added, ...old });
  assert.equal(
    [mixed.contract('Old').solcVersion, mixed.contract('New').solcVersion],
    ['0.5.16', version],
  );
  assert.match(
    await refusal(() => loaded(`"${version}"`, { ...added, ...old })),
    /Old\.sol:1:1: error: the project is set to solc/,
  );
});

test('Truffle: the sources supply the layout, and a named artifact that is stale is an error', async () => {
  const metadata = A.metadata.replaceAll('"contracts/', '"project:/contracts/');
  const artifact = {
    contractName: 'A',
    abi: A.abi,
    metadata,
    bytecode: `0x${creation}`,
    deployedBytecode: `0x${runtime}`,
  };
  const { 'contracts/Capped.sol': _other, ...sources } = SOURCES;
  const root = workspace({ ...sources, 'build/contracts/A.json': artifact });
  const fresh = (await load(root)).contract('A');
  assert.equal([hexOf(fresh.runtime), slotsOf(fresh)], [runtime, 'a@0.0 b@0.1']);
  const overlay = new Map([[join(root, 'contracts/Base.sol'), EDITED['contracts/Base.sol']]]);
  assert.is(slotsOf((await load(root, { overlay })).contract('A')), 'a@0.0 b@1.0');
  write(root, { ...EDITED, 'kact.json': { artifacts: ['build/**/*.json'] } });
  assert.match(
    await refusal(() => load(root)),
    /kact\.json:2:16: error: contracts\/Base\.sol has changed since/,
  );
});

test('an artifact of an npm package keeps its published bytes', async () => {
  const name = '@uniswap/v2-core/build/UniswapV2Pair.json';
  const root = withPackages(workspace({ 'kact.json': { artifacts: [name] } }));
  const pair = (await load(root)).contract('UniswapV2Pair');
  assert.is(
    hexOf(pair.runtime),
    JSON.parse(readFileSync(join(root, 'node_modules', name), 'utf8')).evm.deployedBytecode.object,
  );
  assert.match(slotsOf(pair), 'reserve0@8.0 reserve1@8.14 blockTimestampLast@8.28');
});

test('a damaged artifact gives a contract or an input error', async () => {
  const { ast } = output.sources['contracts/Base.sol'];
  const evm = {
    deployedBytecode: {
      object: runtime,
      sourceMap: '0:1:0',
      linkReferences: {},
      immutableReferences: { 3: [{ start: 1, length: 32 }] },
    },
  };
  const sound = {
    contracts: {
      'Base.sol': {
        Base: { abi: A.abi, evm, metadata: JSON.parse(A.metadata) },
        A: { abi: [], evm, storageLayout: A.storageLayout },
      },
    },
    sources: { 'Base.sol': { id: 0, ast } },
  };
  const pathsIn = (value) =>
    typeof value === 'object' && value
      ? Object.keys(value).flatMap((key) => [
          [key],
          ...pathsIn(value[key]).map((rest) => [key, ...rest]),
        ])
      : [];
  const root = workspace({});
  const damage = fc.asyncProperty(
    fc.constantFrom(...pathsIn(sound)),
    fc.constantFrom(undefined, null, -1, 'x', [], [null], {}, true),
    async (path, junk) => {
      const damaged = JSON.parse(JSON.stringify(sound));
      path.slice(0, -1).reduce((value, key) => value[key], damaged)[path.at(-1)] = junk;
      try {
        const { contracts } = await load(join(write(root, { 'all.json': damaged }), 'all.json'));
        for (const contract of contracts)
          assert.ok({ ...contract }.runtime.bytes instanceof Uint8Array);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    },
  );
  await fc.assert(damage, { seed: 1, numRuns: 600 });
});

test.run();
