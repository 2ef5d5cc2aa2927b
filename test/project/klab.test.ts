import { basename, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { statedCompiler } from '../../src/project/klab/klab-compiler.ts';
import { loadProjectFiles } from '../../src/project/project.ts';
import { hexOf, load, refusal, slotsOf, solcOutput, SPEC, workspace, write } from './workspace.ts';

const SOURCES = {
  'src/bank.sol':
    'pragma solidity >=0.5.0; import "owned/owned.sol"; contract Bank is Owned { uint public cash; }',
  'lib/owned/src/owned.sol':
    'contract Owned { address owner; constructor() public { owner = msg.sender; } }',
};
const { output } = await solcOutput('0.5.16', SOURCES, { remappings: ['owned/=lib/owned/src/'] });
const bank = output.contracts['src/bank.sol'].Bank;
const runtime = bank.evm.deployedBytecode.object;
const combined = {
  contracts: {
    'src/bank.sol:Bank': {
      abi: JSON.stringify(bank.abi),
      metadata: bank.metadata,
      'bin-runtime': runtime,
      'srcmap-runtime': bank.evm.deployedBytecode.sourceMap,
    },
  },
  sourceList: Object.keys(output.sources),
  sources: Object.fromEntries(
    Object.entries(output.sources).map(([name, { legacyAST }]) => [name, { AST: legacyAST }]),
  ),
};

function klab(implementation, files = {}, config = {}) {
  return workspace({
    ...Object.fromEntries(Object.entries(SOURCES).map(([name, text]) => [`dapp/${name}`, text])),
    'src/spec.md': `\`\`\`act\n${SPEC}\`\`\``,
    'src/storage.k.md': '```\n```',
    'src/dirty_lemmas.k.md': '',
    'src/prelude.smt2.md': '',
    'config.json': {
      src: {
        specification: 'src/spec.md',
        rules: ['src/storage.k.md'],
        smt_prelude: 'src/prelude.smt2.md',
      },
      implementations: { Lender: { name: 'Bank', ...implementation } },
      dapp_root: './dapp',
      ...config,
    },
    ...files,
  });
}

const SOURCE = { src: 'src/bank.sol' };
const namesOf = (files) => files.map((file) => basename(file.path));

test('every place and form of compiler output gives the same contract', async () => {
  const variants = [
    klab(SOURCE, { 'dapp/out/dapp.sol.json': combined }),
    klab(SOURCE, { 'dapp/build/all.json': output }, { solc_output_path: 'build/all.json' }),
    klab({ solc_output: 'dapp/out/bank.sol.json' }, { 'dapp/out/bank.sol.json': combined }),
    klab(SOURCE),
  ];
  for (const root of variants) {
    const project = await load(root);
    const contract = project.contract('Lender');
    assert.equal(
      [project.kind, project.klab.generator, project.fork, project.notices],
      ['klab', 'D', 'istanbul', []],
    );
    assert.equal(
      [hexOf(contract.runtime).slice(0, -86), slotsOf(contract)],
      [runtime.slice(0, -86), 'owner@0.0 cash@1.0'],
    );
    assert.is(contract.storage[1].span.file.path, join(root, 'dapp/src/bank.sol'));
    assert.equal(
      [namesOf(project.specFiles), namesOf(project.lemmaFiles)],
      [['spec.md'], ['storage.k.md']],
    );
  }
});

test('stale output is compiled again', async () => {
  const root = klab(SOURCE, { 'dapp/out/dapp.sol.json': combined });
  const project = await load(write(root, { 'dapp/lib/owned/src/owned.sol': 'contract Owned {}' }));
  assert.match(project.notices[0], /owned\.sol has changed/);
  assert.is(slotsOf(project.contract('Lender')), 'cash@0.0');
});

test('bin_runtime is the code proved, with a source map only where it matches', async () => {
  const otherMetadata = `${runtime.slice(0, -86)}${'ab'.repeat(32)}${runtime.slice(-22)}`;
  const matching = await load(klab({ ...SOURCE, bin_runtime: `0x${otherMetadata}` }));
  assert.equal(
    [matching.klab.generator, hexOf(matching.contract('Lender').runtime), matching.notices],
    ['M', otherMetadata, []],
  );
  assert.is(matching.contract('Lender').runtime.sourceMap, bank.evm.deployedBytecode.sourceMap);

  const otherCode = runtime.replace('6080', '60a0');
  const differing = await load(klab({ ...SOURCE, bin_runtime: `0x${otherCode}` }));
  const contract = differing.contract('Lender');
  assert.equal(
    [hexOf(contract.runtime), contract.runtime.sourceMap, contract.storage],
    [otherCode, undefined, undefined],
  );
  assert.match(differing.notices[0], /bin_runtime of Lender is not the code/);
});

test('with no rules listed, those beside the spec are read', async () => {
  const project = await load(
    klab(
      SOURCE,
      {},
      { src: { specification: ['src/spec.md'], rules: [], imports: [] }, oog: ['Lender_get'] },
    ),
  );
  const { generator, ruleFiles, dirtyRuleFiles, oog } = project.klab;
  assert.equal(
    [generator, namesOf(ruleFiles), namesOf(dirtyRuleFiles), oog],
    ['M', ['storage.k.md'], ['dirty_lemmas.k.md'], ['Lender_get']],
  );
  assert.match(project.notices[0], /lists no rules/);
});

const OPEN = {
  'dapp/src/bank.sol': 'pragma solidity >=0.4.0; contract Bank { uint public cash; }',
};
function compilerOf(files) {
  const root = klab(SOURCE, files);
  const { version, settings } = statedCompiler(
    loadProjectFiles(root),
    join(root, 'dapp'),
    false,
    {},
  );
  return `${version} ${settings.optimizer?.enabled ? settings.optimizer.runs : false}`;
}

test('the compiler is the one that the build scripts pin', async () => {
  const scripts = [
    [
      '0.8.19 false',
      {
        Makefile:
          'all:\r\n\t# dapp --use solc:0.4.24 build\r\n\tcd dapp && dapp --use solc:0.8.19 build\r\n',
      },
    ],
    [
      '0.8.19 7',
      {
        Makefile:
          'V := 0.8.19\nall: export SOLC_FLAGS = --optimize \\\n --optimize-runs 7\nall:; dapp --use solc:$(V) build',
      },
    ],
    [
      '0.8.19 false',
      {
        Makefile: 'SOLC_FLAGS = --optimize\nall:; dapp --use solc:0.8.19 build',
        'dapp/Makefile': 'all:; dapp --use solc:0.4.24 build --optimize',
      },
    ],
    [
      '0.4.24 200',
      {
        Makefile: 'all:; make -C dapp',
        'dapp/Makefile': 'all:; ./build.sh',
        'dapp/build.sh': 'export DAPP_BUILD_OPTIMIZE=1\ndapp --use solc:0.4.24 build',
      },
    ],
    [
      '0.8.19 7',
      {
        'dapp/.dapprc':
          'export DAPP_SOLC_VERSION="0.8.19"\nexport DAPP_BUILD_OPTIMIZE=yes\nexport DAPP_BUILD_OPTIMIZE_RUNS=7',
      },
    ],
    [
      '0.8.19 false',
      {
        'shell.nix':
          'mkShell { buildInputs = [ (dapp.override { solc = solc-versions.solc_0_8_19; }) ]; }',
      },
    ],
    [
      '0.4.24 200',
      {
        'dapp/default.nix':
          'solidityPackage {\n solc = solc_0_4_24;\n solcFlags = "--optimize";\n}',
      },
    ],
    [
      '0.4.24 false',
      { Makefile: 'all:; dapp --use solc:$(UNSET) build', 'kact.json': { solc: '0.4.24' } },
    ],
  ];
  for (const [expected, files] of scripts)
    assert.is(compilerOf(files), expected, JSON.stringify(files));
  const pinned = { Makefile: 'all:; dapp --use solc:0.8.19 build' };
  assert.is(
    (await load(klab(SOURCE, { ...OPEN, ...pinned }))).contract('Lender').solcVersion,
    '0.8.19',
  );
});

test('a script that leaves the compiler in doubt is refused', async () => {
  const error = (Makefile) => refusal(() => compilerOf({ Makefile }));
  assert.match(
    await error('all:\n\tdapp --use solc:$(UNSET) build'),
    /Makefile:2:1: error: kact cannot tell which compiler/,
  );
  assert.match(
    await error('a:; dapp --use solc:0.5.16 build\nb:; dapp --use solc:0.8.19 build'),
    /Makefile:2:1: error: this builds otherwise/,
  );
  assert.match(
    await error('all:; DAPP_STANDARD_JSON=in.json dapp build'),
    /Makefile:1:1: error: kact cannot follow/,
  );
});

test('output of another compiler than the pinned one, or without a record of its sources, does not stand for them', async () => {
  const pinned = await load(
    klab(SOURCE, {
      'dapp/out/dapp.sol.json': combined,
      Makefile: 'all:; dapp --use solc:0.5.16 build --optimize',
    }),
  );
  assert.equal(
    [
      pinned.contract('Lender').settings.optimizer.enabled,
      /other settings/.test(pinned.notices[0]),
    ],
    [true, true],
  );

  const bare = {
    sourceList: ['src/bank.sol'],
    contracts: { 'src/bank.sol:Bank': { abi: bank.abi, 'bin-runtime': runtime } },
  };
  const root = klab(SOURCE, { 'dapp/out/dapp.sol.json': bare });
  assert.equal((await load(root)).notices, []);
  const edited = await load(write(root, OPEN));
  assert.equal(
    [
      slotsOf(edited.contract('Lender')),
      /is not the code that the sources give/.test(edited.notices[0]),
    ],
    ['cash@0.0', true],
  );
});

test('a package imports its own copy of a dependency, unless a remapping says otherwise', async () => {
  const root = klab(SOURCE, {
    'dapp/lib/owned/src/owned.sol': 'import "base/base.sol"; contract Owned is Base {}',
    'dapp/lib/owned/lib/base/src/base.sol': 'contract Base { uint own; }',
    'dapp/lib/base/src/base.sol': 'contract Base { uint nearer; }',
  });
  assert.is(slotsOf((await load(root)).contract('Lender')), 'own@0.0 cash@1.0');
  write(root, { 'dapp/remappings.txt': 'base/=lib/base/src/' });
  assert.is(slotsOf((await load(root)).contract('Lender')), 'nearer@0.0 cash@1.0');
});

test('faults in config.json are located', async () => {
  const error = (...given) => refusal(() => load(klab(...given)));
  assert.match(
    await error({ ...SOURCE, name: 'Bnak' }),
    /config\.json:10:15: error: there is no contract `Bnak`.*Did you mean `Bank`/,
  );
  assert.match(
    await error({ src: 'src/none.sol' }),
    /config\.json:10:15: .* Is a git submodule missing/,
  );
  assert.match(
    await error(SOURCE, {}, { src: { specification: 'none.md' } }),
    /config\.json:3:22: error: cannot read/,
  );
});

test.run();
